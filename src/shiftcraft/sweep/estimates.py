"""How long the pending runs will take, and how much disk."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from shiftcraft.files import read_json
from shiftcraft.progress import duration
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.choices import backbone
from shiftcraft.study.store import Store

# Stand-ins until a run of the backbone has been timed here: GFLOP/s of a core, and of a card.
GUESSED_CORE_PACE, GUESSED_GPU_PACE = 70, 20_000
SHIFTED_IMAGE_MB = 0.035


class Pace(NamedTuple):
    guessed_gflops: float
    side_by_side: int


def training_time(runs: Iterable[dict[str, Any]], store: Store, pace: Pace) -> str:
    """`runs` are the contexts of train artifacts."""
    gflop: Counter[str] = Counter()
    for run in runs:
        gflop[run["backbone"]] += run["gflop"]
    seconds, basis = 0.0, "at the pace of the last run"
    for name, work in gflop.items():
        if (file := store.pace_file(name)).exists():
            last = read_json(file)
            seconds += work * last["seconds"] / last["gflop"]
        else:
            seconds, basis = (
                seconds + work / pace.guessed_gflops,
                "a guess until a run has been timed",
            )
    return f"about {duration(seconds / pace.side_by_side)} of training ({basis})"


def disk_mb(artifacts: list[Artifact]) -> float:
    spent = {key for each in artifacts for key in each.context.get("spends", ())}
    total = 0.0
    for artifact in artifacts:
        if artifact.stage == "train" and artifact.id not in spent:
            total += backbone(artifact.context["backbone"]).weights_mb
        elif artifact.stage in ("pack", "shift"):
            pack = artifact if artifact.stage == "pack" else artifact.inputs["images"][0]
            total += pack.inputs["manifest"][0].params["images"] * SHIFTED_IMAGE_MB
    return total
