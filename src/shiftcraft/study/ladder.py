"""Which rates to try next, given the scores so far: coarse to fine, and beyond the grid's ends.

A rung is a rate's place in the grid. Those below 0, or past the last, carry its spacing on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

# How many strides a search may take beyond an end of the grid.
MOST_BEYOND = 3
# The limits of the factor between two rates there.
NARROWEST, WIDEST = 1.1, 3

# V_A by rung; 0 where a run diverged.
Scores = dict[int, float]


@dataclass(frozen=True)
class Ladder:
    """Of at least two rates, in rising order."""

    rates: Sequence[float]

    @cached_property
    def stride(self) -> int:
        """The power of two nearest to a quarter of the grid."""
        return 2 ** max(0, round(math.log2(len(self.rates) / 4)))

    def rate(self, rung: int) -> float:
        last = len(self.rates) - 1
        if 0 <= rung <= last:
            return self.rates[rung]
        end, (lower, upper) = (0, self.rates[:2]) if rung < 0 else (last, self.rates[-2:])
        spacing = min(max(upper / lower, NARROWEST), WIDEST)
        return float(f"{self.rates[end] * spacing ** (rung - end):.3g}")

    def next_rungs(self, scores: Scores) -> list[int]:
        """Stride on until the best has a worse on each side, then halve the gaps beside it."""
        last = len(self.rates) - 1
        if not scores:
            around = (last // 2 + way * self.stride for way in (-1, 0, 1))
            return [rung for rung in around if 0 <= rung <= last]
        below, best, above = _around_the_best(scores)
        if below is None and best > -MOST_BEYOND * self.stride:
            return [max(best - self.stride, 0) if best > 0 else best - self.stride]
        if above is None and best < last + MOST_BEYOND * self.stride:
            return [min(best + self.stride, last) if best < last else best + self.stride]
        beside = (rung for rung in (below, above) if rung is not None)
        return [(best + rung) // 2 for rung in beside if abs(best - rung) > 1]

    def ceiling(self, scores: Scores) -> float:
        """The most that a rate near the best could score, if V_A is concave in the rate's log."""
        below, best, above = _around_the_best(scores)
        if below is None or above is None:
            return math.inf
        down, up = (abs(math.log(self.rate(rung) / self.rate(best))) for rung in (below, above))
        top = scores[best]
        return top + max((top - scores[below]) * up / down, (top - scores[above]) * down / up)


def _around_the_best(scores: Scores) -> tuple[int | None, int, int | None]:
    """Of ties, the lower middle, as selection takes it; if all diverged, the lowest."""
    top = max(scores.values())
    tied = sorted(rung for rung in scores if scores[rung] == top)
    best = tied[(len(tied) - 1) // 2 if top else 0]
    below = max((rung for rung in scores if rung < best), default=None)
    return below, best, min((rung for rung in scores if rung > best), default=None)
