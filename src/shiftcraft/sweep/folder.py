"""The folder that a workflow runs in: its lock, and which store it uses."""

from pathlib import Path
from typing import IO

from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import lock, read_json, write_json
from shiftcraft.study.store import Store

STATE = Path(".snakemake/shiftcraft")
LOCK = STATE / "lock"
# `shiftcraft fit` runs the workflow in this part of its --out folder.
FIT_WORKDIR = "workflow"


def workdir(folder: Path) -> Path:
    return folder / FIT_WORKDIR if (folder / FIT_WORKDIR / STATE).is_dir() else folder


def hold(folder: Path) -> IO[bytes]:
    """Unlike Snakemake's own lock, this one ends with the process, so none is ever stale."""
    if held := lock(folder / LOCK, wait=False):
        return held
    raise ShiftcraftError(
        "another Shiftcraft run is at work in this folder; wait for it or stop it "
        "(`shiftcraft status` shows how far it is)"
    )


def remember_store(store: Store) -> None:
    write_json(STATE / "store.json", str(store.root))


def last_store(folder: Path) -> Store:
    if not (folder / STATE / "store.json").exists():
        raise ShiftcraftError(
            f"no workflow has run in {folder.resolve()}; name the folder where you ran "
            "snakemake, or the --out of `shiftcraft fit`"
        )
    return Store(folder / read_json(folder / STATE / "store.json"))
