"""What the report says of each method: its scores, image by image, at its tuned rates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shiftcraft.selection.choose import METHOD, ranked
from shiftcraft.selection.scores import POINT, Read
from shiftcraft.selection.uncertainty import Interval, accuracy, interval
from shiftcraft.study.inputs import CLEAN


@dataclass(frozen=True)
class Method:
    """`rows` are its tuned candidates, one for each seed, and `points` their logits' ids."""

    rows: pd.DataFrame
    points: list[dict[str, Any]]
    read: Read

    @property
    def first(self) -> dict[Any, Any]:
        return self.rows.iloc[0].to_dict()

    @property
    def name(self) -> str:
        return "{backbone} {variant}, w = {w:g}".format(**self.first)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.read(self.points[0]["final"]).arrays[f"{CLEAN}/labels"]

    @cached_property
    def clean(self) -> np.ndarray:
        """For each validation image, the share of seeds that classify it rightly."""
        w = self.first["w"]
        return np.mean([self.read(point["final"]).hits(CLEAN, w) for point in self.points], axis=0)

    @cached_property
    def by_group(self) -> dict[str, np.ndarray]:
        w = self.first["w"]
        seeds = [self.read(point["held_out"]).group_hits(w) for point in self.points]
        return {group: np.mean([hits[group] for hits in seeds], axis=0) for group in seeds[0]}

    @cached_property
    def shifted(self) -> np.ndarray:
        return np.mean(list(self.by_group.values()), axis=0)

    @cached_property
    def standard(self) -> Interval:
        return accuracy(self.clean)

    @cached_property
    def augmented(self) -> Interval:
        return accuracy(self.shifted)

    def lead_over(self, other: "Method") -> Interval:
        return interval(self.shifted - other.shifted)

    def by_class(self, classes: list[str]) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "images": int(own.sum()),
                "standard": 100 * self.clean[own].mean(),
                "augmented": 100 * self.shifted[own].mean(),
            }
            for label, name in enumerate(classes)
            if (own := self.labels == label).any()
        ]


def methods(candidates: pd.DataFrame, points: list[dict[str, Any]], read: Read) -> list[Method]:
    """Best V_A first."""
    point_of = {tuple(point[key] for key in POINT): point for point in points}
    return [
        Method(
            rows, [point_of[key] for key in rows[POINT].itertuples(index=False, name=None)], read
        )
        for _, rows in ranked(candidates, "augmented").groupby(METHOD, sort=False)
    ]
