"""RandConv (Xu, Liu, Yang, Raffel and Niethammer, 2021): one answer under any random filter."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, cross_entropy

from shiftcraft.data.images import evaluation_view
from shiftcraft.methods.losses import disagreement
from shiftcraft.methods.method import Method
from shiftcraft.shapes.styles import channel_wise

SIDES = (1, 3, 5, 7)
CONSISTENCY_WEIGHT = 10


class RandConv(Method):
    overlaps = ("color", "contrast", "convolutional")
    batch_size = 32
    passes = 3

    def pictures(self, image: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        return [evaluation_view(image, self.run.size)]

    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        images = self.network.normalised(pictures)
        with self.autocast():
            logits = [self.network.backbone(self.filtered(images)).float() for _ in range(3)]
        return cross_entropy(logits[0], labels) + CONSISTENCY_WEIGHT * disagreement(*logits)

    def filtered(self, images: Tensor) -> Tensor:
        side = SIDES[int(torch.randint(len(SIDES), ()))] if self.allows("convolutional") else 1
        kernel = torch.randn(3, 3, side, side, device=images.device) / (3 * side**2) ** 0.5
        if not (self.allows("color") and self.allows("contrast")):
            # With a sum of one, it leaves flat areas as they are.
            kernel = channel_wise(kernel - kernel[0].mean() + 1 / (3 * side**2))
        return torch.lerp(
            images, conv2d(images, kernel, padding="same").float(), float(torch.rand(()))
        )

    def new_optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.weights, self.run.lr_for("adam"), fused=True)

    def schedule(self, step: int) -> float:
        return 1
