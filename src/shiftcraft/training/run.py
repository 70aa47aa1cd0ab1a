"""All that decides a run's weights, beside its images."""

from collections.abc import Sequence
from dataclasses import dataclass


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

    def rate(self, epoch: int) -> float:
        """Falls by two orders of magnitude over the run."""
        return self.lr * 0.01 ** (epoch / self.epochs)
