"""Edge maps, batches, training and prediction, through Python."""

import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks import baseline
from benchmarks.harness import compare, in_a_new_process, least_seconds
from shiftcraft import bte
from shiftcraft.data.images import evaluation_view, read_image
from shiftcraft.data.layouts import images_under
from shiftcraft.data.pack import Pack, encode_edges, encode_exactly, write_pack
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network, timm_model
from shiftcraft.training import loop
from shiftcraft.training.batches import batches
from shiftcraft.training.devices import Device
from shiftcraft.training.predict import logits

CLASSES, BACKBONE = 7, "resnet18"
SIZES = (96, 224)


def spread(images, count):
    """Files from all over the folder."""
    names = list(images_under(images))
    return [images / names[at] for at in np.linspace(0, len(names) - 1, count).astype(int)]


@dataclass
class Bench:
    """Each `plain_*` and `our_*` method returns the seconds of one pass over the images."""

    images: Path
    count: int
    size: int
    where: str = "auto"

    def compare(self, label, part):
        plain, ours = (in_a_new_process(getattr(self, f"{s}_{part}")) for s in ("plain", "our"))
        compare(f"{label}, {self.count:,} at {self.size} px", plain, ours)

    @cached_property
    def device(self):
        return Device.choose(self.where)

    @cached_property
    def files(self):
        return spread(self.images, self.count)

    @cached_property
    def labels(self):
        return [index % CLASSES for index in range(self.count)]

    @cached_property
    def run(self):
        return Run(BACKBONE, CLASSES, ("image", "shape"), 0.001, 0, self.size, epochs=2)

    @cached_property
    def pack(self):
        return self._packed(encode_exactly(read_image(file, 227), file) for file in self.files)

    @cached_property
    def views(self):
        return [evaluation_view(image, self.size) for image in self.pack]

    def _packed(self, images):
        with tempfile.TemporaryDirectory() as folder:
            write_pack(Path(folder), images, self.labels)
            return Pack(Path(folder))

    def _each(self, function):
        cv2.setNumThreads(1)
        return least_seconds(lambda: [function(view).any() for view in self.views], repeats=3)

    def plain_bte(self):
        return self._each(baseline.edges)

    def our_bte(self):
        return self._each(bte)

    def plain_random_bte(self):
        return self._each(baseline.random_edges)

    def our_random_bte(self):
        rng = np.random.default_rng(0)
        return self._each(lambda view: bte(view, rng))

    def _pairs(self, training):
        return baseline.Pairs(self.files, self.labels, self.size, training)

    def plain_host(self):
        torch.set_num_threads(1)
        loader = torch.utils.data.DataLoader(self._pairs(training=True), 64)
        return least_seconds(lambda: sum(1 for _ in loader))

    def our_host(self, epochs=20):
        """As it feeds a card, with the first epoch's decoding spread over the others."""
        host = replace(Device.choose("cpu", threads=1), is_hungry=True)
        host.take_over_process()
        feed = self.run, [self.pack], range(epochs), host
        return least_seconds(lambda: sum(1 for _ in batches(*feed))) / epochs

    def plain_train(self, shapes=True):
        pairs = baseline.Pairs(self.files, self.labels, self.size, True, shapes)
        return self._plain(lambda network, *where: baseline.train(network, pairs, 1, *where))

    def our_train(self):
        self.device.take_over_process()
        return loop.train(self.run, [self.pack], self.device).history[-1]["seconds"]

    def plain_predict(self):
        pairs = self._pairs(training=False)
        return self._plain(lambda network, *where: baseline.predict(network, pairs, *where))

    def _plain(self, work):
        network, workers = timm_model(BACKBONE, self.size, CLASSES), min(8, self.device.threads)
        return least_seconds(lambda: work(network, self.device.where, workers))

    def our_predict(self):
        self.device.take_over_process()
        network = Network(*self.run.architecture).to(self.device.where).eval()
        packs = self.pack, self._packed(encode_edges(bte(view)) for view in self.views)
        return least_seconds(lambda: [self.logits(network, pack, self.device) for pack in packs])

    def logits(self, network, pack, device):
        size = self.size
        return logits(network, lambda at: evaluation_view(pack[at], size), len(pack), size, device)


def btes(images):
    for size in (32, 224, 1024):
        for label, part in (("BTE", "bte"), ("random BTE", "random_bte")):
            Bench(images, 8 if size > 224 else 256, size).compare(label, part)


def host(images):
    for size in SIZES:
        Bench(images, 256, size).compare("preparing pairs on one core", "host")


def training(images):
    for size in SIZES:
        Bench(images, 1280 if torch.cuda.is_available() else 64, size).compare("training", "train")


def prediction(images):
    for size in SIZES:
        count = 1280 if torch.cuda.is_available() else 128
        Bench(images, count, size).compare("prediction", "predict")
