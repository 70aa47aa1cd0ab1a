"""The stages that draw the paper's figures."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from shiftcraft.data.pack import Pack
from shiftcraft.jobs.results import all_candidates, candidates_and_histories
from shiftcraft.jobs.task import Task
from shiftcraft.reports import figures, galleries
from shiftcraft.reports.spreadsheet import rounded, write_csv
from shiftcraft.reports.table4 import table4
from shiftcraft.reports.table5 import table5

GALLERY_CLASSES = 6
CORRELATIONS = {
    "figure4": ("Figure 4. Validation against the targets", ["standard", "augmented"]),
    "figure6": ("Figure 6. Cross-validation over the shifts", ["augmented_no_tcv", "augmented"]),
    "figure12": ("Figure 12. One shifted copy of each image", ["standard", "augmented_once"]),
}


def figure(task: Task) -> None:
    match name := task.params["name"]:
        case "figure1":
            drawn, numbers = figures.selection_shares(table4(all_candidates(task)))
        case "figure5":
            drawn, numbers = figures.rivals(all_candidates(task))
        case "figure7":
            sweeps = all_candidates(task), all_candidates(task, "lambdas")
            drawn, numbers = figures.tuning_shares(table5(*sweeps))
        case "figure8":
            drawn, numbers = figures.cue_conflict(all_candidates(task, "lambdas"))
        case "figure11":
            drawn, numbers = figures.time_and_accuracy(_timed(task))
        case _:
            title, validations = CORRELATIONS[name]
            drawn, numbers = figures.correlations(title, all_candidates(task), validations)
    save_figure(drawn, task.out / name)
    write_csv(rounded(numbers), task.out / f"{name}.csv")


def gallery(task: Task) -> None:
    params, samples = task.params, [_samples(Pack(folder)) for folder in task.inputs("images")]
    edges = params["size"], params["min_component"]
    match name := params["name"]:
        case "figure9":
            drawn = galleries.edge_maps(dict(zip(params["domains"], samples, strict=True)), *edges)
        case "figure10":
            drawn = galleries.random_btes(samples[0], *edges, params["data_seed"])
        case _:
            drawn = galleries.shifts(name, samples[0], params["data_seed"])
    save_figure(drawn, task.out / name)


def _timed(task: Task) -> pd.DataFrame:
    shares = zip(candidates_and_histories(task), task.params["shares"], strict=True)
    tables = [
        table.assign(bte_share=share, seconds=[sum(run.get("seconds", ())) for run in runs])
        for (table, runs), share in shares
    ]
    return pd.concat(tables, ignore_index=True).query("status == 'ok'")


def _samples(pack: Pack) -> list[np.ndarray]:
    return [pack[row] for row in shown_rows(pack)]


def shown_rows(pack: Pack) -> np.ndarray:
    """The first image of each of a few classes."""
    return np.unique(pack.labels, return_index=True)[1][:GALLERY_CLASSES]


def save_figure(drawn: Figure, stem: Path) -> None:
    drawn.savefig(stem.with_suffix(".png"), dpi=150)
    # Without a date, the same figure is the same file.
    drawn.savefig(stem.with_suffix(".pdf"), dpi=200, metadata={"CreationDate": None})
