"""The report's pictures, as data URLs. No text of the user's is drawn into one."""

import base64
import io
from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from shiftcraft.reports.style import against_targets, colour, plain


def rates(candidates: pd.DataFrame) -> str:
    """V_A over the learning rate, for each variant at its best w and lambda."""
    axes = _axes("learning rate", "V$_A$ (%)")
    means = candidates.groupby(["variant", "w", "lr", "lambda"], sort=False)["augmented"].mean()
    means = means.groupby(["variant", "w", "lr"], sort=False).max().dropna()
    for variant, own in means.groupby("variant", sort=False):
        w = own.index.get_level_values("w")[int(own.argmax())]
        curve = own.xs(w, level="w").droplevel("variant")
        axes.plot(curve, "o-", color=colour(str(variant)), label=f"{variant}, w = {w:g}")
    axes.set_xscale("log")
    if len(grid := candidates["lr"].unique()) <= 6:
        axes.set_xticks(grid, [f"{rate:g}" for rate in grid])
        axes.minorticks_off()
    return _finished(axes)


def losses(histories: dict[str, list[float]]) -> str:
    axes = _axes("epoch", "training loss")
    for variant, history in histories.items():
        epochs = range(1, len(history) + 1)
        axes.plot(epochs, history, ".-", color=colour(variant), label=variant)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _finished(axes)


def scatter(candidates: pd.DataFrame, validation: str) -> str:
    against_targets(axes := _axes("", ""), candidates, validation)
    return _finished(axes)


def thumbnail(image: np.ndarray) -> str:
    return _data_url("png", lambda file: Image.fromarray(image).save(file, "PNG"))


def _axes(x: str, y: str) -> Axes:
    return plain(Figure(figsize=(4.4, 3.1), layout="constrained").subplots(), x, y)


def _finished(axes: Axes) -> str:
    axes.legend(fontsize=8)
    figure = axes.get_figure(root=True)
    assert figure
    return _data_url("svg+xml", lambda file: figure.savefig(file, format="svg"))


def _data_url(kind: str, save: Callable[[io.BytesIO], None]) -> str:
    save(file := io.BytesIO())
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
