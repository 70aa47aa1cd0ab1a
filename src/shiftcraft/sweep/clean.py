"""What no current result needs. What DVC tracks is left to `dvc remove` and `dvc gc`."""

import shutil
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from shiftcraft.files import is_locked
from shiftcraft.progress import size
from shiftcraft.study.artifacts import STAGES
from shiftcraft.study.store import Store, disk_use, read_record
from shiftcraft.sweep.folder import hold, last_store
from shiftcraft.sweep.requests import read_requests


def clean(folder: Path, remove: bool) -> Iterator[str]:
    store = last_store(folder)
    with hold(folder) if remove else nullcontext():
        total = 0
        for artifact_id in unneeded(store):
            made, unfinished = store.local / artifact_id, store.work / artifact_id
            label = read_record(made)["label"] if made.exists() else "(unfinished)"
            total += (used := disk_use(made) + disk_use(unfinished))
            yield f"{size(used):>9}  {artifact_id}  {label}"
            if remove:
                store.remove(artifact_id)
                shutil.rmtree(unfinished, ignore_errors=True)
    if remove:
        yield f"Removed {size(total)}."
    else:
        yield f"{size(total)} serve no current result." + " `--remove` deletes them." * bool(total)


def unneeded(store: Store) -> list[str]:
    requests = read_requests(store)
    needed = {key for request in requests for key in [*request["labels"], *request["raw"]]}
    unfinished = (
        f"{stage}/{work.name}" for stage in STAGES for work in store.work.glob(f"{stage}/*")
    )
    found = {*store.local_ids(), *unfinished} - needed
    return sorted(key for key in found if not is_locked(store.locks / key))
