"""What the report's charts and the paper's figures share."""

from zlib import crc32

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from shiftcraft.study.variants import EIGHT, RIVALS, RULES, variant

_PALETTE = ("#8a8f98", "#000000", "#e69f00", "#d55e00", "#cc79a7", "#009e73", "#56b4e9", "#0b62c4")
_RIVAL_PALETTE = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#6a3d9a")
COLOURS = dict(zip([*EIGHT, *RIVALS], [*_PALETTE, *_RIVAL_PALETTE], strict=True))
SCORE_NAMES = {
    "standard": "V$_S$",
    "augmented": "V$_A$",
    "augmented_no_tcv": "V$_A$ without TCV",
    "augmented_once": "V$_a$",
}


def colour(name: str) -> str:
    """A rule has one hue, which darkens with the number of its views."""
    if not (own := variant(name)).rule:
        return COLOURS.get(name) or to_hex(colormaps["tab20b"](crc32(name.encode()) % 20))
    hue = colormaps["tab10"](1 + RULES.index(own.rule))[:3]
    return to_hex(tuple(0.7 ** (len(own.views) - 1) * part for part in hue))  # type: ignore[arg-type]


def plain(axes: Axes, x: str, y: str) -> Axes:
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    return axes


def against_targets(axes: Axes, candidates: pd.DataFrame, validation: str) -> float | None:
    """A dot for each candidate. Returns Spearman's rho, where there is one."""
    plain(axes, f"{SCORE_NAMES[validation]} (%)", "accuracy on the targets (%)")
    for name, own in candidates.groupby("variant", sort=False):
        mark = "s" if variant(str(name)).method else "o"
        axes.scatter(own[validation], own["oracle"], 18, colour(str(name)), marker=mark, label=name)
    if not (candidates[[validation, "oracle"]].nunique() > 1).all():
        return None
    rho = candidates[validation].corr(candidates["oracle"], method="spearman")
    axes.set_title(f"Spearman's rho = {rho:.2f}", fontsize=10)
    return rho
