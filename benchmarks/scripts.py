"""The plain script for each command. Each imports only what it needs, as a script would."""

import random
import time
import warnings
from pathlib import Path


def _files(folder):
    return sorted(file for file in Path(folder).rglob("*") if file.is_file())


def ingest(folder):
    """The authors' code needs no such step. This one only shrinks the images, losslessly."""
    from PIL import Image, ImageOps

    for file in _files(folder):
        ImageOps.cover(Image.open(file).convert("RGB"), (227, 227)).save("copy.png")


def render(folder, every=1):
    """With imgaug's own Cartoon and MeanShiftBlur. Returns the seconds that an image took."""
    import numpy as np
    from imgaug import augmenters as iaa
    from PIL import Image, ImageOps

    from shiftcraft.shifts.catalogue import catalogue

    groups = catalogue(np.random.default_rng(0))
    groups["artistic"] = [lambda: iaa.Cartoon(9, 1.0, 2.0, 1.0)]
    groups["blur"][-1] = iaa.MeanShiftBlur
    random.seed(0)
    warnings.simplefilter("ignore")
    files, start = _files(folder)[::every], time.perf_counter()
    for file in files:
        for shifts in groups.values():
            image = Image.open(file).convert("RGB")
            shifted = random.choice(shifts)()(image=np.array(ImageOps.cover(image, (227, 227))))
            Image.fromarray(shifted).resize(image.size).save(f"copy{file.suffix}")
    return (time.perf_counter() - start) / len(files)


def rescore(folder, runs, images, size):
    from benchmarks import baseline
    from shiftcraft.models.networks import Network

    files = random.choices(_files(folder), k=int(images))
    pairs = baseline.Pairs(files, [0] * len(files), int(size), training=False)
    for _ in range(int(runs)):
        baseline.predict(Network(None, int(size), 7).backbone, pairs, "cpu", 0)


def draw(candidates):
    """Two scatter plots and a table, which is a small part of our page."""
    import pandas as pd

    table = pd.read_csv(candidates)
    for score in ("standard", "augmented"):
        table.plot.scatter("lr", score).figure.savefig(f"{score}.png")
    table.to_html("plain.html")


def predict(folder, size):
    import timm

    from benchmarks import baseline

    pairs = baseline.Pairs(files := _files(folder), [0] * len(files), int(size), training=False)
    baseline.predict(timm.create_model("resnet18", num_classes=7), pairs, "cpu", 2)
