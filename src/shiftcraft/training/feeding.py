"""Preparing steps ahead of the network, and getting them to its device."""

import math
import mmap
from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from shiftcraft.parallel import prefetched, prefetched_by_forks
from shiftcraft.training.devices import Device

MOST_WORKERS = 16
# Each step that waits for the card holds pinned memory.
MOST_QUEUED = 8

type Prepare[Step] = Callable[[Step], tuple[list[np.ndarray], np.ndarray]]
type Arrays = Iterator[tuple[np.ndarray, np.ndarray]]


def by_threads[Step](prepare: Prepare[Step], steps: Iterable[Step], threads: int) -> Arrays:
    def stacked(step: Step) -> tuple[np.ndarray, np.ndarray]:
        pictures, labels = prepare(step)
        return np.stack(pictures), labels

    return prefetched(stacked, steps, threads)


def by_processes[Step](
    prepare: Prepare[Step], steps: Iterable[Step], workers: int, largest: tuple[int, ...]
) -> Arrays:
    """For a card, which takes more pictures than threads can prepare under one GIL.

    They come through shared memory, and last only until the next are asked for.
    """
    workers = min(workers, MOST_WORKERS)
    shape = 2 * workers + 1, *largest
    ring = np.ndarray(shape, np.uint8, mmap.mmap(-1, math.prod(shape)))

    def fill(numbered: tuple[int, Step]) -> tuple[int, int, np.ndarray]:
        slot, (pictures, labels) = numbered[0] % len(ring), prepare(numbered[1])
        np.stack(pictures, out=ring[slot, : len(pictures)])
        return slot, len(pictures), labels

    for slot, rows, labels in prefetched_by_forks(fill, enumerate(steps), workers, len(ring) - 1):
        yield ring[slot, :rows], labels


def on_device(arrays: Arrays, device: Device) -> Iterator[tuple[Tensor, Tensor]]:
    queued: deque[torch.cuda.Event] = deque()
    for pictures, labels in arrays:
        yield device.put(pictures), device.put(labels)
        if device.is_gpu:
            queued.append(torch.cuda.current_stream(device.where).record_event())
        if len(queued) > MOST_QUEUED:
            queued.popleft().synchronize()
