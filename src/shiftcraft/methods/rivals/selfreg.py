"""SelfReg (Kim, Park, Kim and Lee, 2021): pull each image towards others of its class."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Beta
from torch.nn.functional import cross_entropy, mse_loss
from torch.optim.swa_utils import AveragedModel, update_bn

from shiftcraft.methods.method import Batch, Measures, Method
from shiftcraft.shapes.jitter import jitter, saturation

FEATURE_WEIGHT = 0.3
AVERAGED_FROM = 0.8


class SelfReg(Method):
    overlaps = ("color", "contrast")
    batch_size = 128

    def setup(self) -> None:
        width = self.network.head.in_features
        self.projection = nn.Sequential(
            *(nn.Linear(width, 1024), nn.BatchNorm1d(1024), nn.ReLU()),
            *(nn.Linear(1024, 1024), nn.BatchNorm1d(1024), nn.ReLU()),
            *(nn.Linear(1024, width), nn.BatchNorm1d(width)),
        )
        self.average = AveragedModel(self.network).requires_grad_(False)

    def pictures(self, image: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        [crop] = super().pictures(image, rng)
        if self.allows("color") and self.allows("contrast"):
            crop = jitter(crop, rng, 0.4, 0.5)
            crop = saturation(crop, 0) if rng.random() < 0.1 else crop
        return [crop]

    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        with self.autocast():
            features, logits = self.network.features_and_logits(self.network.normalised(pictures))
            projected = self.projection(features).float()
        pairs, share = (partners(labels), partners(labels)), Beta(0.5, 0.5).sample().item()
        pull = distance(logits, logits, *pairs, share)
        pull = pull + FEATURE_WEIGHT * distance(features, projected, *pairs, share)
        plain = cross_entropy(logits, labels)
        return plain + plain.detach().clamp(max=1) * pull

    def new_optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.weights, self.run.lr_for("sgd"), 0.9, fused=True)

    def schedule(self, step: int) -> float:
        return 1

    def step(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        measures, epoch = super().step(pictures, labels, step), self.epoch(step)
        if self.epoch(step + 1) > epoch >= int(AVERAGED_FROM * self.run.epochs):
            self.average.update_parameters(self.network)
        return measures

    def finish(self, batches: Iterable[Batch]) -> None:
        self.network.load_state_dict(self.average.module.state_dict())
        if not self.run.freeze_norm:
            with self.autocast():
                update_bn(batches, self.network)


def partners(labels: Tensor) -> Tensor:
    """A random order of the batch that keeps each label in its place."""
    shuffled = torch.randperm(len(labels), device=labels.device)
    by_class = shuffled[labels[shuffled].argsort(stable=True)]
    return by_class[labels.argsort(stable=True).argsort()]


def distance(own: Tensor, others: Tensor, first: Tensor, second: Tensor, share: float) -> Tensor:
    """To one partner, and to a blend of two."""
    blend = torch.lerp(others[second], others[first], share)
    return share * mse_loss(own, others[first]) + (1 - share) * mse_loss(own, blend)
