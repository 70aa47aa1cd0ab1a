"""What users type, each as a whole command. Where a plain script has one core, so has Snakemake."""

import shutil
from pathlib import Path

import numpy as np

from benchmarks.harness import compare, python
from benchmarks.speed import spread
from benchmarks.studies import SLOW_GROUPS, planned, snakemake, write_images
from shiftcraft.study.results import RESULTS, artifact
from shiftcraft.sweep.publish import publish

TABLE, INVENTORY = "results/own/table4.csv", "results/own/datasets.json"
PLAIN_SNAKEFILE = """
rule all:
    input: expand("runs/{run}", run=range(config["runs"]))
rule run:
    output: touch("runs/{run}")
"""


def plain(command, *words):
    root = str(Path(__file__).parents[1])
    program = f"import sys; sys.path.append({root!r}); from benchmarks import scripts"
    return python("-c", f"{program}; scripts.{command}(*sys.argv[1:])", *words)


def copied(images, count, name):
    for file in spread(images, count):
        (folder := Path("data/own", name, file.parent.name)).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    return Path("data/own", name)


def startup(_):
    libraries = python("-c", "import torch, torchvision, timm, skimage.feature")
    compare("start, to the help text", libraries, python("-m", "shiftcraft", "--help"))


def planning(_):
    """Beside a Snakefile with one job for each run, which looks at no image and no setting."""
    for domain in "abcd":
        write_images(domain, 2500)
    base = {"datasets": {"own": {"source": "a", "targets": ["b", "c", "d"]}}}
    Path("plain.smk").write_text(PLAIN_SNAKEFILE)
    Path("runs").mkdir()
    for seeds in (1, 25):
        runs = 8 * 25 * seeds
        config = base | {"seeds": list(range(seeds)), "lrs": list(np.logspace(-5, 0, 25))}
        simple = "-m", "snakemake", "-s", "plain.smk", "--cores", 1, "--config", f"runs={runs}"
        # The first look decodes every image, which `ingestion` times.
        snakemake(config, TABLE, "--dry-run")
        dry = python(*simple, "--dry-run"), snakemake(config, TABLE, "--dry-run")
        compare(f"dry run of {runs:,} runs", *dry)
        for run in range(runs):
            Path(f"runs/{run}").touch()
        _stand_in_for_finished_tables(config)
        snakemake(config, TABLE)
        compare(f"nothing to do, {runs:,} runs", python(*simple), snakemake(config, TABLE))


def _stand_in_for_finished_tables(config):
    """Planning never looks behind a stored artifact, so empty tables time it as real ones would."""
    plan, store = planned(config)
    for result in ("candidates", "table4"):
        (draft := Path("draft")).mkdir()
        for name in RESULTS[result].files:
            (draft / name).touch()
        store.commit(recipe := artifact(result, [plan], store).recipe, draft, {})
        publish(str(store.root), "own", result, recipe.id, {})


def ingestion(_):
    """Check, split and pack. Shifts are timed apart: here the few validation images get two."""
    for count in (500, 5_000):
        folder = write_images(f"n{count}", count)
        config = {"datasets": {"own": {"source": folder.name}}, "variants": ["I"]}
        config |= {"skip_groups": SLOW_GROUPS, "validation_share": 0.01}
        costs = plain("ingest", folder), snakemake(config, INVENTORY, cores=1)
        compare(f"ingestion, {count:,} images", *costs)


def rendering(images):
    """Ours also checks and packs the images, and traces the validation copies."""
    for count in (40, 400):
        folder = copied(images, count, f"n{count}")
        config = {"datasets": {"own": {"source": folder.name}}, "variants": ["Ihat"]}
        costs = plain("render", folder), snakemake(config, INVENTORY, cores=1)
        compare(f"ten shifted copies, {count:,} images", *costs)


def results(images):
    """Selection at other ws, which the plain way must predict for again; the report; `predict`."""
    config = {"datasets": {"own": {"source": copied(images, 140, "few").name}}, "search": "grid"}
    config |= {"variants": ["IS"], "backbones": ["lenet"], "size": 24, "epochs": 1}
    config |= {"validation_share": 0.25, "lrs": [0.01, 0.02, 0.04]}
    for seeds in (1, 10):
        config |= {"seeds": list(range(seeds))}
        snakemake(config, TABLE, "results/own/model")
        other, runs = config | {"ws": [0.2, 0.4, 0.6, 0.8]}, 3 * seeds
        rescored = plain("rescore", "data/own/few", runs, 11 * 35, config["size"])
        compare(f"selection at new ws, {runs} runs", rescored, snakemake(other, TABLE))
        snakemake(other, "results/own/model")
        drawn = plain("draw", "results/own/candidates.csv")
        compare(f"report, {runs} runs", drawn, snakemake(other, "results/own/report.html"))

    config |= {"backbones": ["resnet18_scratch"], "size": 96, "lrs": [0.01], "seeds": [0]}
    snakemake(config | {"ws": [0.75]}, "results/own/model")
    for count in (10, 1000):
        folder = copied(images, count, f"n{count}")
        ours = python("-m", "shiftcraft", "predict", "results/own/model", folder, "--out", "p.csv")
        compare(f"shiftcraft predict, {count:,} images", plain("predict", folder, 96), ours)
