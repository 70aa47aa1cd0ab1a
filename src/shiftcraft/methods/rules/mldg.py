"""Meta-learning for domain generalisation (Li et al., 2018), without second derivatives."""

import torch
from torch import Tensor

from shiftcraft.methods.method import Measures
from shiftcraft.methods.rules.parts import Rule, random_ring


class MLDG(Rule):
    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        pairs, losses = random_ring(self.parts(pictures, labels)), []
        start = [weight.detach().clone() for weight in self.weights]
        totals = list(map(torch.zeros_like, start))
        for trained, tested in pairs:
            losses.append(loss := self.part_loss(trained))
            loss.backward()
            self._trial_step()
            # This adds the gradient after the trial step to the one before it.
            self.part_loss(tested._replace(is_first_view=False)).backward()
            for weight, before, total in zip(self.weights, start, totals, strict=True):
                weight.detach().copy_(before)
                if weight.grad is not None:
                    total.add_(weight.grad, alpha=1 / len(pairs))
            self.optimiser.zero_grad()
        for weight, total in zip(self.weights, totals, strict=True):
            weight.grad = total
        return {"loss": torch.stack(losses).mean()}

    def _trial_step(self) -> None:
        optimiser = self.run.new_optimiser(self.weights)
        optimiser.param_groups[0]["lr"] = self.optimiser.param_groups[0]["lr"]
        optimiser.step()
