"""SGGV, and the two rules that ask every part to agree: Agr-Sum and Agr-Rand."""

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule
from shiftcraft.methods.rules.tally import Tally


class Voting(Rule):
    """Without a tau, it is Agr-Sum."""

    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        parts, losses = self.parts(pictures, labels), []
        tallies = list(map(Tally, self.weights))
        for part in parts:
            losses.append(loss := self.part_loss(part))
            for tally, gradient in zip(tallies, self.gradient(loss / len(parts)), strict=True):
                tally.add(gradient)
        results = [tally.result(self.run.tau or len(parts)) for tally in tallies]
        kept = torch.stack([won.sum() for _, won in results]).sum()
        self.settle_conflicts(results, kept)
        for weight, (gradient, _) in zip(self.weights, results, strict=True):
            weight.grad = gradient
        entries = sum(weight.numel() for weight in self.weights)
        return {"loss": torch.stack(losses).mean(), "kept": kept, "kept_share": kept / entries}

    def settle_conflicts(self, results: list[tuple[Tensor, Tensor]], kept: Tensor) -> None:
        """They stay zero."""


class AgrRand(Voting):
    def settle_conflicts(self, results: list[tuple[Tensor, Tensor]], kept: Tensor) -> None:
        scale = sum(gradient.abs().sum() for gradient, _ in results) / kept.clamp(min=1)
        for gradient, won in results:
            gradient.addcmul_(scale * torch.randn_like(gradient), 1 - won)
