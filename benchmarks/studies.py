"""Generated images, and Snakemake run on a study in the current folder."""

import json
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import python
from shiftcraft.data.survey import Survey
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.configuration import Configuration, project_root
from shiftcraft.study.inputs import Inputs
from shiftcraft.study.plan import Plan
from shiftcraft.study.store import Store

SLOW_GROUPS = [group for group in GROUPS if group not in ("contrast", "convolutional")]


def snakemake(config, *words, cores="all"):
    Path("config.json").write_text(json.dumps(config))
    where = ["--snakefile", project_root() / "Snakefile", "--configfile", "config.json"]
    return python("-m", "snakemake", *words, "--cores", cores, *where)


def planned(config, dataset="own"):
    study = Configuration(project_root() / "config", config).study(dataset)
    store = Store(study.settings.store_dir)
    return Plan(study, Inputs(study, Survey(study, store).domain)), store


def write_images(domain, count, size=(320, 240)):
    rng = np.random.default_rng(list(domain.encode()))
    for index in range(count):
        (folder := Path("data/own", domain, f"class{index % 7}")).mkdir(parents=True, exist_ok=True)
        image = cv2.resize(rng.integers(256, size=(24, 32, 3), dtype=np.uint8), size)
        cv2.imwrite(str(folder / f"{index}.jpg"), image)
    return Path("data/own", domain)
