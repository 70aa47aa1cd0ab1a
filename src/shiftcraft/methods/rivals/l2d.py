"""Learning to Diversify (Wang, Luo, Qiu, Huang and Baktashmotlagh, 2021).

A generator restyles each image so as to tell little of it, and the network learns from both.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, one_hot

from shiftcraft.methods.method import Measures, Method
from shiftcraft.shapes.styles import StyleComplement

TEMPERATURE, NOISE = 0.07, 0.2
GENERATOR_RATE, INFORMATION_WEIGHT = 0.005, 0.1


class L2D(Method):
    overlaps = ("color", "contrast", "convolutional")
    passes = 3.5
    embedding = 512

    def setup(self) -> None:
        width = self.network.head[0].in_features
        self.log_variance = nn.Sequential(nn.Linear(width, self.embedding), nn.ReLU())
        recolours = self.allows("color") and self.allows("contrast")
        self.generator = StyleComplement(
            self.run.size, recolours, self.allows("convolutional"), self.run.seed
        )

    def step(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        measures = super().step(pictures, labels, step)
        restyled, original, mean, log_variance = self.encoded(pictures, fresh=False)
        shuffled = restyled[torch.randperm(len(labels), device=labels.device)]
        # CLUB's bound on the mutual information.
        bound = ((shuffled - mean) ** 2 - (restyled - mean) ** 2) / log_variance.exp()
        loss = class_discrepancy(restyled, original, labels, self.run.classes)
        loss = loss + INFORMATION_WEIGHT * bound.sum(1).mean() / 2
        weights = list(self.generator.parameters())
        for weight, slope in zip(weights, torch.autograd.grad(loss, weights), strict=True):
            weight.detach().sub_(slope, alpha=GENERATOR_RATE)
        return measures

    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        restyled, original, mean, log_variance = self.encoded(pictures, fresh=True)
        codes, truth = torch.cat([restyled, original]), labels.repeat(2)
        surprise = ((restyled - mean) ** 2 / log_variance.exp() + log_variance).mean()
        logits = self.network.head[-1](codes)
        return cross_entropy(logits, truth) + surprise + contrastive(codes, truth)

    def encoded(self, pictures: Tensor, fresh: bool) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Codes drawn for the restyled images and the originals; the latter's mean and spread."""
        with torch.set_grad_enabled(not fresh):
            restyled = self.generator(pictures, fresh)
        images = self.network.normalised(torch.cat([restyled, pictures]))
        with self.autocast():
            features, _ = self.network.features_and_logits(images)
        mean, log_variance = self.network.head[:-1](features), self.log_variance(features)
        codes = mean + NOISE * (log_variance / 2).exp() * torch.randn_like(mean)
        count = len(pictures)
        return codes[:count], codes[count:], mean[count:], log_variance[count:]

    def new_optimiser(self) -> torch.optim.Optimizer:
        weights = [*self.network.parameters(), *self.log_variance.parameters()]
        rate = self.run.lr_for("sgd")
        return torch.optim.SGD(weights, rate, 0.9, 0, 5e-4, nesterov=True, fused=True)

    def schedule(self, step: int) -> float:
        return 0.1 if step >= 0.8 * self.steps else 1


def contrastive(codes: Tensor, labels: Tensor) -> Tensor:
    """The supervised contrastive loss, in which each code has at least one other of its class."""
    itself = torch.eye(len(codes), dtype=torch.bool, device=codes.device)
    likeness = normalize(codes) @ normalize(codes).T / TEMPERATURE
    surprise = likeness.masked_fill(itself, -torch.inf).logsumexp(1, keepdim=True) - likeness
    alike = (labels[:, None] == labels) & ~itself
    return ((surprise * alike).sum(1) / alike.sum(1)).mean()


def class_discrepancy(first: Tensor, second: Tensor, labels: Tensor, classes: int) -> Tensor:
    """The mean over the classes of the squared MMD, by five Gaussians around the mean distance."""
    codes, members = torch.cat([first, second]), one_hot(labels.repeat(2), classes).float()
    alike, lengths = members @ members.T, codes.square().sum(1)
    squares = (lengths[:, None] + lengths - 2 * codes @ codes.T).clamp(min=0)
    counts = alike.sum(1, keepdim=True)
    widths = alike @ (squares.detach() * alike).sum(1, keepdim=True) / (counts**2 - counts)
    kernel = sum(
        (-squares / (widths.clamp(min=1e-12) * 2.0**power)).exp() for power in range(-2, 3)
    )
    signs = 2 / counts
    signs[len(first) :] *= -1
    return (signs * kernel * alike * signs.T).sum() / classes
