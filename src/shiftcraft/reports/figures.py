"""The paper's charts. Each function gives the figure, and the numbers that it shows."""

from collections.abc import Iterator
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shiftcraft.reports.rows import LABELS, MEAN, STUDY, Row, studies
from shiftcraft.reports.style import COLOURS, SCORE_NAMES, against_targets, colour, plain
from shiftcraft.selection.choose import winners
from shiftcraft.study.ingredients import USUAL_W

Drawn = tuple[Figure, pd.DataFrame]

PANEL = (4.4, 3.3)
BARS = {"standard": COLOURS["I"], "augmented": COLOURS["IhatS"]}


def selection_shares(table4: pd.DataFrame) -> Drawn:
    """Figure 1."""
    rows = []
    for _, own in _overall(table4).groupby(STUDY, sort=False):
        scores, row = (
            own.set_index("validation"),
            own.iloc[0].filter([*LABELS, "paper_backbone"]).to_dict(),
        )
        row |= scores["accuracy"].to_dict()
        rows.append(row | scores.get("paper_accuracy", pd.Series()).add_prefix("paper_").to_dict())
    shares = _shares(pd.DataFrame(rows))
    figure = Figure(figsize=(7, 1.7 + 0.6 * len(shares)), layout="constrained")
    _bars(figure.subplots(), shares)
    return _finished(figure, "Figure 1. Method selection", shares), shares


def tuning_shares(table5: pd.DataFrame) -> Drawn:
    """Figure 7."""
    w = min(table5["w"], key=lambda each: abs(each - USUAL_W))
    shares = _shares(_overall(table5[table5["w"] == w]))
    figure = Figure(figsize=(10, 1.9 + 0.3 * len(shares)), layout="constrained")
    for axes, setting in zip(figure.subplots(1, 2, sharey=True), ("lr", "lambda"), strict=True):
        _bars(axes, shares[shares["tuned"] == setting])
        axes.set_title(f"tuning {'the rate' if setting == 'lr' else setting}", fontsize=10)
    return _finished(figure, f"Figure 7. Tuning IS, w = {w:g}", shares), shares


def correlations(title: str, candidates: pd.DataFrame, validations: list[str]) -> Drawn:
    """Figures 4, 6 and 12."""
    figure, rows = Figure(layout="constrained"), []
    for labels, own, panels in _panels(figure, candidates, len(validations)):
        usable = own[own["status"] == "ok"]
        for axes, validation in zip(panels, validations, strict=True):
            rho = against_targets(axes, usable, validation)
            rows.append(labels | {"validation": validation, "candidates": len(usable), "rho": rho})
    return _finished(figure, title, candidates), pd.DataFrame(rows)


def rivals(candidates: pd.DataFrame) -> Drawn:
    """Figure 5. A star marks each candidate that a validation set picks."""
    figure, rows = Figure(layout="constrained"), []
    validations = ["standard", "augmented_no_tcv", "augmented"]
    for labels, own, [*panels, bars] in _panels(figure, candidates, 4, alike=False):
        usable = own[own["status"] == "ok"]
        for axes, validation in zip(panels, validations, strict=True):
            rho, best = against_targets(axes, usable, validation), winners(own, validation)
            axes.scatter(
                best[validation], best["oracle"], 220, "none", marker="*", edgecolors="black"
            )
            picked = {
                "variant": " ".join(best["variant"].unique()),
                "accuracy": best["oracle"].mean(),
            }
            rows.append(labels | {"validation": validation, "rho": rho} | picked)
            drawn = bars.bar(
                SCORE_NAMES[validation], picked["accuracy"], color=colour(best["variant"].iloc[0])
            )
            bars.bar_label(
                drawn, [f"{fill(picked['variant'], 12)}\n{picked['accuracy']:.1f}"], fontsize=8
            )
        plain(bars, "selected by", "accuracy on the targets (%)").margins(y=0.2)
    return _finished(figure, "Figure 5. Choosing among methods", candidates), pd.DataFrame(rows)


def cue_conflict(sweep: pd.DataFrame) -> Drawn:
    """Figure 8."""
    figure, tables = Figure(layout="constrained"), []
    for labels, own, panels in _panels(figure, sweep, 2):
        means = own.groupby(["variant", "w", "lambda"], as_index=False).agg(
            shape=("shape", "mean"), texture=("texture", "mean"), seeds=("shape", "count")
        )
        for axes, cue in zip(panels, ("shape", "texture"), strict=True):
            plain(axes, "lambda", f"accuracy by {cue} (%)")
            for (name, w), curve in means.groupby(["variant", "w"]):
                shade = colormaps["viridis"](0.9 * curve["w"].iloc[0])
                line = "o-" if name == "IS" else "^--"
                axes.plot(
                    curve["lambda"], curve[cue], line, color=shade, label=f"{name}, w = {w:g}"
                )
        bias = 100 * means["shape"] / (means["shape"] + means["texture"])
        tables.append(means.assign(shape_bias=bias, **labels)[[*labels, *means, "shape_bias"]])
    return _finished(figure, "Figure 8. Shape and texture bias", sweep), pd.concat(tables)


def time_and_accuracy(candidates: pd.DataFrame) -> Drawn:
    """Figure 11. The candidates have a `bte_share` and their training `seconds`."""
    figure, tables = Figure(layout="constrained"), []
    for labels, own, [axes] in _panels(figure, candidates, 1):
        means = own.groupby("bte_share").agg(
            w=("w", "first"),
            seconds=("seconds", "mean"),
            accuracy=("oracle", "mean"),
            seeds=("oracle", "count"),
        )
        plain(axes, "training time (s)", "accuracy on the targets (%)").margins(0.12)
        axes.plot(means["seconds"], means["accuracy"], "o-", color=COLOURS["IS"])
        for share, row in means.iterrows():
            place = row["seconds"], row["accuracy"]
            axes.annotate(f"{share:.1%}", place, (4, 4), textcoords="offset points", fontsize=8)
        tables.append(means.reset_index().assign(**labels)[[*labels, "bte_share", *means]])
    title = "Figure 11. IS by the share of images that get a BTE"
    return _finished(figure, title, candidates), pd.concat(tables)


def _overall(table: pd.DataFrame) -> pd.DataFrame:
    """Of a dataset with several sources, only their mean."""
    is_mean = table["source"] == MEAN
    return table[is_mean | ~is_mean.groupby(table["dataset"]).transform("any")]


def _shares(table: pd.DataFrame) -> pd.DataFrame:
    shares = table.filter([*LABELS, "tuned", "w", "paper_backbone"])
    for whose in ("", "paper_"):
        scores = table.reindex(columns=[f"{whose}{name}" for name in (*BARS, "oracle")])
        shares = shares.join(100 * scores.iloc[:, :-1].div(scores.iloc[:, -1], axis="index"))
    if "paper_backbone" in shares:
        # A chart has no room to say that a mark is another backbone's.
        shares.loc[
            shares["paper_backbone"] != shares["backbone"], shares.filter(like="paper_").columns
        ] = None
    return shares


def _bars(axes: Axes, shares: pd.DataFrame) -> None:
    plain(axes, "accuracy on the targets, as a share of the oracle's (%)", "").grid(False, axis="y")
    places = np.arange(len(shares))
    for offset, name in ((-0.2, "standard"), (0.2, "augmented")):
        bars = axes.barh(
            places + offset, shares[name], 0.38, color=BARS[name], label=SCORE_NAMES[name]
        )
        for bar, share in zip(bars, shares[name], strict=True):
            axes.text(
                2, bar.get_center()[1], f"{share:.1f}", color="white", va="center", fontsize=8
            )
        if shares[f"paper_{name}"].notna().any():
            marks = shares[f"paper_{name}"], places + offset
            axes.plot(*marks, "D", color="white", mec="black", label="published")
    names = shares["dataset"] + ", " + shares["backbone"]
    axes.set_yticks(places, names, parse_math=False)
    axes.set(xlim=(0, 103), ylim=(len(shares) - 0.4, -0.6))


def _panels(
    figure: Figure, candidates: pd.DataFrame, columns: int, alike: bool = True
) -> Iterator[tuple[Row, pd.DataFrame, list[Axes]]]:
    """A row of panels for each dataset, backbone and source."""
    found = list(studies(candidates))
    figure.set_size_inches(PANEL[0] * columns + 1.2, PANEL[1] * len(found) + 0.7)
    shared: Any = "row" if alike else False
    grid = figure.subplots(len(found), columns, sharex=shared, sharey=shared, squeeze=False)
    for (labels, own), panels in zip(found, grid, strict=True):
        yield {key: labels[key] for key in LABELS}, own, list(panels)
        study = "{dataset} from {source}, {backbone}".format(**labels)
        panels[0].set_ylabel(f"{study}\n{panels[0].get_ylabel()}", parse_math=False)


def _finished(figure: Figure, title: str, table: pd.DataFrame) -> Figure:
    """Every figure names its budget, so that it cannot pass for the paper's."""
    facts = []
    for key in ("budget", "overrides", "targets"):
        if values := [value for value in table[key].dropna().unique() if value]:
            facts += [f"{key}: {'; '.join(values)}"] * (key != "targets" or len(values) == 1)
    width = round(12 * figure.get_figwidth())
    figure.suptitle(f"{title}\n{fill('. '.join(facts), width)}", fontsize=10, parse_math=False)
    drawn = [axes.get_legend_handles_labels() for axes in figure.axes]
    if named := {label: mark for each in drawn for mark, label in zip(*each, strict=True)}:
        figure.legend(named.values(), named, loc="outside right center", fontsize=8, frameon=False)
    return figure
