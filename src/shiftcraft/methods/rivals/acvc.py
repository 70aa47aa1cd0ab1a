"""ACVC (Cugu, Mancini, Chen and Akata, 2022): attend to the same places under corruptions."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear, one_hot

from shiftcraft.data.images import evaluation_view
from shiftcraft.methods.losses import disagreement
from shiftcraft.methods.method import Method
from shiftcraft.shifts.corruptions import CORRUPTIONS, corrupted

ATTENTION_WEIGHT = 0.06
RIVAL_CLASSES = 3


class ACVC(Method):
    overlaps = (
        "arithmetic", "blur", "color", "contrast",
        "convolutional", "edges", "geometric", "segmentation", "weather",
    )  # fmt: skip
    batch_size = 128
    passes = 2
    needs_resnet = True

    def setup(self) -> None:
        torch.nn.init.kaiming_normal_(self.network.head.weight)

    def pictures(self, image: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        names = [name for name, group in CORRUPTIONS.items() if not group or self.allows(group)]
        clean, name = evaluation_view(image, self.run.size), names[rng.integers(len(names))]
        return [clean, corrupted(clean, name, int(rng.integers(1, 6)), int(rng.integers(2**31)))]

    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        clean, other = map(self.class_maps, pictures.chunk(2))
        plain = cross_entropy(clean.mean(2), labels) + cross_entropy(other.mean(2), labels)
        return plain + ATTENTION_WEIGHT * attention_loss(clean, other, labels)

    def class_maps(self, pictures: Tensor) -> Tensor:
        """N x classes x places. Their means are the logits."""
        head = self.network.head
        with self.autocast():
            maps = self.network.backbone.forward_features(self.network.normalised(pictures))
        return linear(maps.float().flatten(2).mT, head.weight, head.bias).mT

    def new_optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.weights, self.run.lr_for("sgd"), 0.9, fused=True)

    def schedule(self, step: int) -> float:
        return 0.1 if 6 * step >= 5 * self.steps else 1


def attention_loss(clean: Tensor, other: Tensor, labels: Tensor) -> Tensor:
    """The true class's two maps should agree, and the likeliest wrong classes' should be flat."""
    is_true = one_hot(labels, clean.shape[1]).bool()
    wrong = clean.detach().sum(2).masked_fill(is_true, -torch.inf)
    rivals = wrong.topk(min(RIVAL_CLASSES, clean.shape[1] - 1)).indices
    peaks = -torch.stack([own.log_softmax(2).mean(2).gather(1, rivals) for own in (clean, other)])
    rows = torch.arange(len(labels), device=labels.device)
    apart = disagreement(clean[rows, labels], other[rows, labels], first_is_fixed=True)
    return apart + peaks.sum(2).mean()
