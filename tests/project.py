"""A folder with a toy study, built through Snakemake or, much quicker, in this process."""

import contextlib
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd

from shiftcraft.files import read_json
from shiftcraft.jobs import __main__ as jobs
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.configuration import Configuration
from shiftcraft.study.store import Store, read_record
from shiftcraft.sweep.planner import AwaitsJob, Planner
from shiftcraft.sweep.publish import COMPANIONS, publish
from shiftcraft.sweep.schedule import JOBS, Mode
from tests.pictures import write_domain

ROOT = Path(__file__).parents[1]
SMALL = {
    "backbones": ["lenet"],
    "variants": ["I", "IhatS"],
    "size": 16,
    "epochs": 2,
    "batch_size": 4,
    "lrs": [0.02],
    "validation_share": 0.34,
    "skip_groups": [group for group in GROUPS if group not in ("contrast", "convolutional")],
    "device": "cpu",
    "threads": 1,
}
TOY = SMALL | {"datasets": {"toy": {"source": "home", "targets": ["away"]}}}
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "DVC_NO_ANALYTICS": "1",
}


def run(*command, cwd, check=True, env=ENVIRONMENT):
    """The command's output and errors, as one text."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=900,
    )
    assert (done.returncode == 0) == check, done.stdout
    return done.stdout


class Project:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data/toy"
        self.results = folder / "results/toy"
        folder.mkdir(parents=True, exist_ok=True)

    def with_images(self):
        write_domain(self.data / "home", seed=0)
        write_domain(self.data / "away", seed=1, count=3)
        return self

    @property
    def store(self):
        return Store(self.folder / "store")

    def records(self, stage):
        ids = [each for each in self.store.local_ids() if each.startswith(f"{stage}/")]
        return [read_record(self.store.open(each)) for each in ids]

    def table(self, name):
        return pd.read_csv(self.results / f"{name}.csv")

    def command(self, *words, **config):
        file = self.folder / "settings.json"
        file.write_text(json.dumps(TOY | config))
        return ["snakemake", *words, "-s", ROOT / "Snakefile", "--cores", "8", "--configfile", file]

    def snakemake(self, *words, check=True, **config):
        return run(*self.command(*words, **config), cwd=self.folder, check=check)

    @contextlib.contextmanager
    def planner(self, **config):
        with contextlib.chdir(self.folder):
            planner = Planner(
                Configuration(ROOT / "config", TOY | config), Mode(True, False, True, 1)
            )
            with planner.schedule.lock:
                yield planner

    def build(self, result="table4", dataset="toy", **config):
        """Do what Snakemake would, and count the artifacts made at each stage."""
        before = set(self.store.local_ids())
        with self.planner(**config) as planner:
            build(planner, dataset, result)
        return Counter(each.partition("/")[0] for each in set(self.store.local_ids()) - before)


def build(planner, dataset, result):
    try:
        needs = planner.needs(dataset, result)
    except AwaitsJob as first:
        _make(f"{JOBS}/{first.rule}/{first.job}.done")
        return build(planner, dataset, result)
    for companion in COMPANIONS.get(result, ()):
        build(planner, dataset, companion)
    if needs is not None:
        for receipt in needs:
            if receipt.startswith(JOBS):
                _make(receipt)
        publish(**read_json(Path(JOBS, "publish", f"{dataset}.{result}.json")))


def _make(receipt):
    if not Path(receipt).exists():
        job = read_json(Path(receipt).with_suffix(".json"))
        for earlier in job["after"]:
            _make(earlier)
        jobs.run(job, job["threads"])
        Path(receipt).touch()
