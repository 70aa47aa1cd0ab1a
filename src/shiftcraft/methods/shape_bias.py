"""The first paper's loss, for images alone or with their BTEs."""

from torch import Tensor, nn
from torch.nn.functional import cross_entropy


def loss(network: nn.Module, views: Tensor, labels: Tensor, shape_weight: float) -> Tensor:
    """`views` holds the images, then any BTEs. As one batch, they share batch-norm statistics."""
    logits = network(views.flatten(0, 1)).float()
    losses = cross_entropy(logits, labels.repeat(len(views)), reduction="none")
    return (losses[: len(labels)].sum() + shape_weight * losses[len(labels) :].sum()) / len(losses)
