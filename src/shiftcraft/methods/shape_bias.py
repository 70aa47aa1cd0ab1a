"""The first paper's loss, for one view of each image or for two."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy


def loss(network: nn.Module, pictures: Tensor, labels: Tensor, shape_weight: float) -> Tensor:
    """Any edge maps follow the images. As one batch, they share batch-norm statistics."""
    logits, images = network(pictures).float(), len(labels)
    truth = torch.cat([labels, labels[: len(pictures) - images]])
    losses = cross_entropy(logits, truth, reduction="none")
    return (losses[:images].sum() + shape_weight * losses[images:].sum()) / len(losses)
