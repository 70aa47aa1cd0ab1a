"""From stored logits to accuracies, and to one row for each candidate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from shiftcraft.selection.fusion import combine
from shiftcraft.study.inputs import CLEAN, TARGET

POINT = ["backbone", "variant", "lr", "lambda", "seed"]
SCORES = ["standard", "augmented", "augmented_no_tcv", "augmented_once", "oracle"]


@dataclass(frozen=True)
class Logits:
    """`<section>/<view>` logits and `<section>/labels`. Empty if a run diverged."""

    arrays: dict[str, np.ndarray]

    @classmethod
    def joined(cls, parts: list[dict[str, np.ndarray]]) -> "Logits":
        """Of networks that each saw other sections, as folds do, or another view."""
        return cls({name: part[name] for part in parts for name in part} if all(parts) else {})

    @property
    def usable(self) -> bool:
        return bool(self.arrays) and all(np.isfinite(each).all() for each in self.arrays.values())

    @property
    def groups(self) -> list[str]:
        return sorted({name.partition("/")[0] for name in self.arrays} - {CLEAN, TARGET})

    def hits(self, section: str, w: float) -> np.ndarray:
        """Whether each image is classified rightly."""
        image, shape = (self.arrays.get(f"{section}/{view}") for view in ("image", "shape"))
        logits = combine(image, shape, w)
        return (logits.argmax(1) == self.arrays[f"{section}/labels"]) & np.isfinite(logits).all(1)

    def group_hits(self, w: float) -> dict[str, np.ndarray]:
        return {group: self.hits(group, w) for group in self.groups}


# Gives the joined logits of these artifacts.
Read = Callable[[list[str]], Logits]


def percent(hits: Any) -> float:
    return 100 * np.count_nonzero(hits) / np.size(hits)


def one_copy_each(hits: np.ndarray, seed: int) -> np.ndarray:
    """V_a: of hits by group and image, each image's under one group, drawn alike for all runs."""
    groups, images = hits.shape
    return hits[np.random.default_rng(seed).integers(groups, size=images), np.arange(images)]


def candidates(points: Iterable[dict[str, Any]], read: Read, data_seed: int = 0) -> pd.DataFrame:
    """Score each point of the grid at each w. Only `held_out` logits are needed for V_A."""
    rows = []
    for point in points:
        held_out, final = (
            read(point["held_out"]),
            read(point["final"]) if "final" in point else None,
        )
        targets = {name: read(each) for name, each in point.get("targets", {}).items()}
        # A target has no say in this: it must not be able to rule a candidate out.
        usable = held_out.usable and (final is None or final.usable)
        for w in point["ws"]:
            row = {key: point[key] for key in POINT} | {"w": w}
            row |= {"status": "ok" if usable else "diverged"}
            row |= dict.fromkeys([*SCORES, *targets], np.nan)
            if usable:
                hits = np.array(list(held_out.group_hits(w).values()))
                row["augmented"] = percent(hits)
                row["augmented_once"] = percent(one_copy_each(hits, data_seed))
            if usable and final:
                row["standard"] = percent(final.hits(CLEAN, w))
                row["augmented_no_tcv"] = percent(list(final.group_hits(w).values()))
            if usable and targets:
                row |= {name: percent(model.hits(TARGET, w)) for name, model in targets.items()}
                row["oracle"] = np.mean([row[name] for name in targets])
            rows.append(row)
    leading = ["backbone", "variant", "w", "lr", "lambda", "seed", "status", *SCORES]
    return pd.DataFrame(rows, columns=list(dict.fromkeys(chain(leading, *rows))))
