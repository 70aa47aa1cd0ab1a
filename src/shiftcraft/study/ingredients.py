"""Which runs and images each table or figure is computed from."""

from collections.abc import Callable
from typing import Any

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.plan import Plan
from shiftcraft.study.search import searched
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

# What a table or figure is computed from: its inputs, and further params.
Ingredients = tuple[dict[str, list[Artifact]], dict[str, Any]]


def every_candidate(plans: list[Plan], store: Store) -> Ingredients:
    return {"candidates": [plan.candidates for plan in searched(store, plans)]}, {}


def without_shifts(plans: list[Plan], store: Store) -> Ingredients:
    names = [name for name in plans[0].settings.variants if not plans[0].runs.seen_groups(name)]
    if not names:
        raise ShiftcraftError("figure12 is about variants without shifts; add one to variants")
    return every_candidate([plan.changed(variants=names) for plan in plans], store)


def _at_tuned_rates(
    plans: list[Plan],
    store: Store,
    methods: Callable[[Plan], list[Method]],
    with_winners: bool = True,
) -> Ingredients:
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
        "lrs": {
            "{dataset} {source}".format(**plan.labels): sorted({p.lr for p in plan.points})
            for plan, _ in tuned
        },
    }


def _usual_methods(plan: Plan) -> list[Method]:
    ws = {name: plan.ws(name) for name in plan.settings.variants}
    return [(name, min(ws[name], key=lambda w: abs(w - USUAL_W))) for name in ws if ws[name]]


def variants(plans: list[Plan], store: Store) -> Ingredients:
    methods = [method for method in TABLE1 if method[0] in plans[0].settings.variants]
    ws = sorted({*plans[0].settings.ws, USUAL_W, 1.0})
    return _at_tuned_rates([plan.changed(ws=ws) for plan in plans], store, lambda _: methods)


def against_others(plans: list[Plan], store: Store) -> Ingredients:
    return _at_tuned_rates(plans, store, _usual_methods)


def each_source(plans: list[Plan], store: Store) -> Ingredients:
    return _at_tuned_rates(plans, store, _usual_methods, with_winners=False)


def each_left_out(plans: list[Plan], store: Store) -> Ingredients:
    if not plans[0].settings.leave_one_out:
        raise ShiftcraftError("this table leaves each domain out; remove leave_one_out=false")
    return each_source(plans, store)


def grad_cam(plans: list[Plan], store: Store) -> Ingredients:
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


def _lambda_sweep(plans: list[Plan], store: Store) -> Ingredients:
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


def both_sweeps(plans: list[Plan], store: Store) -> Ingredients:
    plans = [plan.changed(variants=["IS"]) for plan in plans]
    return _lambda_sweep(plans, store)[0] | every_candidate(_rate_sweeps(plans), store)[0], {}


def _rate_sweeps(plans: list[Plan]) -> list[Plan]:
    return [plan.changed(lambdas=[1.0]) for plan in plans]


def cue_conflict(plans: list[Plan], store: Store) -> Ingredients:
    if not all({"shape", "texture"} <= set(plan.study.dataset.targets) for plan in plans):
        raise ShiftcraftError(
            "figure8 needs the targets shape and texture; ask for results/imagenet16/figure8.png"
        )
    names = [name for name in plans[0].settings.variants if variant(name).weighs_losses] or ["IS"]
    return _lambda_sweep([plan.changed(variants=[name]) for plan in plans for name in names], store)


def shares(plans: list[Plan], store: Store) -> Ingredients:
    """With no BTE in the batch, IS is I."""
    pairs = [(plan, share) for plan in plans for share in plan.settings.bte_shares]
    changed = [
        plan.changed(variants=["IS" if share else "I"], bte_share=share) for plan, share in pairs
    ]
    steps, tuned = tune(store, changed, Tuned.winners)
    inputs = {"candidates": [each.scored(each.winners()) for each in tuned], "tuning": steps}
    return inputs, {"shares": [share for _, share in pairs]}


def source_images(plans: list[Plan], _: Store) -> Ingredients:
    plan = plans[0]
    return _pictured(plan, {plan.study.dataset.source: plan.inputs.standard.images})


def target_images(plans: list[Plan], _: Store) -> Ingredients:
    return _pictured(plans[0], {name: own.images for name, own in plans[0].inputs.targets.items()})


def _pictured(plan: Plan, packs: dict[str, Artifact]) -> Ingredients:
    settings = plan.settings.model_dump(include={"size", "data_seed", "min_component"})
    return {"images": list(packs.values())}, settings | {"domains": list(packs)}
