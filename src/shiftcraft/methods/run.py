"""All that decides a run's weights, beside its images."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch

USUAL_RATES = {"sgd": 1e-2, "adam": 1e-4}


@dataclass(frozen=True)
class Run:
    timm_name: str | None
    classes: int
    views: Sequence[str]
    lr: float
    seed: int
    size: int
    epochs: int
    batch_size: int = 64
    flip: bool = True
    precision: str = "auto"
    shape_weight: float = 1.0
    min_component: int = 0
    bte_share: float = 1.0
    bte_as_group: bool = False
    sources: int = 1
    rule: str | None = None
    tau: int | None = None
    paired: bool = True
    optimiser: str = "sgd"
    weight_decay: float = 0.0
    epoch_steps: int | None = None
    crop: bool = True
    freeze_norm: bool = False
    # A method from a file: its name, the text's digest, and the shift groups that it may resemble.
    method: str | None = None
    script: str | None = None
    allowed: Sequence[str] = ()
    embedding: int | None = None

    @property
    def architecture(self) -> tuple[str | None, int, int, int | None]:
        return self.timm_name, self.size, self.classes, self.embedding

    @property
    def tested_views(self) -> Sequence[str]:
        return ("image",) if self.rule else self.views

    def schedule(self, epoch: int) -> float:
        """The share of the rate. SGD's falls by two orders of magnitude over the run."""
        return 0.01 ** (epoch / self.epochs) if self.optimiser == "sgd" else 1.0

    def lr_for(self, optimiser: str) -> float:
        """For a method that has another optimiser than the one that the grid is made for."""
        return self.lr * USUAL_RATES[optimiser] / USUAL_RATES[self.optimiser]

    def new_optimiser(self, weights: Iterable[torch.Tensor]) -> torch.optim.Optimizer:
        if self.optimiser == "adam":
            return torch.optim.Adam(weights, self.lr, weight_decay=self.weight_decay, fused=True)
        return torch.optim.SGD(weights, self.lr, 0.9, weight_decay=self.weight_decay, fused=True)
