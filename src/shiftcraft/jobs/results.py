"""The stages that score and select, which read logits and rerun no network."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from safetensors.numpy import load_file, save_file

from shiftcraft.files import write_json
from shiftcraft.jobs.task import Task
from shiftcraft.progress import say, tracked
from shiftcraft.reports.rows import LABELS
from shiftcraft.reports.spreadsheet import rounded, write_csv
from shiftcraft.selection import scores
from shiftcraft.selection.choose import edge_note, ranked
from shiftcraft.study.search import SCORES
from shiftcraft.study.store import FORMAT, LOGITS, SHAPE_NETWORK, WEIGHTS, Store, read_record
from shiftcraft.study.tuning import TUNED

SCORED = "candidates.parquet"


def read_logits(store: Store, artifact_ids: list[str]) -> scores.Logits:
    return scores.Logits.joined([load_file(store.open(each) / LOGITS) for each in artifact_ids])


def read_candidates(task: Task, name: str = "candidates") -> list[pd.DataFrame]:
    return [pd.read_parquet(folder / SCORED) for folder in task.inputs(name)]


def all_candidates(task: Task, name: str = "candidates") -> pd.DataFrame:
    return pd.concat(read_candidates(task, name), ignore_index=True)


def candidates_and_histories(task: Task) -> Iterator[tuple[pd.DataFrame, list[pd.DataFrame]]]:
    """Each table of candidates, and for each of its rows the epochs of the final run."""
    for folder, table in zip(task.inputs("candidates"), read_candidates(task), strict=True):
        finals = [p["final"][0] for p in read_record(folder)["params"]["points"] for _ in p["ws"]]
        runs = [read_record(task.store.open(each))["run"] for each in finals]
        yield table, [pd.DataFrame(run["history"]) for run in runs]


def search(task: Task) -> None:
    """Each point's V_A at its best w, rounded so that equal fractions tie."""
    points = task.params["points"]
    owners = [number for number, point in enumerate(points) for _ in point["ws"]]
    best = _scored(task, points)["augmented"].groupby(owners).max().reindex(range(len(points)))
    write_json(task.out / SCORES, best.fillna(0).round(9).tolist())


def tuning(task: Task) -> None:
    plans = groupby(task.params["points"], itemgetter("plan"))
    chosen = [ranked(_scored(task, list(points)), "augmented") for _, points in plans]
    write_json(
        task.out / TUNED, [rows[[*scores.POINT, "w"]].to_numpy().tolist() for rows in chosen]
    )


def candidates(task: Task) -> None:
    table = _scored(task, task.params["points"]).assign(**task.params["labels"])
    table = table[[*LABELS, *table.columns.drop(LABELS)]]
    table.to_parquet(task.out / SCORED)
    write_csv(rounded(table), task.out / "candidates.csv")


def model(task: Task) -> None:
    table = _scored(task, task.params["points"])
    runs = {
        tuple(point[key] for key in scores.POINT): point["runs"] for point in task.params["points"]
    }
    while True:
        best = ranked(table, "augmented").iloc[0]
        folders = [task.on_demand(run) for run in runs[tuple(best[scores.POINT])]]
        trained, *second = records = list(map(read_record, folders))
        if not any(record["diverged"] for record in records):
            break
        say(f"{trained['label']} diverged with all groups; taking the next best")
        table.loc[(table[scores.POINT] == best[scores.POINT]).all(axis=1), "status"] = "diverged"
    weights = {
        prefix + name: tensor
        for prefix, folder in zip(("", SHAPE_NETWORK), folders, strict=False)
        for name, tensor in load_file(folder / WEIGHTS).items()
    }
    save_file(weights, task.out / "model.safetensors")
    description = {
        "format": FORMAT,
        **task.params["labels"],
        "backbone": best["backbone"],
        "variant": best["variant"],
        "w": best["w"],
        "augmented": best["score"],
        "note": edge_note(best.to_frame().T, table["lr"]),
        "classes": task.params["classes"],
        "side": task.params["side"],
        "run": trained["params"],
        "shape_run": second[0]["params"] if second else None,
        "trained": {key: trained[key] for key in ("id", "device", "precision", "libraries")},
    }
    write_json(task.out / "model.json", description)


def _scored(task: Task, points: list[dict[str, Any]]) -> pd.DataFrame:
    stream, read = tracked(points, len(points), "scoring"), partial(read_logits, task.store)
    return scores.candidates(stream, read, task.params.get("data_seed", 0))
