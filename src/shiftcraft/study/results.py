"""Every result that can be asked for: its files, and the artifact that holds them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.plan import Plan
from shiftcraft.study.store import Store
from shiftcraft.study.tuning import Choice, Method, Tuned, tune
from shiftcraft.study.variants import simplicity, variant

# The paper's main method predicts with this w.
USUAL_W = 0.75
# The nine rows of Table 1, and S.
TABLE1: list[Method] = [
    *[("I", 1), ("S", 0), ("ISsob", 1), ("IS", 1), ("IS", USUAL_W), ("Ihat", 1), ("IhatBTE", 1)],
    *[("IhatS", 1), ("IhatS", USUAL_W), ("ISx2", USUAL_W)],
]

VOTING_TABLES = [f"voting_table{number}" for number in range(1, 8)]

# What a table or figure is computed from: its inputs, and further params.
Sources = tuple[dict[str, list[Artifact]], dict[str, Any]]


class Result(NamedTuple):
    """`sources` gets a plan for each source domain, and under results/all/ for each dataset."""

    files: list[str]
    stage: str
    sources: Callable[[list[Plan], Store], Sources] | None = None
    needs_targets: bool = False
    reads_targets: bool = True
    across_datasets: bool = False


def artifact(name: str, plans: list[Plan], store: Store) -> Artifact:
    result, first = RESULTS[name], plans[0]
    if result.needs_targets and not all(plan.study.dataset.targets for plan in plans):
        raise ShiftcraftError(f"{name} is about the targets, and there is none; add one")
    if result.sources is None or (name == "candidates" and len(plans) == 1):
        if len(plans) > 1 and first.settings.leave_one_out:
            raise ShiftcraftError(
                f"{name} is for one study; choose the domain to leave out, as in "
                f"targets={first.study.dataset.targets[0]}"
            )
        if len(plans) > 1:
            raise ShiftcraftError(
                f"{name} is for one source; choose it, as in source={first.study.dataset.source}"
            )
        return getattr(first, name)
    inputs, params = result.sources(plans, store)
    return Artifact(result.stage, f"{first.study.name}-{name}", params | {"name": name}, inputs)


def _whole_grid(plans: list[Plan], _: Store) -> Sources:
    return {"candidates": [plan.candidates for plan in plans]}, {}


def _without_shifts(plans: list[Plan], store: Store) -> Sources:
    names = [name for name in plans[0].settings.variants if not plans[0].runs.seen_groups(name)]
    if not names:
        raise ShiftcraftError("figure12 is about variants without shifts; add one to variants")
    return _whole_grid([plan.changed(variants=names) for plan in plans], store)


def _at_tuned_rates(
    plans: list[Plan],
    store: Store,
    methods: Callable[[Plan], list[Method]],
    with_winners: bool = True,
) -> Sources:
    def wanted(tuned: Tuned) -> list[Choice]:
        return tuned.of(methods(tuned.plan)) + tuned.winners() * with_winners

    steps, tuned = tune(store, plans, wanted)
    inputs = {"candidates": [each.scored(wanted(each)) for each in tuned], "tuning": steps}
    return inputs, {
        "methods": {
            f"{plan.study.name} {net}": [m for m in methods(plan) if plan.settings.suits(m[0], net)]
            for plan in plans
            for net in plan.settings.backbones
        },
        "lrs": {plan.study.name: plan.settings.lrs for plan in plans},
    }


def _usual_methods(plan: Plan) -> list[Method]:
    ws = {name: plan.ws(name) for name in plan.settings.variants}
    return [(name, min(ws[name], key=lambda w: abs(w - USUAL_W))) for name in ws if ws[name]]


def _variants(plans: list[Plan], store: Store) -> Sources:
    methods = [method for method in TABLE1 if method[0] in plans[0].settings.variants]
    ws = sorted({*plans[0].settings.ws, USUAL_W, 1.0})
    return _at_tuned_rates([plan.changed(ws=ws) for plan in plans], store, lambda _: methods)


def _against_others(plans: list[Plan], store: Store) -> Sources:
    return _at_tuned_rates(plans, store, _usual_methods)


def _each_source(plans: list[Plan], store: Store) -> Sources:
    return _at_tuned_rates(plans, store, _usual_methods, with_winners=False)


def _each_left_out(plans: list[Plan], store: Store) -> Sources:
    if not plans[0].settings.leave_one_out:
        raise ShiftcraftError("this table leaves each domain out; remove leave_one_out=false")
    return _each_source(plans, store)


def _grad_cam(plans: list[Plan], store: Store) -> Sources:
    """The first backbone and seed of each variant, on the domain that it has not seen."""
    grid = plans[0].settings
    plans = [plan.changed(backbones=grid.backbones[:1], seeds=grid.seeds[:1]) for plan in plans]
    methods = _usual_methods(plans[0])
    steps, tuned = tune(store, plans, lambda each: each.of(methods))
    runs, images, blocks = list[Artifact](), [], []
    for each in tuned:
        points = sorted({c.point for c in each.of(methods)}, key=lambda p: simplicity(p.variant))
        own = {point.variant: each.plan.runs.final(point)[0] for point in points}
        runs += own.values()
        for name, target in each.plan.inputs.targets.items():
            images.append(target.images)
            blocks.append({"domain": name, "runs": {key: run.id for key, run in own.items()}})
    labels = {"budget": plans[0].labels["budget"], "backbone": grid.backbones[0], "size": grid.size}
    return {"runs": runs, "images": images, "tuning": steps}, labels | {"blocks": blocks}


def _lambda_sweep(plans: list[Plan], store: Store) -> Sources:
    """Each plan's one variant over lambda, at the rate that V_A picks for lambda = 1."""
    steps, tuned = tune(store, _rate_sweeps(plans), Tuned.winners)
    swept = [
        each.scored(
            [
                Choice(point._replace(shape_weight=weight), w)
                for point, _ in each.winners()
                for weight in plan.settings.lambdas
                for w in plan.settings.ws
            ]
        )
        for plan, each in zip(plans, tuned, strict=True)
    ]
    return {"lambdas": swept, "tuning": steps}, {}


def _both_sweeps(plans: list[Plan], store: Store) -> Sources:
    plans = [plan.changed(variants=["IS"]) for plan in plans]
    return _lambda_sweep(plans, store)[0] | _whole_grid(_rate_sweeps(plans), store)[0], {}


def _rate_sweeps(plans: list[Plan]) -> list[Plan]:
    return [plan.changed(lambdas=[1.0]) for plan in plans]


def _cue_conflict(plans: list[Plan], store: Store) -> Sources:
    if not all({"shape", "texture"} <= set(plan.study.dataset.targets) for plan in plans):
        raise ShiftcraftError(
            "figure8 needs the targets shape and texture; ask for results/imagenet16/figure8.png"
        )
    names = [name for name in plans[0].settings.variants if variant(name).weighs_losses] or ["IS"]
    return _lambda_sweep([plan.changed(variants=[name]) for plan in plans for name in names], store)


def _shares(plans: list[Plan], store: Store) -> Sources:
    """With no BTE in the batch, IS is I."""
    pairs = [(plan, share) for plan in plans for share in plan.settings.bte_shares]
    changed = [
        plan.changed(variants=["IS" if share else "I"], bte_share=share) for plan, share in pairs
    ]
    steps, tuned = tune(store, changed, Tuned.winners)
    inputs = {"candidates": [each.scored(each.winners()) for each in tuned], "tuning": steps}
    return inputs, {"shares": [share for _, share in pairs]}


def _source_images(plans: list[Plan], _: Store) -> Sources:
    plan = plans[0]
    return _pictured(plan, {plan.study.dataset.source: plan.inputs.standard.images})


def _target_images(plans: list[Plan], _: Store) -> Sources:
    return _pictured(plans[0], {name: own.images for name, own in plans[0].inputs.targets.items()})


def _pictured(plan: Plan, packs: dict[str, Artifact]) -> Sources:
    settings = plan.settings.model_dump(include={"size", "data_seed", "min_component"})
    return {"images": list(packs.values())}, settings | {"domains": list(packs)}


def _table(name: str, sources: Any, *more: str, **traits: bool) -> dict[str, Result]:
    files = [f"{name}.{end}" for end in ("csv", "md", "tex")]
    traits = {"needs_targets": True} | traits
    return {name: Result([*files, *more], "table", sources, **traits)}


def _figure(number: int, sources: Any, across_datasets: bool = False) -> dict[str, Result]:
    files = [f"figure{number}.{end}" for end in ("png", "pdf", "csv")]
    return {f"figure{number}": Result(files, "figure", sources, True, True, across_datasets)}


def _gallery(number: int, of_targets: bool = False) -> dict[str, Result]:
    files = [f"figure{number}.{end}" for end in ("png", "pdf")]
    sources = _target_images if of_targets else _source_images
    return {f"figure{number}": Result(files, "gallery", sources, of_targets, of_targets)}


# The files lie under results/<dataset>/. The artifact holds them under the same names.
RESULTS = {
    "datasets": Result(["datasets.json"], "inventory"),
    "candidates": Result(["candidates.csv"], "table", _whole_grid, across_datasets=True),
    "model": Result(["model/model.safetensors", "model/model.json"], "model", reads_targets=False),
    "report": Result(["report.html"], "report"),
    **_table("table1", _variants),
    **_table("table2", _against_others),
    **_table("table3", _each_source),
    **_table("table4", _whole_grid, "metrics.json", needs_targets=False, across_datasets=True),
    **_table("table5", _both_sweeps, across_datasets=True),
    **_figure(1, _whole_grid, across_datasets=True),
    **_figure(4, _whole_grid, across_datasets=True),
    **_figure(5, _whole_grid, across_datasets=True),
    **_figure(6, _whole_grid),
    **_figure(7, _both_sweeps, across_datasets=True),
    **_figure(8, _cue_conflict),
    **_gallery(9, of_targets=True),
    **_gallery(10),
    **_figure(11, _shares),
    **_figure(12, _without_shifts),
    **_gallery(13),
    **_gallery(14),
    **_gallery(15),
    **{
        name: result
        for table in (*VOTING_TABLES, "leave_one_out")
        for name, result in _table(table, _each_left_out, across_datasets=True).items()
    },
    "voting_figure2": Result(["voting_figure2.png", "voting_figure2.pdf"], "saliency", _grad_cam),
}
