"""Which images each step trains on."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shiftcraft.methods.run import Run


class Sample(NamedTuple):
    """`lap` counts the earlier passes over its source."""

    source: int
    row: int
    lap: int


def steps_per_epoch(run: Run, sizes: Sequence[int]) -> int:
    """A partial batch is kept, but a single image joins the one before: batch norm needs two."""
    return run.epoch_steps or max(1, math.ceil((sum(sizes) - 1) / (run.batch_size * len(sizes))))


def samples(run: Run, sizes: Sequence[int], epochs: range, draw: int = 0) -> Iterator[list[Sample]]:
    """Each step's, with the sources taking turns. Each source is shuffled anew for each lap.

    Another `draw` gives another order, for a view that is not paired.
    """

    @lru_cache(maxsize=2 * len(sizes))
    def shuffled(source: int, lap: int) -> np.ndarray:
        stream = draw * len(sizes) + source
        return np.random.default_rng([run.seed, lap, 0, stream]).permutation(sizes[source])

    def sample(source: int, place: int) -> Sample:
        lap, within = divmod(place, sizes[source])
        return Sample(source, int(shuffled(source, lap)[within]), lap)

    steps = steps_per_epoch(run, sizes)
    is_one_lap = len(sizes) == 1 and not run.epoch_steps
    length = sizes[0] if is_one_lap else steps * run.batch_size
    cuts = run.batch_size * np.arange(1, steps)
    for epoch in epochs:
        for places in np.split(epoch * length + np.arange(length), cuts):
            yield [sample(source, at) for at in places.tolist() for source in range(len(sizes))]
