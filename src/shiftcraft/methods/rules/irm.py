"""Invariant risk minimisation (Arjovsky et al., 2019), with each part as an environment."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule

PENALTY_WEIGHT = 100.0


class IRM(Rule):
    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        if step == (strict_from := self.steps // 2):
            # Adam's estimates are of gradients a hundred times smaller.
            self.optimiser.state.clear()
        parts, losses = self.parts(pictures, labels), []
        weight = PENALTY_WEIGHT if step >= strict_from else 1.0
        for part in parts:
            logits = self.logits(part.pictures, part.is_first_view)
            losses.append(loss := cross_entropy(logits, part.labels))
            ((loss + weight * penalty(logits, part.labels)) / len(parts)).backward()
        return {"loss": torch.stack(losses).mean()}


def penalty(logits: Tensor, labels: Tensor) -> Tensor:
    """The loss's squared slope in a factor on the logits: two halves' product has no bias."""
    slopes = (logits.softmax(dim=1) * logits).sum(dim=1) - logits.gather(1, labels[:, None])[:, 0]
    return slopes[0::2].mean() * slopes[1::2].mean()
