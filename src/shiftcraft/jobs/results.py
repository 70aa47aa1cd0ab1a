"""The stages after training, which read logits and rerun no network."""

import shutil
from functools import partial

import pandas as pd
from safetensors.numpy import load_file

from shiftcraft.files import write_json
from shiftcraft.jobs.task import Task
from shiftcraft.progress import say, tracked
from shiftcraft.reports import table4 as method_selection
from shiftcraft.reports.spreadsheet import write_csv
from shiftcraft.selection import scores
from shiftcraft.selection.choose import edge_note, ranked
from shiftcraft.study.store import FORMAT, LOGITS, WEIGHTS, Store, read_record

# Rounded only where people read them; selection sees the exact scores.
DECIMALS = 4
SETTINGS = ("w", "lr", "lambda")


def read_logits(store: Store, artifact_id: str) -> scores.Logits:
    return scores.Logits(load_file(store.open(artifact_id) / LOGITS))


def candidates(task: Task) -> None:
    table = _scored(task).assign(**task.params["labels"])
    table = table[[*method_selection.LABELS, *table.columns.drop(method_selection.LABELS)]]
    table.to_parquet(task.out / "candidates.parquet")
    write_csv(_rounded(table), task.out / "candidates.csv")


def table4(task: Task) -> None:
    table = method_selection.table4(
        pd.read_parquet(task.input("candidates") / "candidates.parquet")
    )
    table = _rounded(table)
    write_csv(table, task.out / "table4.csv")
    metrics = {}
    for backbone, rows in table.groupby("backbone", sort=False):
        figures = rows.set_index("validation")[["score", "accuracy"]]
        metrics[str(backbone)] = {name: figures[name].dropna().to_dict() for name in figures}
    write_json(task.out / "metrics.json", {"budget": table["budget"].iloc[0], **metrics})


def model(task: Task) -> None:
    table = _scored(task)
    runs = {
        tuple(point[key] for key in scores.POINT): point["run"] for point in task.params["points"]
    }
    while True:
        best = ranked(table, "augmented").iloc[0]
        folder = task.on_demand(runs[tuple(best[scores.POINT])])
        if not (trained := read_record(folder))["diverged"]:
            break
        say(f"{trained['label']} diverged with all groups; taking the next best")
        table.loc[(table[scores.POINT] == best[scores.POINT]).all(axis=1), "status"] = "diverged"
    shutil.copyfile(folder / WEIGHTS, task.out / "model.safetensors")
    description = {
        "format": FORMAT,
        **task.params["labels"],
        "backbone": best["backbone"],
        "variant": best["variant"],
        "w": best["w"],
        "augmented": best["score"],
        "note": edge_note(best.to_frame().T, table),
        "classes": task.params["classes"],
        "side": task.params["side"],
        "run": trained["params"],
        "trained": {key: trained[key] for key in ("id", "device", "precision", "libraries")},
    }
    write_json(task.out / "model.json", description)


def _scored(task: Task) -> pd.DataFrame:
    points = task.params["points"]
    return scores.candidates(
        tracked(points, len(points), "scoring"), partial(read_logits, task.store)
    )


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.round({name: DECIMALS for name in table if name not in SETTINGS})
