"""The vote on each entry of a gradient, from running sums and counts."""

from collections.abc import Iterator

import torch
from torch import Tensor

# On a CPU, a piece of this many entries stays in the cache from one operation to the next.
PIECE_ENTRIES = 2**17


def vote(gradients: Tensor, tau: int) -> Tensor:
    """The K entries that L x K `gradients` vote for.

    Where at least `tau` are positive, their sum; else where at least `tau` are negative, their
    sum; else 0. An exact zero casts no vote.
    """
    if not isinstance(gradients, Tensor) or gradients.ndim != 2:
        raise ValueError("vote takes an L x K tensor; torch.stack makes one of L flat gradients")
    if tau not in range(1, len(gradients) + 1):
        raise ValueError(f"tau must be a whole number from 1 to L = {len(gradients)}, not {tau}")
    tally = Tally(gradients[0], len(gradients))
    for gradient in gradients.detach():
        tally.add(gradient)
    return tally.result(int(tau))[0]


class Tally:
    """For gradients that are shaped `like` this tensor. Memory does not grow with the voters."""

    def __init__(self, like: Tensor, voters: int) -> None:
        counter = torch.uint8 if voters < 256 else torch.int32
        self._sums = torch.zeros_like(like), torch.zeros_like(like)
        self._votes = torch.zeros_like(like, dtype=counter), torch.zeros_like(like, dtype=counter)

    def add(self, gradient: Tensor) -> None:
        for own, up, down, ups, downs in _pieces(gradient, *self._sums, *self._votes):
            up += own.clamp(min=0)
            down += own.clamp(max=0)
            ups += (own > 0).view(torch.uint8)
            downs += (own < 0).view(torch.uint8)

    def result(self, tau: int) -> tuple[Tensor, Tensor]:
        """The voted gradient, and where a side won. This uses the tally up."""
        kept = torch.empty_like(self._votes[0], dtype=torch.bool)
        for won, up, down, ups, downs in _pieces(kept, *self._sums, *self._votes):
            rises = ups >= tau
            falls = (downs >= tau) & ~rises
            # Unlike a choice, a product passes on a NaN, by which divergence shows.
            up.mul_(rises).addcmul_(down, falls)
            torch.bitwise_or(rises, falls, out=won)
        return self._sums[0], kept


def _pieces(*tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    count = 1 + tensors[0].numel() // PIECE_ENTRIES if tensors[0].is_cpu else 1
    return zip(*(torch.atleast_1d(each).chunk(count) for each in tensors), strict=True)
