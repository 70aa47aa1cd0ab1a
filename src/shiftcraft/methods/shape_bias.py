"""The first paper's loss, for one view of each image or for two."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from shiftcraft.methods.method import Method


class ShapeBias(Method):
    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        # As one batch, the images and their edge maps share batch-norm statistics.
        return loss(self.logits(pictures), labels, self.run.shape_weight)


def loss(logits: Tensor, labels: Tensor, shape_weight: float) -> Tensor:
    """The logits of any edge maps follow those of the images."""
    images = len(labels)
    truth = torch.cat([labels, labels[: len(logits) - images]])
    losses = cross_entropy(logits, truth, reduction="none")
    return (losses[:images].sum() + shape_weight * losses[images:].sum()) / len(losses)
