"""Results have fixed names; each is a copy of a keyed artifact, and stale when it differs.

Rules run `python -m shiftcraft.sweep.publish ORDER_FILE`.
"""

import filecmp
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from shiftcraft.errors import plain_errors
from shiftcraft.files import read_json, replacing
from shiftcraft.progress import say
from shiftcraft.study.store import Store

# Each result's files, under results/<dataset>/. Its artifact holds them under the same names.
FILES = {
    "datasets": ["datasets.json"],
    "candidates": ["candidates.csv"],
    "table4": ["table4.csv", "metrics.json"],
    "model": ["model/model.safetensors", "model/model.json"],
    "report": ["report.html"],
}
OUTDATED = "outdated"
# Asking for one of these also publishes the others.
COMPANIONS = {"table4": ["candidates"], "report": ["table4", "model"]}


def published_files(result: str, dataset: str) -> list[Path]:
    return [Path("results", dataset, name) for name in FILES[result]]


def outputs(result: str, dataset: str = "{dataset}") -> list[str]:
    """The files and folders that the result's rule declares."""
    return sorted({f"results/{dataset}/{name.partition('/')[0]}" for name in FILES[result]})


def is_current(store: Store, artifact_id: str | None, files: list[Path]) -> bool:
    if not (artifact_id and store.find(artifact_id)):
        return False
    folder = store.open(artifact_id)
    return all(f.is_file() and filecmp.cmp(f, folder / f.name, shallow=False) for f in files)


def publish(store: str, dataset: str, result: str, ids: dict[str, str | None]) -> None:
    """`ids` has the artifact that each result should now be; the others' files must agree too."""
    opened, home = Store(Path(store)), Path("results", dataset)
    folder = opened.open(str(ids[result]))
    for file in published_files(result, dataset):
        with replacing(file) as draft:
            shutil.copyfile(folder / file.name, draft)
    for other in ids.keys() - {result}:
        for file in published_files(other, dataset):
            # Another job may be publishing it, and then takes the old file away itself.
            with suppress(FileNotFoundError):
                if file.exists() and not is_current(opened, ids[other], [file]):
                    aside = home / OUTDATED / file.relative_to(home)
                    aside.parent.mkdir(parents=True, exist_ok=True)
                    file.replace(aside)
                    say(f"{file} was made from other settings or data, and is now {aside}")


if __name__ == "__main__":
    with plain_errors():
        publish(**read_json(Path(sys.argv[1])))
