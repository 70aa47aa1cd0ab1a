"""Training batches. Each is a function of the seed, the epoch and its place, and of no worker."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import zip_longest

import numpy as np
from torch import Tensor

from shiftcraft.data.images import training_view
from shiftcraft.data.pack import Decoded, Pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.methods.run import Run
from shiftcraft.shapes.views import picture
from shiftcraft.training.devices import Device
from shiftcraft.training.feeding import by_processes, by_threads, on_device
from shiftcraft.training.sampling import Sample, samples

# Of training images, kept in memory where decoding them would hold up a card. PACS's eleven
# copies of its photographs fit.
DECODED_MB = 3000


def source_sizes(run: Run, copies: Sequence[Pack]) -> list[int]:
    return list(map(len, copies[: run.sources]))


def batches(
    run: Run,
    copies: Sequence[Pack],
    epochs: range,
    device: Device,
    sketches: Sequence[Pack] = (),
    own_pictures: Callable[[np.ndarray, np.random.Generator], list[np.ndarray]] | None = None,
) -> Iterator[tuple[Tensor, Tensor]]:
    """Pictures and labels, prepared ahead across epochs.

    The pictures are each image's first view, then each further view of the leading images. Views
    that are not paired show other images, and have labels of their own.
    `copies` are each source's originals, then their shifted copies, of which a sample draws one.
    `own_pictures` takes the place of the crop and the views.
    """
    draws = [run.views] if run.paired else [[view] for view in run.views]
    are_reread = len(epochs) * run.sources > len(copies)
    decoded = Decoded(copies if device.is_hungry and are_reread else (), DECODED_MB, device.threads)

    def shown(sample: Sample, views: Sequence[str]) -> list[np.ndarray]:
        rng = np.random.default_rng([run.seed, sample.lap, 1 + sample.row, sample.source])
        own = copies[sample.source :: run.sources]
        if (copy := int(rng.integers(len(own) + run.bte_as_group))) == len(own):
            # The draw past the last copy is the BTE of the original.
            copy, views = 0, ["shape"]
        image = decoded.image(own[copy], sample.row)
        if own_pictures:
            return _checked(own_pictures(image.copy(), rng), run)
        twin = deepcopy(rng) if "sketch" in views else rng
        crop = training_view(image, run.size, run.flip, rng, run.crop)
        return [
            training_view(sketches[sample.source][sample.row], run.size, run.flip, twin, run.crop)
            if view == "sketch"
            else picture(view, crop, rng, run.min_component)
            for view in views
        ]

    def prepare(step: tuple[list[Sample], ...]) -> tuple[list[np.ndarray], np.ndarray]:
        drawn = [(each, views) for own, views in zip(step, draws, strict=True) for each in own]
        with_all_views = round(run.bte_share * len(drawn))
        by_image = [
            shown(sample, views if row < with_all_views else views[:1])
            for row, (sample, views) in enumerate(drawn)
        ]
        by_view = [each for view in zip_longest(*by_image) for each in view if each is not None]
        return by_view, np.array([copies[each.source].labels[each.row] for each, _ in drawn])

    sizes = source_sizes(run, copies)
    steps = zip(*(samples(run, sizes, epochs, draw) for draw in range(len(draws))), strict=True)
    # A method's own pictures may be any number, and may change the method, as `allows` does.
    if own_pictures or not device.is_hungry:
        arrays = by_threads(prepare, steps, device.threads)
    else:
        rows = (run.batch_size + 1) * run.sources * len(run.views)
        arrays = by_processes(prepare, steps, device.threads, (rows, run.size, run.size, 3))
    yield from on_device(arrays, device)


def _checked(pictures: list[np.ndarray], run: Run) -> list[np.ndarray]:
    wanted = (run.size, run.size, 3), np.uint8
    if not len(pictures) or any(
        (each.shape, each.dtype) != wanted for each in map(np.asarray, pictures)
    ):
        raise ShiftcraftError(
            f"{run.method}.pictures must return a list of uint8 arrays of shape {wanted[0]}; "
            "super().pictures(image, rng) gives one to start from"
        )
    return pictures
