"""Where artifacts live.

    local/<stage>/<key>/                    made here
    shared/<kind>/<bundle>/<stage>/<key>/   tracked by DVC; a bundle never changes
    work/<stage>/<key>/                     the checkpoint and the draft of a job

An artifact is a folder of files and a record of them. It appears whole, by one rename.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any

from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import flush_to_disk, read_json, write_json
from shiftcraft.study.artifacts import STAGES, Recipe, digest, stage_of

FORMAT = 1
RECORD = "artifact.json"
WEIGHTS = "weights.safetensors"
LOGITS = "logits.safetensors"
# Leads the names of a delivered model's second network, if it has one.
SHAPE_NETWORK = "shape_network."


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.local, self.shared, self.work = root / "local", root / "shared", root / "work"
        self.locks = self.work / "locks"
        self._shared_by_stage: dict[str, dict[str, Path]] = {}

    def find(self, artifact_id: str) -> Path | None:
        if os.access(f"{self.local}/{artifact_id}/{RECORD}", os.F_OK):
            return self.local / artifact_id
        return self.find_shared(artifact_id)

    def find_shared(self, artifact_id: str) -> Path | None:
        stage = stage_of(artifact_id)
        if stage not in self._shared_by_stage:
            records = sorted(self.shared.glob(f"{STAGES[stage].kind}/*/{stage}/*/{RECORD}"))
            self._shared_by_stage[stage] = {f"{stage}/{r.parent.name}": r.parent for r in records}
        return self._shared_by_stage[stage].get(artifact_id)

    def local_ids(self) -> Iterator[str]:
        for record in sorted(self.local.glob(f"*/*/{RECORD}")):
            yield record.parent.relative_to(self.local).as_posix()

    def open(self, artifact_id: str) -> Path:
        """The folder of an artifact, once it is seen to be whole."""
        folder = self.find(artifact_id)
        if folder is None:
            raise ShiftcraftError(f"{artifact_id} has left {self.root}; run the same command again")
        for name, size in read_record(folder)["files"].items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                raise _damaged(folder, f"{name} is missing or is not the {size:,} bytes written")
        return folder

    def commit(self, recipe: Recipe, draft: Path, facts: dict[str, Any]) -> None:
        files = sorted(file for file in draft.rglob("*") if file.is_file())
        record = {
            "format": FORMAT,
            "id": recipe.id,
            "label": recipe.label,
            "version": STAGES[stage_of(recipe.id)].version,
            "params": recipe.params,
            "inputs": recipe.inputs,
            **facts,
            "files": {file.relative_to(draft).as_posix(): file.stat().st_size for file in files},
        }
        write_json(draft / RECORD, record)
        for file in [*files, draft / RECORD]:
            flush_to_disk(file)
        self.remove(recipe.id)
        (self.local / recipe.id).parent.mkdir(parents=True, exist_ok=True)
        draft.rename(self.local / recipe.id)

    def pace_file(self, backbone: str) -> Path:
        """How much work the backbone's last run did here, and in what time."""
        return self.work / "pace" / f"{digest(backbone)}.json"

    def remove(self, artifact_id: str) -> None:
        # The record goes first, so that a half-removed artifact counts as missing.
        (self.local / artifact_id / RECORD).unlink(missing_ok=True)
        shutil.rmtree(self.local / artifact_id, ignore_errors=True)


def read_record(folder: Path) -> dict[str, Any]:
    try:
        record = read_json(folder / RECORD)
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise _damaged(folder, f"{RECORD} is cut short") from None
    if record["format"] > FORMAT:
        raise ShiftcraftError(f"{folder} was written by a newer Shiftcraft; upgrade to read it")
    return record


def disk_use(folder: Path) -> int:
    """Bytes under a folder, counting hard links once."""
    sizes = {}
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A running job may remove its drafts meanwhile.
            if S_ISREG((status := file.stat()).st_mode):
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def _damaged(folder: Path, how: str) -> ShiftcraftError:
    return ShiftcraftError(
        f"{folder} is damaged: {how}. Delete that folder; then `dvc pull` restores it if it was "
        "shared, and otherwise the same command makes it again."
    )
