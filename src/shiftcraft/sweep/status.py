"""How far each study is."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from shiftcraft.files import is_locked
from shiftcraft.jobs.results import read_logits
from shiftcraft.jobs.task import FAILED
from shiftcraft.progress import size
from shiftcraft.selection.scores import candidates
from shiftcraft.study.artifacts import stage_of
from shiftcraft.study.store import Store, disk_use, read_record
from shiftcraft.sweep.estimates import Pace, training_time
from shiftcraft.sweep.folder import last_store
from shiftcraft.sweep.requests import read_requests

STATES = ("done", "running", "diverged", "failed", "interrupted", "pending")


def status(folder: Path) -> Iterator[str]:
    store = last_store(folder)
    requests = read_requests(store)
    # A table and a model of one study share their runs, and are shown as one.
    for study in dict.fromkeys(request["study"] for request in requests):
        yield from _study(folder, store, [each for each in requests if each["study"] == study])
    yield f"The store, {store.root}, takes {size(disk_use(store.root))}."


def _study(folder: Path, store: Store, requests: list[dict[str, Any]]) -> Iterator[str]:
    labels, runs, scored, logs, joined = (
        {key: value for request in requests for key, value in request[name].items()}
        for name in ("labels", "runs", "scored", "logs", "joined")
    )
    states = {key: _state(store, key) for key in [*runs, *logs]}
    states |= {piece: "done" for piece in joined.keys() & logs if store.find(joined[piece])}
    # A run whose weights were dropped, or not pulled, still has its logits.
    for logits, run in scored.items():
        if states[run] == "pending" and (found := store.find(logits)):
            states[run] = "diverged" if read_record(found)["run"]["diverged"] else "done"

    yield requests[0]["title"]
    for name, keys in (("runs", runs), ("other steps", logs.keys() - runs.keys())):
        if counts := Counter(states[key] for key in keys):
            yield f"  {name}: " + ", ".join(f"{counts[s]} {s}" for s in STATES if counts[s])
    for key, state in states.items():
        if state not in ("done", "pending"):
            log = f" ({folder / logs[key]})" if key in logs and state != "diverged" else ""
            yield f"  {state}: {stage_of(key)} {labels[key]}{log}"
    yield from _best_so_far(store, max((request["points"] for request in requests), key=len))
    if left := [run for key, run in runs.items() if states[key] not in ("done", "diverged")]:
        yield f"  left: {training_time(left, store, Pace(*requests[0]['pace']))}"


def _state(store: Store, artifact_id: str) -> str:
    if found := store.find(artifact_id):
        return "diverged" if read_record(found).get("diverged") else "done"
    if is_locked(store.locks / artifact_id):
        return "running"
    if (store.work / artifact_id / FAILED).exists():
        return "failed"
    return "interrupted" if (store.work / artifact_id).exists() else "pending"


def _best_so_far(store: Store, points: list[dict[str, Any]]) -> Iterator[str]:
    """By V_A alone: watching a sweep must not show target accuracies."""
    ready = [
        {key: value for key, value in point.items() if key not in ("final", "targets")}
        for point in points
        if all(map(store.find, point["held_out"]))
    ]
    if ready and (table := candidates(ready, partial(read_logits, store)))["augmented"].count():
        best = table.sort_values("augmented", ascending=False, kind="stable").iloc[0]
        yield (
            f"  best so far: {best['backbone']} {best['variant']}, w {best['w']:g}, "
            f"rate {best['lr']:g}, seed {best['seed']}, with V_A {best['augmented']:.2f}"
        )
