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
    tally = Tally(gradients[0])
    for gradient in gradients.detach():
        tally.add(gradient)
    return tally.result(tau)[0]


class Tally:
    """For gradients that are shaped `like` this tensor. Memory does not grow with their number."""

    def __init__(self, like: Tensor) -> None:
        self._sums = [torch.zeros_like(like) for _ in range(2)]
        # A CPU compares and counts floats four times as fast as it makes and mixes booleans.
        self._votes = [torch.zeros_like(like, dtype=torch.float32) for _ in range(2)]

    def add(self, gradient: Tensor) -> None:
        for own, up, down, ups, downs in _pieces(gradient, *self._sums, *self._votes):
            up += (rising := own.clamp(min=0))
            ups += rising.sign_()
            down += (falling := own.clamp(max=0))
            downs -= falling.sign_()

    def result(self, tau: int) -> tuple[Tensor, Tensor]:
        """The voted gradient, and 1 where a side won, else 0. This uses the tally up."""
        for up, down, ups, downs in _pieces(*self._sums, *self._votes):
            rises = ups.ge_(tau)
            falls = downs.ge_(tau).gt_(rises)
            # Unlike a choice, a product passes on a NaN, by which divergence shows.
            up.mul_(rises).addcmul_(down, falls)
            rises += falls
        return self._sums[0], self._votes[0]


def _pieces(*tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    count = 1 + tensors[0].numel() // PIECE_ENTRIES if tensors[0].is_cpu else 1
    return zip(*(torch.atleast_1d(each).chunk(count) for each in tensors), strict=True)
