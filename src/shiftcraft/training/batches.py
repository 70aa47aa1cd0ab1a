"""Training batches. Each is a function of the seed, the epoch and its place, and of no thread."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from shiftcraft.data.images import training_view
from shiftcraft.data.pack import Pack
from shiftcraft.methods.run import Run
from shiftcraft.parallel import prefetched
from shiftcraft.shapes.views import picture
from shiftcraft.training.devices import Device
from shiftcraft.training.sampling import Sample, samples


def source_sizes(run: Run, copies: Sequence[Pack]) -> list[int]:
    return list(map(len, copies[: run.sources]))


def batches(
    run: Run, copies: Sequence[Pack], epochs: range, device: Device, sketches: Sequence[Pack] = ()
) -> Iterator[tuple[Tensor, Tensor]]:
    """Pictures and labels, prepared ahead across epochs.

    The pictures are each image's first view, then each further view of the leading images. Views
    that are not paired show other images, and have labels of their own.
    `copies` are each source's originals, then their shifted copies, of which a sample draws one.
    """
    draws = [run.views] if run.paired else [[view] for view in run.views]

    def shown(sample: Sample, views: Sequence[str]) -> Iterator[np.ndarray]:
        rng = np.random.default_rng([run.seed, sample.lap, 1 + sample.row, sample.source])
        own = copies[sample.source :: run.sources]
        if (copy := int(rng.integers(len(own) + run.bte_as_group))) == len(own):
            # The draw past the last copy is the BTE of the original.
            copy, views = 0, ["shape"]
        twin = deepcopy(rng) if "sketch" in views else rng
        crop = training_view(own[copy][sample.row], run.size, run.flip, rng, run.crop)
        for view in views:
            if view == "sketch":
                sketch = sketches[sample.source][sample.row]
                yield training_view(sketch, run.size, run.flip, twin, run.crop)
            else:
                yield picture(view, crop, rng, run.min_component)

    def prepare(step: tuple[list[Sample], ...]) -> tuple[Tensor, Tensor]:
        drawn = [(each, views) for own, views in zip(step, draws, strict=True) for each in own]
        with_all_views = round(run.bte_share * len(drawn))
        rows = len(drawn) + with_all_views * (len(draws[0]) - 1)
        pictures = device.host_buffer(rows, run.size, run.size, 3)
        labels, slots = device.host_buffer(len(drawn), dtype=torch.int64), pictures.numpy()
        labels.numpy()[:] = [copies[each.source].labels[each.row] for each, _ in drawn]
        for row, (sample, views) in enumerate(drawn):
            for number, each in enumerate(
                shown(sample, views if row < with_all_views else views[:1])
            ):
                slots[row + number * len(drawn)] = each
        return pictures, labels

    sizes = source_sizes(run, copies)
    steps = zip(*(samples(run, sizes, epochs, draw) for draw in range(len(draws))), strict=True)
    for pictures, labels in prefetched(prepare, steps, device.threads):
        yield device.put(pictures), device.put(labels)
