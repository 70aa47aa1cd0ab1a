"""Tuning the rate and choosing the method, by one validation column of the candidates."""

from collections.abc import Collection

import pandas as pd

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.variants import simplicity

METHOD = ["backbone", "variant", "w"]
# Scores closer than this are equal fractions that were summed in different orders.
TIE = 1e-9


def tuned(candidates: pd.DataFrame, validation: str) -> pd.DataFrame:
    """For each method and seed, the row of the best rate and lambda; of ties the lower middle.

    A method that diverged at every rate for some seed is left out.
    """
    rows = candidates[candidates["status"] == "ok"].sort_values(["lr", "lambda"])
    best = rows.groupby([*METHOD, "seed"])[validation].transform("max")
    rows = rows[rows[validation] >= best - TIE]
    tied = rows.groupby([*METHOD, "seed"])
    rows = rows[tied.cumcount() == (tied["lr"].transform("size") - 1) // 2]
    complete = rows.groupby(METHOD)["seed"].transform("size") == candidates["seed"].nunique()
    return rows[complete].sort_index()


def ranked(candidates: pd.DataFrame, validation: str) -> pd.DataFrame:
    """The tuned rows with their method's mean `score`, best method first.

    Ties go to the backbone listed first, then the simpler variant, then the greater w.
    """
    rows = tuned(candidates, validation)
    if rows.empty:
        raise ShiftcraftError("every method diverged at every rate; add lower rates to lrs")
    backbones = list(candidates["backbone"].unique())
    variants = sorted(candidates["variant"].unique(), key=simplicity)
    rows = rows.assign(score=rows.groupby(METHOD)[validation].transform("mean"))
    order = pd.DataFrame(
        {
            "score": -(rows["score"] / TIE).round(),
            "backbone": rows["backbone"].map(backbones.index),
            "variant": rows["variant"].map(variants.index),
            "w": -rows["w"],
            "seed": rows["seed"],
        }
    )
    return rows.loc[order.sort_values(list(order.columns)).index]


def winners(candidates: pd.DataFrame, validation: str) -> pd.DataFrame:
    """The tuned rows of the best method, or of all that tie for it."""
    rows = ranked(candidates, validation)
    return rows[rows["score"] >= rows["score"].max() - TIE]


def edge_note(chosen: pd.DataFrame, rates: Collection[float]) -> str:
    """A warning if a better rate may lie outside the grid."""
    lowest, highest = min(rates), max(rates)
    if lowest == highest:
        return "the grid has one rate, so the rate was not tuned"
    return "; ".join(
        f"rate {rate:g} is at the {end} edge of those tried"
        for end, rate in (("lower", lowest), ("upper", highest))
        if (chosen["lr"] == rate).any()
    )
