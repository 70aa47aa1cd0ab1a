"""Deep-All: every part's gradient counts."""

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule


class DeepAll(Rule):
    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        parts, losses = self.parts(pictures, labels), []
        for part in parts:
            losses.append(loss := self.part_loss(part))
            (loss / len(parts)).backward()
        return {"loss": torch.stack(losses).mean()}
