"""PCGrad (Yu et al., 2020): each gradient loses its projection on those that it opposes."""

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule


class PCGrad(Rule):
    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        parts, losses = self.parts(pictures, labels), []
        sizes = [weight.numel() for weight in self.weights]
        gradients = self.weights[0].new_empty(len(parts), sum(sizes))
        for row, part in zip(gradients, parts, strict=True):
            losses.append(loss := self.part_loss(part))
            torch.cat([each.flatten() for each in self.gradient(loss / len(parts))], out=row)
        combined = project(gradients, torch.randperm(len(parts)).tolist())
        for weight, own in zip(self.weights, combined.split(sizes), strict=True):
            # The fused optimisers need a gradient in its weight's layout.
            weight.grad = torch.empty_like(weight).copy_(own.view(weight.shape))
        return {"loss": torch.stack(losses).mean()}


def project(gradients: Tensor, order: list[int]) -> Tensor:
    """The sum of L x K gradients, each projected off the others in this order.

    Each stays a mix of the L, so their inner products suffice, and K is passed over only twice.
    """
    products = gradients @ gradients.T
    mixes = torch.eye(len(gradients), dtype=gradients.dtype, device=gradients.device)
    for other in order:
        opposed = (mixes @ products[other]).clamp(max=0)
        opposed[other] = 0
        mixes[:, other] -= opposed / products[other, other].clamp(min=torch.finfo(mixes.dtype).tiny)
    return mixes.sum(dim=0) @ gradients
