"""SagNet (Nam, Lee, Park, Yoon and Yoo, 2021): learn from content, and unlearn style."""

import math
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from shiftcraft.data.images import training_view
from shiftcraft.methods.method import Measures, Method
from shiftcraft.shapes.jitter import jitter

ADVERSARY_WEIGHT, ADVERSARY_NORM = 0.1, 0.1


class SagNet(Method):
    overlaps = ("color", "contrast")
    batch_size = 96
    passes = 2
    needs_resnet = True

    def setup(self) -> None:
        net = self.network.backbone
        self.encoder = nn.Sequential(
            net.conv1, net.bn1, net.act1, net.maxpool, net.layer1, net.layer2
        )
        self.content = nn.Sequential(net.layer3, net.layer4, net.global_pool, nn.Dropout(), net.fc)
        self.style = deepcopy(self.content)
        self.style[-1] = nn.Linear(net.fc.in_features, self.run.classes)

    def pretrained_parts(self) -> list[nn.Module]:
        return [self.network, self.style]

    def pictures(self, image: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        crop = training_view(image, self.run.size, self.run.flip, rng, least_area=0.5)
        jitters = self.allows("color") and self.allows("contrast")
        return [jitter(crop, rng, 0.4, 0.4) if jitters else crop]

    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        with self.autocast():
            maps = self.encoder(self.network.normalised(pictures)).float()
            pair = [torch.randperm(len(maps), device=maps.device) for _ in range(2)]
            shares = torch.rand(len(maps), 1, 1, 1, device=maps.device)
            by_content = self.content(with_blended_style(maps, pair[0], shares)).float()
            by_style = self.style(with_other_content(maps, pair[1])).float()

        norms = [layer for layer in self.encoder.modules() if isinstance(layer, nn.BatchNorm2d)]
        affine = [weight for layer in norms for weight in layer.parameters()]
        certainty = -(by_style.softmax(dim=1) + 1e-5).log().mean()
        (ADVERSARY_WEIGHT * certainty).backward(inputs=affine, retain_graph=True)
        nn.utils.clip_grad_norm_(affine, ADVERSARY_NORM)
        cross_entropy(by_style, labels).backward(inputs=list(self.style.parameters()))
        (loss := cross_entropy(by_content, labels)).backward()
        return {"loss": loss}

    def new_optimiser(self) -> torch.optim.Optimizer:
        rate = self.run.lr_for("sgd")
        return torch.optim.SGD(self.weights, rate, 0.9, weight_decay=1e-4, fused=True)

    def schedule(self, step: int) -> float:
        return (1 + math.cos(math.pi * step / self.steps)) / 2


def with_blended_style(maps: Tensor, others: Tensor, shares: Tensor) -> Tensor:
    """Each map keeps this share of its own mean and variance, and takes the rest from another."""
    content, *style = _taken_apart(maps)
    return _styled(content, *(torch.lerp(own[others], own, shares) for own in style))


def with_other_content(maps: Tensor, others: Tensor) -> Tensor:
    content, mean, variance = _taken_apart(maps)
    return _styled(content[others].detach(), mean, variance)


def _taken_apart(maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    variance, mean = torch.var_mean(maps, (2, 3), keepdim=True)
    return (maps - mean) / (variance + 1e-5).sqrt(), mean, variance


def _styled(content: Tensor, mean: Tensor, variance: Tensor) -> Tensor:
    return content * (variance + 1e-5).sqrt() + mean
