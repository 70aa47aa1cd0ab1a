"""The adaptive search: rounds of the grid's own runs, each chosen from the V_A of those before."""

from collections import defaultdict
from itertools import chain
from statistics import fmean

from shiftcraft.files import read_json
from shiftcraft.study.artifacts import Artifact, NotYetMade
from shiftcraft.study.ladder import Ladder, Scores
from shiftcraft.study.plan import Plan
from shiftcraft.study.runs import Point
from shiftcraft.study.store import Store

SCORES = "scores.json"
# The points of V_A that the luck of one run may add.
LUCK = 1.0


def searched(store: Store, plans: list[Plan], drops_losers: bool = True) -> list[Plan]:
    """Each plan that is adaptive, cut down to the points that its search tries.

    A round is one artifact for all the plans, so that their runs go side by side.
    """
    searches = {
        plan: _Search(plan)
        for plan in plans
        if plan.settings.search == "adaptive" and len(plan.settings.lrs) > 1
    }
    rounds: list[Artifact] = []
    while sum(search.extend(drops_losers) for search in searches.values()):
        held_out = [plan.only(search.points).held_out for plan, search in searches.items()]
        points, logits = (list(chain(*each)) for each in zip(*held_out, strict=True))
        inputs = {"logits": logits, "earlier": list(rounds)}
        rounds.append(step := Artifact("search", plans[0].study.name, {"points": points}, inputs))
        if not store.find(step.id):
            raise NotYetMade(step)
        scores = iter(read_json(store.open(step.id) / SCORES))
        for search in searches.values():
            for line in search.lines.values():
                line.update({rung: next(scores) for rung in sorted(line)})
    return [
        plan.only(searches[plan].points, rounds) if plan in searches else plan for plan in plans
    ]


class _Search:
    """A line is the points that differ in their rate alone, and is named by the one of rate 0."""

    def __init__(self, plan: Plan) -> None:
        self._ladder = Ladder(plan.settings.lrs)
        self.lines: dict[Point, Scores] = {point._replace(lr=0): {} for point in plan.points}

    @property
    def points(self) -> list[Point]:
        return [
            name._replace(lr=self._ladder.rate(rung))
            for name, line in self.lines.items()
            for rung in sorted(line)
        ]

    def extend(self, drops_losers: bool) -> int:
        """Add the next round's rungs, yet to be scored, and count them."""
        lines = self._contenders() if drops_losers else list(self.lines.values())
        added = [(line, rung) for line in lines for rung in self._ladder.next_rungs(line)]
        for line, rung in added:
            line[rung] = 0.0
        return len(added)

    def _contenders(self) -> list[Scores]:
        """Methods are compared by their mean over the seeds, so those go or stay together.

        Each backbone has a leader of its own, since the tables keep them apart.
        """
        if not all(self.lines.values()):
            return list(self.lines.values())
        methods = defaultdict(list)
        for name, line in self.lines.items():
            methods[name._replace(seed=0)].append(line)
        best = {name: fmean(max(line.values()) for line in own) for name, own in methods.items()}
        lead = {name.backbone: best[name] for name in sorted(best, key=best.__getitem__)}
        return [
            line
            for name, own in methods.items()
            if fmean(map(self._ladder.ceiling, own)) + LUCK >= lead[name.backbone]
            for line in own
        ]
