"""What was last asked of each result and budget: what `status` shows and `clean` keeps."""

from pathlib import Path
from typing import Any

from shiftcraft.files import read_json, write_json
from shiftcraft.study.artifacts import DECISIONS, Artifact
from shiftcraft.study.store import Store
from shiftcraft.sweep.pending import lineage


def request_file(store: Store, dataset: str, budget_and_result: str, artifact: Artifact) -> Path:
    """One for each budget, so that a trial run does not disown a long sweep."""
    return store.work / "requests" / dataset / budget_and_result / f"{Path(artifact.id).name}.json"


def record_request(path: Path, artifact: Artifact, details: dict[str, Any]) -> None:
    artifacts = lineage(artifact)
    choice = next((a for a in artifacts.values() if "points" in a.params), None)
    optional = {run.id for each in artifacts.values() for run in each.on_demand}
    optional -= {need.id for each in artifacts.values() for need in each.needs}
    request: dict[str, Any] = details | {
        "labels": {key: each.label for key, each in artifacts.items()},
        "runs": {
            key: each.context
            for key, each in artifacts.items()
            if each.stage == "train" and key not in optional
        },
        "scored": {e.id: e.inputs["run"][0].id for e in artifacts.values() if e.stage == "predict"},
        "joined": {piece.id: key for key, each in artifacts.items() for piece in each.pieces},
        "points": choice.params["points"] if choice else [],
    }
    write_json(path, request)
    # A search does not know yet which of the earlier runs its result will want again.
    if artifact.stage not in DECISIONS:
        for earlier in set(path.parent.glob("*.json")) - {path}:
            earlier.unlink()


def read_requests(store: Store) -> list[dict[str, Any]]:
    return [read_json(path) for path in sorted(store.work.glob("requests/*/*/[!.]*.json"))]
