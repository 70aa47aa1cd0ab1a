"""The stage that writes report.html."""

from functools import partial
from itertools import chain
from typing import Any

import jinja2
import numpy as np

from shiftcraft.data.images import evaluation_view
from shiftcraft.data.pack import Pack
from shiftcraft.files import read_json
from shiftcraft.jobs.results import read_candidates, read_logits
from shiftcraft.jobs.task import Task
from shiftcraft.progress import duration
from shiftcraft.reports import charts
from shiftcraft.reports.findings import Method, methods
from shiftcraft.selection.choose import METHOD
from shiftcraft.selection.scores import POINT
from shiftcraft.selection.uncertainty import accuracy
from shiftcraft.shapes.edges import as_picture, bte
from shiftcraft.study.store import read_record

SAMPLES = 3
THUMBNAIL_SIDE = 96


def report(task: Task) -> None:
    [table] = read_candidates(task)
    points = read_record(task.input("candidates"))["params"]["points"]
    model = read_json(task.input("model") / "model.json")
    # The model knows of the first seed's final runs only; another seed's may have diverged.
    for rows in (table, table[table["seed"] == model["run"]["seed"]]):
        ranking = methods(rows, points, partial(read_logits, task.store))
        if found := [m for m in ranking if all(m.first[key] == model[key] for key in METHOD)]:
            break
    [winner] = found
    others = [method for method in ranking if method is not winner]
    plain = [method for method in others if method.first["variant"] in ("I", "Deep-All")]
    own = table[(table["backbone"] == model["backbone"]) & (table["status"] == "ok")]
    scatters = ("standard", "augmented") if task.params["targets"] else ()

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("shiftcraft.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html").render(
        **task.params | {"settings": _worded(task.params["settings"])},
        model=model,
        winner=winner,
        ranking=ranking,
        runner_up=others[0] if others else None,
        plain=plain[0] if plain else None,
        groups={group: accuracy(winner.by_group[group]) for group in task.params["shifts"]},
        diverged=len(table[table["status"] != "ok"].groupby(POINT)),
        rates=charts.rates(own),
        losses=charts.losses(_loss_curves(task, ranking, model["backbone"])),
        scatters=[charts.scatter(own, validation) for validation in scatters],
        samples=_samples(task, model),
        **_costs(task, points),
    )
    (task.out / "report.html").write_text(page, encoding="utf-8", errors="xmlcharrefreplace")


def _worded(settings: dict[str, Any]) -> dict[str, str]:
    listed = {name: v if isinstance(v, list) else [v] for name, v in settings.items()}
    return {
        name: ", ".join(str(v) for v in own if v is not None) or "none"
        for name, own in listed.items()
    }


def _loss_curves(task: Task, ranking: list[Method], backbone: str) -> dict[str, list[float]]:
    """Each variant's final run, at its best method's rate."""
    curves: dict[str, list[float]] = {}
    for method in ranking:
        if method.first["backbone"] == backbone:
            history = read_record(task.store.open(method.points[0]["final"][0]))["run"]["history"]
            curves.setdefault(method.first["variant"], [epoch["loss"] for epoch in history])
    return curves


def _samples(task: Task, model: dict[str, Any]) -> list[dict[str, Any]]:
    copies = dict(
        zip(["original", *task.params["shifts"]], map(Pack, task.inputs("images")), strict=True)
    )
    labels, run, samples = copies["original"].labels, model["run"], []
    for index in np.unique(np.linspace(0, len(labels) - 1, SAMPLES).astype(int)):
        pairs = {}
        for name, pack in copies.items():
            view = evaluation_view(pack[index], run["size"])
            edges = as_picture(bte(view, min_component=run.get("min_component", 0)))
            side = min(run["size"], THUMBNAIL_SIDE)
            pairs[name] = [charts.thumbnail(evaluation_view(each, side)) for each in (view, edges)]
        samples.append({"label": model["classes"][labels[index]], "pairs": pairs})
    return samples


def _costs(task: Task, points: list[dict[str, Any]]) -> dict[str, Any]:
    """The time that the study's jobs took, and the libraries that they ran on."""
    ids = {key for p in points for key in chain(p["final"], p["held_out"], *p["targets"].values())}
    predictions = [read_record(task.store.open(key)) for key in sorted(ids)]
    runs = list({record["run"]["id"]: record["run"] for record in predictions}.values())
    copies = {key for record in runs for key in record["inputs"]["images"]}
    copies.update(task.recipe.inputs["images"])
    images = [read_record(found) for key in sorted(copies) if (found := task.store.find(key))]

    seconds = {}
    seconds["packing and shifting the source"] = sum(
        part["seconds"] for record in images for part in (record, *record.get("shards", ()))
    )
    seconds[f"training {len(runs)} runs"] = sum(
        e["seconds"] for run in runs for e in run["history"]
    )
    seconds["scoring them"] = sum(record["seconds"] for record in predictions)
    records = [*images, *predictions, *runs]
    return {
        "times": {name: duration(spent) for name, spent in seconds.items()},
        "versions": sorted({item for record in records for item in record["libraries"].items()}),
        "devices": sorted({f"{run['device']} in {run['precision']}" for run in runs}),
    }
