"""Time and peak memory of what users type, at a usual and a large size.

python -m benchmarks.interfaces [startup] [planning] [ingestion] [scale]
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from shiftcraft.data.survey import Survey
from shiftcraft.study.artifacts import stage_of
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.configuration import Configuration, project_root
from shiftcraft.study.inputs import Inputs
from shiftcraft.study.plan import Plan
from shiftcraft.study.results import RESULTS, artifact
from shiftcraft.study.store import Store, read_record
from shiftcraft.sweep.publish import publish

TABLE = "results/own/table4.csv"
SLOW_GROUPS = [group for group in GROUPS if group not in ("contrast", "convolutional")]


def timed(label, *command):
    """The memory is that of the largest single process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, "-m", *command], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        assert status == 0, log.read().decode()
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{label:<44}{seconds:7.2f} s{cpu:8.2f} s of CPU{usage.ru_maxrss / 1024:7.0f} MB")


def snakemake(label, config, *words):
    Path("config.json").write_text(json.dumps(config))
    where = ["--snakefile", str(project_root() / "Snakefile"), "--configfile", "config.json"]
    timed(label, "snakemake", *words, "--cores", "8", *where)


def write_images(domain, count, size=(320, 240)):
    rng = np.random.default_rng(list(domain.encode()))
    for index in range(count):
        (folder := Path("data/own", domain, f"class{index % 7}")).mkdir(parents=True, exist_ok=True)
        image = cv2.resize(rng.integers(256, size=(24, 32, 3), dtype=np.uint8), size)
        cv2.imwrite(str(folder / f"{index}.jpg"), image)


def startup():
    timed("shiftcraft --help", "shiftcraft", "--help")
    timed("snakemake --version, for comparison", "snakemake", "--version")


def planning():
    targets = ["b", "c", "d"]
    for domain in ["a", *targets]:
        write_images(domain, 2500)
    base = {"datasets": {"own": {"source": "a", "targets": targets}}}
    snakemake("first look at 10,000 images", base, TABLE, "--dry-run")
    for seeds in (1, 25):
        config = base | {"seeds": list(range(seeds)), "lrs": list(np.logspace(-5, 0, 25))}
        runs = f"{8 * 25 * seeds:,} runs"
        snakemake(f"dry run of {runs}", config, TABLE, "--dry-run")
        stand_in_for_finished_tables(config)
        snakemake(f"first check of {runs}", config, TABLE)
        snakemake(f"nothing to do, {runs}", config, TABLE)


def stand_in_for_finished_tables(config):
    """Planning never looks behind a stored artifact, so empty tables time it as real ones would."""
    study, store = (
        Configuration(project_root() / "config", config).study("own"),
        Store(Path("store")),
    )
    plan = Plan(study, Inputs(study, Survey(study, store).domain))
    for result in ("candidates", "table4"):
        (draft := Path("draft")).mkdir()
        for name in RESULTS[result].files:
            (draft / name).touch()
        store.commit(recipe := artifact(result, [plan], store).recipe, draft, {})
        publish(str(store.root), "own", result, recipe.id, {})


def ingestion():
    """Check, split and pack. Shifts are timed apart: here the few validation images get two."""
    for count in (2_000, 20_000):
        write_images(f"n{count}", count)
        config = {"datasets": {"own": {"source": f"n{count}"}}, "variants": ["I"]}
        config |= {"skip_groups": SLOW_GROUPS, "validation_share": 0.01}
        snakemake(f"ingestion of {count:,} images", config, "results/own/datasets.json")


def scale():
    """From small images to a model, and the memory of each stage's largest job."""
    for count in (10_000, 100_000):
        write_images(f"n{count}", count, (32, 32))
        config = {"datasets": {"own": {"source": f"n{count}"}}, "store_dir": f"store{count}"}
        config |= {"backbones": ["lenet"], "variants": ["Ihat"], "size": 16, "epochs": 1}
        config |= {"lrs": [0.01], "skip_groups": SLOW_GROUPS, "validation_share": 0.01}
        snakemake(f"a model from {count:,} images", config, "results/own/model")
        store, peaks = Store(Path(config["store_dir"])), defaultdict(int)
        for made in store.local_ids():
            record = read_record(store.open(made))
            peaks[stage_of(made)] = max(peaks[stage_of(made)], record["peak_mb"])
            peaks["shard"] = max(
                [peaks["shard"], *(s["peak_mb"] for s in record.get("shards", ()))]
            )
        print("   ", ", ".join(f"{stage} {mb} MB" for stage, mb in peaks.items()))
        snakemake("    nothing to do", config, "results/own/model")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (startup, planning, ingestion, scale)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            parts[name]()
