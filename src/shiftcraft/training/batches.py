"""Training batches. Each is a function of the seed, the epoch and its place, and of no thread."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from shiftcraft.data.images import training_view
from shiftcraft.data.pack import Pack
from shiftcraft.parallel import prefetched
from shiftcraft.shapes.views import picture
from shiftcraft.training.devices import Device
from shiftcraft.training.run import Run


def steps_per_epoch(run: Run, images: int) -> int:
    """A partial batch is kept, but a single image joins the one before: batch norm needs two."""
    return max(1, math.ceil((images - 1) / run.batch_size))


def batches(
    run: Run, copies: Sequence[Pack], epochs: range, device: Device
) -> Iterator[tuple[Tensor, Tensor]]:
    """Pictures and the images' labels, prepared ahead across epochs.

    The pictures are each image's first view, then any second view of the leading images.
    `copies` are the originals and their shifted copies, of which each sample draws one.
    """

    def places() -> Iterator[tuple[int, np.ndarray]]:
        for epoch in epochs:
            order = np.random.default_rng([run.seed, epoch]).permutation(len(copies[0]))
            cuts = run.batch_size * np.arange(1, steps_per_epoch(run, len(order)))
            yield from ((epoch, indices) for indices in np.split(order, cuts))

    def prepare(place: tuple[int, np.ndarray]) -> tuple[Tensor, Tensor]:
        epoch, indices = place
        paired = round(run.bte_share * len(indices)) if len(run.views) == 2 else 0
        pictures = device.host_buffer(len(indices) + paired, run.size, run.size, 3)
        labels = device.host_buffer(len(indices), dtype=torch.int64)
        labels.numpy()[:] = copies[0].labels[indices]
        first, second = np.split(pictures.numpy(), [len(indices)])
        for row, index in enumerate(indices):
            rng = np.random.default_rng([run.seed, epoch, 1 + index])
            copy = int(rng.integers(len(copies) + run.bte_as_group))
            # The draw past the last copy is the BTE of the original.
            view, pack = (
                (run.views[0], copies[copy]) if copy < len(copies) else ("shape", copies[0])
            )
            crop = training_view(pack[index], run.size, run.flip, rng)
            first[row] = picture(view, crop, rng, run.min_component)
            if row < paired:
                second[row] = picture(run.views[1], crop, rng, run.min_component)
        return pictures, labels

    for pictures, labels in prefetched(prepare, places(), device.threads):
        yield device.put(pictures), device.put(labels)
