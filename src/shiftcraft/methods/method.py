"""What every method is to the training loop, and what those that take a batch apart share."""

from collections.abc import Callable
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from shiftcraft.methods.run import Run

# What a step reports. Each has a loss.
Measures = dict[str, Tensor]


class Part(NamedTuple):
    """One view of one source's share of a batch."""

    pictures: Tensor
    labels: Tensor
    is_first_view: bool


class Method(nn.Module):
    """Its state, which holds the network's, is what a checkpoint saves."""

    def __init__(
        self, run: Run, network: nn.Module, autocast: Callable[[], torch.autocast], steps: int
    ) -> None:
        super().__init__()
        self.run, self.network, self._autocast, self.steps = run, network, autocast, steps
        self.weights = list(network.parameters())
        self.optimiser = run.new_optimiser(self.weights)
        self._norms = {
            layer: layer.momentum
            for layer in network.modules()
            if isinstance(layer, nn.modules.batchnorm._BatchNorm)
        }

    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        """Leave the step's gradient in the weights. `step` counts from 0 to the run's `steps`."""
        raise NotImplementedError

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self._norms:
            layer.train(mode and not self.run.freeze_norm)
        return self

    def logits(self, pictures: Tensor, keeps_statistics: bool = True) -> Tensor:
        for layer, momentum in self._norms.items():
            layer.momentum = momentum if keeps_statistics else 0.0
        with self._autocast():
            return self.network(pictures).float()

    def loss(self, part: Part) -> Tensor:
        """Prediction sees the first view alone, so no other moves the batch-norm statistics."""
        return cross_entropy(self.logits(part.pictures, part.is_first_view), part.labels)

    def parts(self, pictures: Tensor, labels: Tensor) -> list[Part]:
        views, sources = len(self.run.views), self.run.sources
        labels = labels.repeat(len(pictures) // len(labels))
        by_view = zip(pictures.chunk(views), labels.chunk(views), strict=True)
        return [
            Part(own[source::sources].contiguous(), truth[source::sources], view == 0)
            for view, (own, truth) in enumerate(by_view)
            for source in range(sources)
        ]

    def gradient(self, loss: Tensor) -> tuple[Tensor, ...]:
        return torch.autograd.grad(loss, self.weights, materialize_grads=True)


def random_ring(parts: list[Part]) -> list[tuple[Part, Part]]:
    """Pairs in which each part is once the first and once the second."""
    ring = [parts[index] for index in torch.randperm(len(parts))]
    return list(zip(ring, [*ring[1:], ring[0]], strict=True))
