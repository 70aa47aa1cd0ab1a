"""Training batches. Each is a function of the seed, the epoch and its place, and of no thread."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from shiftcraft.data.images import training_view
from shiftcraft.data.pack import Pack
from shiftcraft.parallel import prefetched
from shiftcraft.training.devices import Device
from shiftcraft.training.run import Run


def steps_per_epoch(run: Run, images: int) -> int:
    """A partial batch is kept, but a single image joins the one before: batch norm needs two."""
    return max(1, math.ceil((images - 1) / run.batch_size))


def batches(
    run: Run, copies: Sequence[Pack], epochs: range, device: Device
) -> Iterator[tuple[Tensor, Tensor]]:
    """Views (view, image, row, column, channel) and labels, prepared ahead across epochs.

    `copies` are the originals and their shifted copies, of which each sample draws one.
    """
    if "shape" in run.views:
        # Imported here, since Numba adds a second to the start of runs that draw no BTE.
        from shiftcraft.shapes.edges import as_picture, bte

    def places() -> Iterator[tuple[int, np.ndarray]]:
        for epoch in epochs:
            order = np.random.default_rng([run.seed, epoch]).permutation(len(copies[0]))
            cuts = run.batch_size * np.arange(1, steps_per_epoch(run, len(order)))
            yield from ((epoch, indices) for indices in np.split(order, cuts))

    def prepare(place: tuple[int, np.ndarray]) -> tuple[Tensor, Tensor]:
        epoch, indices = place
        views = device.host_buffer(len(run.views), len(indices), run.size, run.size, 3)
        labels = device.host_buffer(len(indices), dtype=torch.int64)
        labels.numpy()[:] = copies[0].labels[indices]
        pictures = views.numpy()
        for row, index in enumerate(indices):
            rng = np.random.default_rng([run.seed, epoch, 1 + index])
            image = copies[int(rng.integers(len(copies)))][index]
            pictures[0, row] = training_view(image, run.size, run.flip, rng)
            if "shape" in run.views:
                edges = bte(pictures[0, row], rng, min_component=run.min_component)
                pictures[1, row] = as_picture(edges)
        return views, labels

    for views, labels in prefetched(prepare, places(), device.threads):
        yield device.put(views), device.put(labels)
