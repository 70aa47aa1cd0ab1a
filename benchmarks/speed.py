"""Shiftcraft beside the plain baseline, as ratios within one run.

    python -m benchmarks.speed IMAGES [bte] [random_bte] [host] [train] [predict]

IMAGES is a folder of class folders. Needs neither Snakemake, imgaug nor pydantic.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks import baseline
from shiftcraft.data.images import evaluation_view, read_image
from shiftcraft.data.layouts import images_under
from shiftcraft.data.pack import Pack, encode_edges, encode_exactly, write_pack
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network, timm_model
from shiftcraft.shapes.edges import bte
from shiftcraft.study.choices import backbone
from shiftcraft.training import loop
from shiftcraft.training.batches import batches
from shiftcraft.training.devices import Device
from shiftcraft.training.predict import logits


class Bench:
    """Each `plain_*` and `our_*` method returns images a second, after a pass to warm up."""

    def __init__(self, options, folder):
        self.device = Device.choose(options.device)
        files = [options.images / name for name in images_under(options.images)]
        count = options.count or (1280 if self.device.is_gpu else 128)
        self.files = [files[i] for i in np.linspace(0, len(files) - 1, count).astype(int)]
        self.labels = [index % 7 for index in range(count)]
        name, self.size = backbone(options.backbone).timm_name, options.size
        self.run = Run(name, 7, ("image", "shape"), 0.001, 0, self.size, epochs=2)
        self.workers = min(8, self.device.threads)
        self.pack = self._pack(
            folder / "images", (encode_exactly(read_image(f, 227), f) for f in self.files)
        )
        self.views = [evaluation_view(image, self.size) for image in self.pack]
        self.edges = self._pack(folder / "edges", (encode_edges(bte(view)) for view in self.views))

    def _pack(self, folder, images):
        folder.mkdir()
        write_pack(folder, images, self.labels)
        return Pack(folder)

    def _rate(self, work, rows=1, repeats=1):
        seconds = []
        for _ in range(1 + repeats):
            start = time.perf_counter()
            work()
            if self.device.is_gpu:
                torch.cuda.synchronize()
            seconds.append(time.perf_counter() - start)
        return rows * len(self.files) / min(seconds[1:])

    def _each(self, function):
        cv2.setNumThreads(1)
        return self._rate(lambda: [function(view).any() for view in self.views], repeats=3)

    def plain_bte(self):
        return self._each(baseline.edges)

    def our_bte(self):
        return self._each(bte)

    def plain_random_bte(self):
        return self._each(baseline.random_edges)

    def our_random_bte(self):
        rng = np.random.default_rng(0)
        return self._each(lambda view: bte(view, rng))

    def plain_host(self):
        torch.set_num_threads(1)
        pairs = baseline.Pairs(self.files, self.labels, self.size, training=True)
        return self._rate(lambda: sum(1 for _ in torch.utils.data.DataLoader(pairs, 64)))

    def our_host(self):
        host = Device.choose("cpu", threads=1)
        host.take_over_process()
        return self._rate(lambda: list(batches(self.run, [self.pack], range(1), host)), repeats=3)

    def plain_train(self):
        network = timm_model(self.run.timm_name, self.size, 7)
        pairs = baseline.Pairs(self.files, self.labels, self.size, training=True)
        return self._rate(
            lambda: baseline.train(network, pairs, 1, self.device.where, self.workers), rows=2
        )

    def our_train(self):
        self.device.take_over_process()
        history = loop.train(self.run, [self.pack], self.device).history
        return 2 * len(self.files) / history[-1]["seconds"]

    def plain_predict(self):
        network = timm_model(self.run.timm_name, self.size, 7)
        pairs = baseline.Pairs(self.files, self.labels, self.size, training=False)
        return self._rate(
            lambda: baseline.predict(network, pairs, self.device.where, self.workers), rows=2
        )

    def our_predict(self):
        self.device.take_over_process()
        network = Network(self.run.timm_name, self.size, 7).to(self.device.where).eval()
        return self._rate(
            lambda: [self._logits(network, p, self.device) for p in (self.pack, self.edges)], rows=2
        )

    def _logits(self, network, pack, device):
        return logits(
            network, lambda i: evaluation_view(pack[i], self.size), len(pack), self.size, device
        )


def measure(options, method):
    with tempfile.TemporaryDirectory() as folder:
        rate = getattr(Bench(options, Path(folder)), method)()
    return rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_a_new_process(options, method):
    """So that neither side gains from the other's tuning of the allocator."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, options, method).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument(
        "parts", nargs="*", default=["bte", "random_bte", "host", "train", "predict"]
    )
    parser.add_argument("--backbone", default="resnet18")
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--count", type=int, help="images; default 128 on a CPU, 1280 on a GPU")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    print(f"{options.backbone} at {options.size} px on {Device.choose(options.device).facts()}")
    print(f"{'per second':<12}{'plain':>9}{'ours':>9}{'ratio':>7}   peak MB, plain and ours")
    for part in options.parts:
        plain, plain_mb = in_a_new_process(options, f"plain_{part}")
        ours, our_mb = in_a_new_process(options, f"our_{part}")
        rates = f"{plain:>9.1f}{ours:>9.1f}{ours / plain:>7.1f}"
        print(f"{part:<12}{rates}   {plain_mb:.0f}, {our_mb:.0f}")


if __name__ == "__main__":
    main()
