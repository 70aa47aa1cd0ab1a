"""From stored logits to accuracies, and to one row for each candidate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shiftcraft.selection.fusion import combine
from shiftcraft.study.inputs import CLEAN, TARGET

POINT = ["backbone", "variant", "lr", "lambda", "seed"]


@dataclass(frozen=True)
class Logits:
    """One model's `<section>/<view>` logits and `<section>/labels`. Empty if it diverged."""

    arrays: dict[str, np.ndarray]

    @property
    def usable(self) -> bool:
        return bool(self.arrays) and all(np.isfinite(each).all() for each in self.arrays.values())

    @property
    def groups(self) -> list[str]:
        return sorted({name.partition("/")[0] for name in self.arrays} - {CLEAN, TARGET})

    def hits(self, section: str, w: float) -> np.ndarray:
        """Whether each image is classified rightly."""
        logits = combine(self.arrays[f"{section}/image"], self.arrays.get(f"{section}/shape"), w)
        return (logits.argmax(1) == self.arrays[f"{section}/labels"]) & np.isfinite(logits).all(1)


def augmented_hits(models: Iterable[Logits], w: float) -> dict[str, np.ndarray]:
    return {group: model.hits(group, w) for model in models for group in model.groups}


def percent(hits: Any) -> float:
    return 100 * np.count_nonzero(hits) / np.size(hits)


def candidates(points: Iterable[dict[str, Any]], read: Callable[[str], Logits]) -> pd.DataFrame:
    """Score each point of the grid at each w. Only `held_out` logits are needed for V_A."""
    rows = []
    for point in points:
        held_out = [read(each) for each in point["held_out"]]
        final = [read(point["final"])] if "final" in point else []
        targets = {name: read(each) for name, each in point.get("targets", {}).items()}
        # A target has no say in this: it must not be able to rule a candidate out.
        usable = all(model.usable for model in held_out + final)
        for w in point["ws"]:
            row = {key: point[key] for key in POINT} | {"w": w}
            row |= {"status": "ok" if usable else "diverged"}
            row |= dict.fromkeys(
                ["standard", "augmented", "augmented_no_tcv", "oracle", *targets], np.nan
            )
            if usable:
                row["augmented"] = percent(list(augmented_hits(held_out, w).values()))
            if usable and final:
                row["standard"] = percent(final[0].hits(CLEAN, w))
                row["augmented_no_tcv"] = percent(list(augmented_hits(final, w).values()))
            if usable and targets:
                row |= {name: percent(model.hits(TARGET, w)) for name, model in targets.items()}
                row["oracle"] = np.mean([row[name] for name in targets])
            rows.append(row)
    leading = ["backbone", "variant", "w", "lr", "lambda", "seed"]
    table = pd.DataFrame(rows)
    return table[leading + [column for column in table if column not in leading]]
