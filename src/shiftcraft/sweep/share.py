"""Handing finished artifacts to DVC.

DVC tracks a folder as one list of files, so a folder that grows loses the runs that were not
pulled when it is next committed, and conflicts when two people add to it. Instead, each call
links what is new into a bundle that never changes and has a pointer file of its own.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from shiftcraft.data.survey import SURVEYS
from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.artifacts import STAGES, digest, stage_of
from shiftcraft.study.store import Store, read_record
from shiftcraft.sweep.folder import last_store

KINDS = tuple(dict.fromkeys(stage.kind for stage in STAGES.values() if stage.kind))


def share(folder: Path, kinds: list[str]) -> Iterator[str]:
    store = last_store(folder)
    for kind in kinds:
        new = [
            each
            for each in store.local_ids()
            if STAGES[stage_of(each)].kind == kind and not store.find_shared(each)
        ]
        if new:
            yield f"{kind}: {len(new):,} new artifacts in {_bundle(store, kind, new)}"
    if (store.local / SURVEYS).exists():
        shutil.copytree(store.local / SURVEYS, store.shared / SURVEYS, dirs_exist_ok=True)
    # Also those of an earlier call that was stopped before this point.
    bundles = [bundle for kind in KINDS for bundle in store.shared.glob(f"{kind}/*/")]
    if untracked := [str(b.absolute()) for b in bundles if not b.with_suffix(".dvc").exists()]:
        command = [sys.executable, "-m", "dvc", "add", "--quiet", "--no-relink", *untracked]
        if subprocess.run(command, cwd=folder, check=False).returncode:
            raise ShiftcraftError(
                f"DVC could not track {store.shared}; the store must lie inside a DVC repository"
            )
        yield f"To send them: git add {store.shared} && git commit && dvc push && git push"
    else:
        yield "Nothing new to share."


def _bundle(store: Store, kind: str, artifact_ids: list[str]) -> Path:
    draft = store.work / "bundle"
    shutil.rmtree(draft, ignore_errors=True)
    for each in artifact_ids:
        shutil.copytree(store.open(each), draft / each, copy_function=os.link)
    bundle = store.shared / kind / digest([read_record(draft / each) for each in artifact_ids])
    bundle.parent.mkdir(parents=True, exist_ok=True)
    return draft.rename(bundle)
