"""Results have fixed names; each is a copy of a keyed artifact, and stale when it differs.

Rules run `python -m shiftcraft.sweep.publish ORDER_FILE`.
"""

import filecmp
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from shiftcraft.errors import plain_errors
from shiftcraft.files import read_json, replacing, signature
from shiftcraft.progress import say
from shiftcraft.study.results import RESULTS
from shiftcraft.study.store import Store

OUTDATED = "outdated"
# Asking for one of these also publishes the others.
COMPANIONS = {"table4": ["candidates"], "report": ["table4", "model"]}


def published_files(result: str, dataset: str) -> list[Path]:
    return [Path("results", dataset, name) for name in RESULTS[result].files]


def outputs(result: str, dataset: str = "{dataset}") -> list[str]:
    """The files and folders that the result's rule declares."""
    return sorted({f"results/{dataset}/{name.partition('/')[0]}" for name in RESULTS[result].files})


def is_current(store: Store, artifact_id: str | None, files: list[Path]) -> bool:
    if not (artifact_id and store.find(artifact_id)):
        return False
    folder = store.open(artifact_id)
    return all(f.is_file() and filecmp.cmp(f, folder / f.name, shallow=False) for f in files)


def stale_files(
    store: Store, dataset: str, results: list[str], due: Callable[[str], str | None]
) -> dict[str, str]:
    """The signature of each file that is not from the artifact that is `due` for its result."""
    return {
        str(file): found
        for result in results
        for file in published_files(result, dataset)
        if (found := signature(file)) and not is_current(store, due(result), [file])
    }


def publish(store: str, dataset: str, result: str, artifact_id: str, stale: dict[str, str]) -> None:
    folder, home = Store(Path(store)).open(artifact_id), Path("results", dataset)
    for file in published_files(result, dataset):
        with replacing(file) as draft:
            shutil.copyfile(folder / file.name, draft)
    for name, planned in stale.items():
        # Another job may have published it anew since, or be about to.
        with suppress(FileNotFoundError):
            if signature(name) == planned:
                aside = home / OUTDATED / Path(name).relative_to(home)
                aside.parent.mkdir(parents=True, exist_ok=True)
                Path(name).replace(aside)
                say(f"{name} was made from other settings or data, and is now {aside}")


if __name__ == "__main__":
    with plain_errors():
        publish(**read_json(Path(sys.argv[1])))
