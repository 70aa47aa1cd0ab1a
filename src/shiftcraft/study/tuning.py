"""Results that want runs only at the rate that V_A picks, and so are planned in steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from shiftcraft.files import read_json
from shiftcraft.study.artifacts import Artifact, NotYetMade
from shiftcraft.study.plan import Plan
from shiftcraft.study.runs import Point
from shiftcraft.study.search import searched
from shiftcraft.study.store import Store

TUNED = "tuned.json"

# A variant and a w.
Method = tuple[str, float]


class Choice(NamedTuple):
    """The point that V_A picks for one method and seed."""

    point: Point
    w: float

    @property
    def method(self) -> Method:
        return self.point.variant, self.w


class Tuned(NamedTuple):
    """A plan's choices, best method first."""

    plan: Plan
    choices: list[Choice]

    def winners(self) -> list[Choice]:
        """Those of each backbone's best method."""
        best = {choice.point.backbone: choice.method for choice in reversed(self.choices)}
        return [choice for choice in self.choices if choice.method == best[choice.point.backbone]]

    def of(self, methods: Iterable[Method]) -> list[Choice]:
        wanted = set(methods)
        return [choice for choice in self.choices if choice.method in wanted]

    def scored(self, choices: list[Choice]) -> Artifact:
        ws = defaultdict(list)
        for point, w in dict.fromkeys(choices):
            ws[point].append(w)
        order = self.plan.settings.backbones.index
        return self.plan.scored(dict(sorted(ws.items(), key=lambda row: order(row[0].backbone))))


def tune(
    store: Store, plans: list[Plan], wanted: Callable[[Tuned], list[Choice]]
) -> tuple[list[Artifact], list[Tuned]]:
    """Pick by V_A, train the wanted final runs, and pick again for as long as one diverges.

    Each step is one artifact for all the plans, so that their runs go side by side.
    """
    plans = searched(store, plans, drops_losers=False)
    steps: list[Artifact] = []
    tried: list[dict[Point, list[Artifact]]] = [{} for _ in plans]
    while True:
        steps.append(step := _step(plans, tried, steps))
        if not store.find(step.id):
            raise NotYetMade(step)
        tuned = [
            Tuned(plan, [Choice(Point(*point), w) for *point, w in rows])
            for plan, rows in zip(plans, read_json(store.open(step.id) / TUNED), strict=True)
        ]
        picked = [each.plan.unproven(choice.point for choice in wanted(each)) for each in tuned]
        if all(new.keys() <= old.keys() for old, new in zip(tried, picked, strict=True)):
            return steps, tuned
        tried = [old | new for old, new in zip(tried, picked, strict=True)]


def _step(
    plans: list[Plan], tried: list[dict[Point, list[Artifact]]], earlier: list[Artifact]
) -> Artifact:
    points, logits = [], list[Artifact]()
    for number, (plan, finals) in enumerate(zip(plans, tried, strict=True)):
        described, held_out = plan.held_out
        logits += chain(held_out, *finals.values())
        for point, own in zip(plan.points, described, strict=True):
            final = {"final": [each.id for each in finals[point]]} if point in finals else {}
            points.append(own | final | {"plan": number})
    rounds = list(dict.fromkeys(each for plan in plans for each in plan.rounds))
    inputs = {"logits": logits, "earlier": list(earlier), "search": rounds}
    return Artifact("tuning", plans[0].study.name, {"points": points}, inputs)
