"""Results that want runs only at the rate that V_A picks, and so are planned in two steps."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from shiftcraft.files import read_json
from shiftcraft.study.artifacts import Artifact, NotYetMade
from shiftcraft.study.plan import Plan
from shiftcraft.study.runs import Point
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

    @property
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


def tune(store: Store, plans: list[Plan]) -> tuple[Artifact, list[Tuned]]:
    """One artifact for all the plans, so that their searches run side by side."""
    points = [
        point | {"plan": number} for number, plan in enumerate(plans) for point in plan.held_out[0]
    ]
    logits = [each for plan in plans for each in plan.held_out[1]]
    tuning = Artifact("tuning", plans[0].study.name, {"points": points}, {"logits": logits})
    if not store.find(tuning.id):
        raise NotYetMade(tuning)
    return tuning, [
        Tuned(plan, [Choice(Point(*point), w) for *point, w in rows])
        for plan, rows in zip(plans, read_json(store.open(tuning.id) / TUNED), strict=True)
    ]
