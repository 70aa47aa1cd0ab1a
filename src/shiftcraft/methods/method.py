"""What a method is to the training loop. The rivals and a user's own derive from this."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from shiftcraft.data.images import training_view
from shiftcraft.errors import ShiftcraftError
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network

# What a step reports. Each has a loss.
Measures = dict[str, Tensor]
Batch = tuple[Tensor, Tensor]


class Method(nn.Module):
    """Plain training, until a subclass changes a part of it.

    A checkpoint holds its weights, buffers and optimiser. Random draws belong to torch's global
    generator, or in `pictures` to the one that is passed.
    """

    # Planning reads this from the file, with the other fields of `study.declarations.Declaration`.
    overlaps: Sequence[str] = ()

    def __init__(
        self, run: Run, network: Network, autocast: Callable[[], AbstractContextManager], steps: int
    ) -> None:
        super().__init__()
        self.run, self.network, self.autocast, self.steps = run, network, autocast, steps
        self.overlaps = [self.overlaps] if isinstance(self.overlaps, str) else self.overlaps
        self._was_refused = False
        layers = list(network.named_modules())
        self.setup()
        if list(self.network.named_modules()) != layers:
            raise ShiftcraftError(
                f"{type(self).__name__} changes the network's layers, which are scored and "
                "delivered as they were; use hooks, and keep new modules in the method itself"
            )
        self._norms = {
            layer: layer.momentum
            for part in self.pretrained_parts()
            for layer in part.modules()
            if isinstance(layer, nn.modules.batchnorm._BatchNorm)
        }
        self.to(next(network.parameters()).device)
        self.weights = [weight for weight in self.parameters() if weight.requires_grad]
        self.optimiser = self.new_optimiser()
        self._rates = [group["lr"] for group in self.optimiser.param_groups]

    def setup(self) -> None:
        """Add modules, buffers and hooks. The network has its pretrained weights by now."""

    def pretrained_parts(self) -> list[nn.Module]:
        """Those whose batch-norm statistics `freeze_norm` keeps."""
        return [self.network]

    def allows(self, group: str) -> bool:
        """Whether this run may do what resembles one of the shift groups in `overlaps`."""
        if group not in self.overlaps:
            raise ShiftcraftError(f"{type(self).__name__} asks about {group!r}; add it to overlaps")
        self._was_refused |= group not in self.run.allowed
        return group in self.run.allowed

    def check_held_out(self) -> None:
        """A run that trained as if nothing were held out would pass for one of TCV."""
        held_out = [group for group in self.overlaps if group not in self.run.allowed]
        if held_out and not self._was_refused:
            raise ShiftcraftError(
                f"{type(self).__name__} overlaps {held_out[0]}, which this run must leave out; "
                f"do that part only if self.allows({held_out[0]!r})"
            )

    def pictures(self, image: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        """What a batch holds of a stored image, as size x size x 3 uint8. Runs in threads."""
        return [training_view(image, self.run.size, self.run.flip, rng, self.run.crop)]

    def loss(self, pictures: Tensor, labels: Tensor) -> Tensor:
        """The pictures are all images' first ones, then all their second ones, and so on."""
        return cross_entropy(self.logits(pictures), labels.repeat(len(pictures) // len(labels)))

    def backward(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        """Leave the gradient in the weights. `step` counts from 0 to the run's `steps`."""
        (loss := self.loss(pictures, labels)).backward()
        return {"loss": loss.detach()}

    def new_optimiser(self) -> torch.optim.Optimizer:
        return self.run.new_optimiser(self.weights)

    def schedule(self, step: int) -> float:
        """The share of its first rate that each of the optimiser's groups has."""
        return self.run.schedule(self.epoch(step))

    def step(self, pictures: Tensor, labels: Tensor, step: int) -> Measures:
        for group, rate in zip(self.optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * self.schedule(step)
        self.optimiser.zero_grad()
        measures = self.backward(pictures, labels, step)
        self.optimiser.step()
        return measures

    def finish(self, batches: Iterable[Batch]) -> None:
        """Change the last epoch's network, with one more epoch of batches at hand."""

    def epoch(self, step: int) -> int:
        return step * self.run.epochs // self.steps

    def logits(self, pictures: Tensor, keeps_statistics: bool = True) -> Tensor:
        for layer, momentum in self._norms.items():
            layer.momentum = momentum if keeps_statistics else 0.0
        with self.autocast():
            return self.network(pictures).float()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self._norms:
            layer.train(mode and not self.run.freeze_norm)
        return self
