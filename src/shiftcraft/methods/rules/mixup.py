"""Inter-domain Mixup: blends of two parts' pictures, with their labels blended alike."""

import torch
from torch import Tensor
from torch.distributions import Beta
from torch.nn.functional import cross_entropy

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule, random_ring

ALPHA = 0.2


class Mixup(Rule):
    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        pairs, losses = random_ring(self.parts(pictures, labels)), []
        for first, second in pairs:
            share = Beta(ALPHA, ALPHA).sample().item()
            blend = share * first.pictures + (1 - share) * second.pictures
            logits = self.logits(blend, (first if share > 0.5 else second).is_first_view)
            loss = share * cross_entropy(logits, first.labels)
            losses.append(loss := loss + (1 - share) * cross_entropy(logits, second.labels))
            (loss / len(pairs)).backward()
        return {"loss": torch.stack(losses).mean()}
