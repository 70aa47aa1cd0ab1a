"""Every result that can be asked for: its files, and the artifact that holds them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study import ingredients
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.ingredients import Ingredients
from shiftcraft.study.plan import Plan
from shiftcraft.study.search import searched
from shiftcraft.study.store import Store

VOTING_TABLES = [f"voting_table{number}" for number in range(1, 8)]


class Result(NamedTuple):
    """`gather` gets a plan for each study, and under results/all/ for each dataset."""

    files: list[str]
    stage: str
    gather: Callable[[list[Plan], Store], Ingredients] | None = None
    needs_targets: bool = False
    reads_targets: bool = True
    across_datasets: bool = False


def artifact(name: str, plans: list[Plan], store: Store) -> Artifact:
    result, first = RESULTS[name], plans[0]
    if result.needs_targets and not all(plan.study.dataset.targets for plan in plans):
        raise ShiftcraftError(f"{name} is about the targets, and there is none; add one")
    if result.gather is None or (name == "candidates" and len(plans) == 1):
        if len(plans) > 1 and first.settings.leave_one_out:
            raise ShiftcraftError(
                f"{name} is for one study; choose the domain to leave out, as in "
                f"targets={first.study.dataset.targets[0]}"
            )
        if len(plans) > 1:
            raise ShiftcraftError(
                f"{name} is for one source; choose it, as in source={first.study.dataset.source}"
            )
        return getattr(first if name == "datasets" else searched(store, plans)[0], name)
    inputs, params = result.gather(plans, store)
    return Artifact(result.stage, f"{first.study.name}-{name}", params | {"name": name}, inputs)


def _table(name: str, gather: Any, *more: str, **traits: bool) -> dict[str, Result]:
    files = [f"{name}.{end}" for end in ("csv", "md", "tex")]
    traits = {"needs_targets": True} | traits
    return {name: Result([*files, *more], "table", gather, **traits)}


def _figure(number: int, gather: Any, across_datasets: bool = False) -> dict[str, Result]:
    files = [f"figure{number}.{end}" for end in ("png", "pdf", "csv")]
    return {f"figure{number}": Result(files, "figure", gather, True, True, across_datasets)}


def _gallery(number: int, of_targets: bool = False) -> dict[str, Result]:
    files = [f"figure{number}.{end}" for end in ("png", "pdf")]
    gather = ingredients.target_images if of_targets else ingredients.source_images
    return {f"figure{number}": Result(files, "gallery", gather, of_targets, of_targets)}


# The files lie under results/<dataset>/. The artifact holds them under the same names.
RESULTS = {
    "datasets": Result(["datasets.json"], "inventory"),
    "candidates": Result(
        ["candidates.csv"], "table", ingredients.every_candidate, across_datasets=True
    ),
    "model": Result(["model/model.safetensors", "model/model.json"], "model", reads_targets=False),
    "report": Result(["report.html"], "report"),
    **_table("table1", ingredients.variants),
    **_table("table2", ingredients.against_others),
    **_table("table3", ingredients.each_source),
    **_table(
        "table4",
        ingredients.every_candidate,
        "metrics.json",
        needs_targets=False,
        across_datasets=True,
    ),
    **_table("table5", ingredients.both_sweeps, across_datasets=True),
    **_figure(1, ingredients.every_candidate, across_datasets=True),
    **_figure(4, ingredients.every_candidate, across_datasets=True),
    **_figure(5, ingredients.every_candidate, across_datasets=True),
    **_figure(6, ingredients.every_candidate),
    **_figure(7, ingredients.both_sweeps, across_datasets=True),
    **_figure(8, ingredients.cue_conflict),
    **_gallery(9, of_targets=True),
    **_gallery(10),
    **_figure(11, ingredients.shares),
    **_figure(12, ingredients.without_shifts),
    **_gallery(13),
    **_gallery(14),
    **_gallery(15),
    **{
        name: result
        for table in (*VOTING_TABLES, "leave_one_out")
        for name, result in _table(table, ingredients.each_left_out, across_datasets=True).items()
    },
    "voting_figure2": Result(
        ["voting_figure2.png", "voting_figure2.pdf"], "saliency", ingredients.grad_cam
    ),
}
