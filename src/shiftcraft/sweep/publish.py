"""Results have fixed names; each is a copy of a keyed artifact, and stale when it differs.

Rules run `python -m shiftcraft.sweep.publish ORDER_FILE`.
"""

import filecmp
import shutil
import sys
from pathlib import Path

from shiftcraft.errors import plain_errors
from shiftcraft.files import read_json, replacing
from shiftcraft.study.store import Store

# Each result's files, under results/<dataset>/. Its artifact holds them under the same names.
FILES = {
    "datasets": ["datasets.json"],
    "candidates": ["candidates.csv"],
    "table4": ["table4.csv", "metrics.json"],
    "model": ["model/model.safetensors", "model/model.json"],
    "report": ["report.html"],
}
# Asking for one of these also publishes the others.
COMPANIONS = {"table4": ["candidates"], "report": ["table4", "model"]}


def published_files(result: str, dataset: str) -> list[Path]:
    return [Path("results", dataset, name) for name in FILES[result]]


def outputs(result: str, dataset: str = "{dataset}") -> list[str]:
    """The files and folders that the result's rule declares."""
    return sorted({f"results/{dataset}/{name.partition('/')[0]}" for name in FILES[result]})


def is_current(store: Store, artifact_id: str, files: list[Path]) -> bool:
    folder = store.open(artifact_id)
    return all(f.is_file() and filecmp.cmp(f, folder / f.name, shallow=False) for f in files)


def publish(store: Store, artifact_id: str, files: list[Path]) -> None:
    folder = store.open(artifact_id)
    for file in files:
        with replacing(file) as draft:
            shutil.copyfile(folder / file.name, draft)


if __name__ == "__main__":
    with plain_errors():
        order = read_json(Path(sys.argv[1]))
        publish(Store(Path(order["store"])), order["id"], [Path(file) for file in order["files"]])
