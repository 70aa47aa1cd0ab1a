"""`shiftcraft fit`: describe the user's images as a dataset, and run the workflow on it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import replacing, write_json
from shiftcraft.study.configuration import Configuration, project_root, read_yaml
from shiftcraft.study.dataset import RESERVED_NAMES
from shiftcraft.study.results import RESULTS
from shiftcraft.study.settings import FILE_SETTINGS
from shiftcraft.sweep.folder import FIT_WORKDIR, STATE, hold

DATASET = "own"


def fit(
    sources: list[Path],
    targets: list[Path],
    out: Path,
    settings: dict[str, Any],
    cores: int | None,
    leave_one_out: bool = False,
) -> None:
    if settings.get("leave_one_out") or (leave_one_out and len(sources) < 2):
        raise ShiftcraftError("to leave each source out, name several and pass --leave-one-out")
    paths = [path.absolute() for path in (*sources, *targets)]
    _check_paths(paths, out)
    domains = _named(paths)
    names = list(domains)
    dataset = {"source": names[: len(sources)], "targets": names[len(sources) :], "paths": domains}
    config = {"search": "adaptive"} | settings | {"datasets": {DATASET: dataset}}
    root = project_root()
    defaults = read_yaml(root / "config/config.yaml")
    checked = Configuration(root / "config", defaults | config).study(DATASET).settings
    # The workflow runs in another folder than the one that these paths were typed in.
    for key in FILE_SETTINGS:
        config[key] = {name: str(file.absolute()) for name, file in getattr(checked, key).items()}
    if "store_dir" in settings:
        config["store_dir"] = str(checked.store_dir.absolute())

    workdir = out / FIT_WORKDIR
    with hold(workdir):
        write_json(workdir / "config.json", config)
    asked = ["report", *["leave_one_out"] * leave_one_out]
    command = [sys.executable, "-m", "snakemake"]
    command += [f"results/{DATASET}/{RESULTS[name].files[0]}" for name in asked]
    command += ["--snakefile", str(root / "Snakefile"), "--cores", str(cores or os.cpu_count())]
    if subprocess.run(
        [*command, "--configfile", "config.json"], cwd=workdir, check=False
    ).returncode:
        raise ShiftcraftError(
            "the run stopped, for the reason above. Finished work is kept for the next try."
        )
    for name in [file for each in ("model", "candidates", *asked) for file in RESULTS[each].files]:
        with replacing(out / name) as draft:
            shutil.copyfile(workdir / "results" / DATASET / name, draft)


def _check_paths(images: list[Path], out: Path) -> None:
    if absent := [str(path) for path in images if not path.exists()]:
        raise ShiftcraftError(f"there is no {' and no '.join(absent)}; correct the path")
    if len({path.resolve() for path in images}) < len(images):
        raise ShiftcraftError("the same images are named twice; give each source or target once")
    for path in images:
        if out.resolve().is_relative_to(path.resolve()):
            raise ShiftcraftError(f"--out {out} lies inside the images in {path}; choose another")
    is_ours = (out / FIT_WORKDIR / STATE).is_dir()
    if out.exists() and not is_ours and (out.is_file() or any(out.iterdir())):
        raise ShiftcraftError(f"{out} holds something that fit did not write; choose a new --out")


def _named(paths: list[Path]) -> dict[str, str]:
    """Name each domain after its file or folder."""
    domains: dict[str, str] = {}
    for path in paths:
        stem = path.name if path.is_dir() else re.sub(r"(\.tar)?\.\w+$", "", path.name)
        name, number = stem, 1
        while name in domains or name in RESERVED_NAMES:
            number += 1
            name = f"{stem}-{number}"
        domains[name] = str(path)
    return domains
