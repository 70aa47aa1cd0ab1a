"""What the rules share, which take a batch apart by source and view."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from shiftcraft.methods.method import Method


class Part(NamedTuple):
    """One view of one source's share of a batch."""

    pictures: Tensor
    labels: Tensor
    is_first_view: bool


class Rule(Method):
    def parts(self, pictures: Tensor, labels: Tensor) -> list[Part]:
        views, sources = len(self.run.views), self.run.sources
        labels = labels.repeat(len(pictures) // len(labels))
        by_view = zip(pictures.chunk(views), labels.chunk(views), strict=True)
        return [
            Part(own[source::sources].contiguous(), truth[source::sources], view == 0)
            for view, (own, truth) in enumerate(by_view)
            for source in range(sources)
        ]

    def part_loss(self, part: Part) -> Tensor:
        """Prediction sees the first view alone, so no other moves the batch-norm statistics."""
        return cross_entropy(self.logits(part.pictures, part.is_first_view), part.labels)

    def gradient(self, loss: Tensor) -> tuple[Tensor, ...]:
        return torch.autograd.grad(loss, self.weights, materialize_grads=True)


def random_ring(parts: list[Part]) -> list[tuple[Part, Part]]:
    """Pairs in which each part is once the first and once the second."""
    ring = [parts[index] for index in torch.randperm(len(parts))]
    return list(zip(ring, [*ring[1:], ring[0]], strict=True))
