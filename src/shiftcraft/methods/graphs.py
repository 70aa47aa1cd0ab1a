"""Replaying a step's kernels as one CUDA graph, since launching them takes as long as they run."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures


class _Recording(NamedTuple):
    """The graph reads and writes these very tensors each time."""

    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    measures: Measures
    gradients: list[Tensor | None]


class Graphs:
    """One for each shape of a batch. The step may neither look at a value nor vary otherwise."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        self._weights, self._stream = weights, torch.cuda.Stream(weights[0].device)
        self._recordings: dict[tuple[torch.Size, ...], _Recording | None] = {}

    def run(self, backward: Callable[..., Measures], *inputs: Tensor) -> Measures:
        """The weights must have no gradient yet."""
        shapes = tuple(each.shape for each in inputs)
        if shapes not in self._recordings:
            self._recordings[shapes] = None
            return self._warm_up(backward, inputs)
        own = self._recordings[shapes] = self._recordings[shapes] or self._record(backward, inputs)
        for kept, given in zip(own.inputs, inputs, strict=True):
            kept.copy_(given)
        own.graph.replay()
        for weight, gradient in zip(self._weights, own.gradients, strict=True):
            weight.grad = gradient
        return own.measures

    def _warm_up(self, backward: Callable[..., Measures], inputs: Sequence[Tensor]) -> Measures:
        """cuDNN tunes itself on first sight of a shape, which cannot be recorded."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            measures = backward(*inputs)
        torch.cuda.synchronize()
        return measures

    def _record(self, backward: Callable[..., Measures], inputs: Sequence[Tensor]) -> _Recording:
        graph, kept = torch.cuda.CUDAGraph(), [each.clone() for each in inputs]
        with torch.cuda.graph(graph, stream=self._stream):
            measures = backward(*kept)
        return _Recording(graph, kept, measures, [weight.grad for weight in self._weights])
