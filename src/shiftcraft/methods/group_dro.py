"""Group DRO (Sagawa et al., 2020): a part weighs more, the greater its losses have been."""

from typing import Any

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures, Method

STEP_SIZE = 0.01


class GroupDRO(Method):
    log_shares: Tensor

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        parts = self.run.sources * len(self.run.views)
        self.register_buffer("log_shares", self.weights[0].new_zeros(parts))

    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        losses = []
        # The shares' sum is divided out afterwards, so that one part's graph lives at a time.
        for log_share, part in zip(self.log_shares, self.parts(pictures, labels), strict=True):
            losses.append(loss := self.loss(part))
            log_share += STEP_SIZE * loss.detach()
            (log_share.exp() * loss).backward()
        total = self.log_shares.exp().sum()
        self.log_shares -= total.log()
        for weight in self.weights:
            if weight.grad is not None:
                weight.grad /= total
        return {"loss": torch.stack(losses).mean()}
