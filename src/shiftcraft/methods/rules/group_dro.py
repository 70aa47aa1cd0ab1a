"""Group DRO (Sagawa et al., 2020): a part weighs more, the greater its losses have been."""

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule

STEP_SIZE = 0.01


class GroupDRO(Rule):
    log_shares: Tensor

    def setup(self) -> None:
        parts = self.run.sources * len(self.run.views)
        self.register_buffer("log_shares", torch.zeros(parts))

    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        losses = []
        # The shares' sum is divided out afterwards, so that one part's graph lives at a time.
        for log_share, part in zip(self.log_shares, self.parts(pictures, labels), strict=True):
            losses.append(loss := self.part_loss(part))
            log_share += STEP_SIZE * loss.detach()
            (log_share.exp() * loss).backward()
        total = self.log_shares.exp().sum()
        self.log_shares -= total.log()
        for weight in self.weights:
            if weight.grad is not None:
                weight.grad /= total
        return {"loss": torch.stack(losses).mean()}
