"""The first paper's loss, for one view of each image or for two."""

from functools import cached_property, partial

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from shiftcraft.methods.graphs import Graphs
from shiftcraft.methods.method import Measures, Method
from shiftcraft.study.choices import BACKBONES

# Another of timm's networks may do what a graph cannot record.
RECORDABLE = {each.timm_name for each in BACKBONES.values()}


class ShapeBias(Method):
    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        backward = partial(super().backward, step=step)
        if pictures.is_cuda and self.run.timm_name in RECORDABLE:
            return self._graphs.run(backward, pictures, labels)
        return backward(pictures, labels)

    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        # As one batch, the images and their edge maps share batch-norm statistics.
        return loss(self.logits(pictures), labels, self.run.shape_weight)

    @cached_property
    def _graphs(self) -> Graphs:
        return Graphs(self.weights)


def loss(logits: Tensor, labels: Tensor, shape_weight: float) -> Tensor:
    """The logits of any edge maps follow those of the images."""
    images = len(labels)
    truth = torch.cat([labels, labels[: len(logits) - images]])
    losses = cross_entropy(logits, truth, reduction="none")
    return (losses[:images].sum() + shape_weight * losses[images:].sum()) / len(losses)
