"""Cutting feature maps into tiles and changing each tile's basis, compiled; and the transpose.

Maps are N x H x W x C. Tiles are rank x rank x N x (tiles down) x (tiles across) x C.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch

_compiled = numba.njit(cache=True, fastmath={"contract"})
_over_images = numba.njit(cache=True, parallel=True)


@_compiled
def _mix(weights: np.ndarray, terms: np.ndarray, stride: int, out: np.ndarray) -> None:
    """A weighted sum of stretches of `terms`, `stride` apart."""
    last = len(weights) - 1
    # Three terms a pass, since storing the sum takes longer than adding to it.
    for i in range(0, last + 1, 3):
        j, k = min(i + 1, last), min(i + 2, last)
        a, b, c = weights[i], weights[j] * (j > i), weights[k] * (k > j)
        first, second, third = terms[i * stride :], terms[j * stride :], terms[k * stride :]
        for at in range(len(out)):
            earlier = out[at] if i else np.float32(0)
            out[at] = earlier + a * first[at] + b * second[at] + c * third[at]


@_compiled
def _add(total: np.ndarray, term: np.ndarray) -> None:
    # `+=` on slices would take several times as long.
    for at in range(len(term)):
        total[at] += term[at]


@_compiled
def _cut_image(
    maps: np.ndarray, basis: np.ndarray, step: int, pad: int, tiles: np.ndarray, image: int
) -> None:
    (rank, side), (down, across, channels) = basis.shape, tiles.shape[3:]
    height, width = (down - 1) * step + side, (across - 1) * step + side
    padded = np.zeros((height, width * channels), np.float32)
    for y in range(maps.shape[1]):
        _add(padded[pad + y, pad * channels :], maps[image, y].reshape(-1))
    line = np.empty_like(padded[0])
    for row, i in np.ndindex(down, rank):
        _mix(basis[i], padded[row * step :].reshape(-1), len(line), line)
        for j, column in np.ndindex(rank, across):
            window = line[column * step * channels :]
            _mix(basis[j], window, channels, tiles[i, j, image, row, column])


@_compiled
def _paste_image(
    tiles: np.ndarray, basis: np.ndarray, step: int, pad: int, maps: np.ndarray, image: int
) -> None:
    (_, height, width, channels), (rank, side) = maps.shape, basis.shape
    down, across = tiles.shape[3:5]
    transposed, flat, plane = basis.T.copy(), tiles.reshape(-1), tiles[0, 0].size
    half = np.empty((side, rank, across * channels), np.float32)
    line = np.empty((across, channels), np.float32)
    maps[image] = 0
    for row in range(down):
        for j, i in np.ndindex(rank, side):
            terms = flat[j * plane + (image * down + row) * line.size :]
            _mix(transposed[i], terms, rank * plane, half[i, j])
        for i, j in np.ndindex(side, side):
            _mix(transposed[j], half[i].reshape(-1), line.size, line.reshape(-1))
            for column in range(across):
                y, x = row * step + i - pad, column * step + j - pad
                if 0 <= y < height and 0 <= x < width:
                    _add(maps[image, y, x], line[column])


@_over_images
def _cut_all(maps: np.ndarray, basis: np.ndarray, step: int, pad: int, tiles: np.ndarray) -> None:
    for image in numba.prange(len(maps)):
        _cut_image(maps, basis, step, pad, tiles, np.int64(image))


@_over_images
def _paste_all(tiles: np.ndarray, basis: np.ndarray, step: int, pad: int, maps: np.ndarray) -> None:
    for image in numba.prange(len(maps)):
        _paste_image(tiles, basis, step, pad, maps, np.int64(image))


def cut(maps: np.ndarray, basis: np.ndarray, step: int, pad: int, tiles: np.ndarray) -> None:
    """Each window of the zero-padded maps, `step` apart, becomes basis @ window @ basis.T."""
    _on_torchs_threads(_cut_all, _cut_image, len(maps), maps, basis, step, pad, tiles)


def paste(tiles: np.ndarray, basis: np.ndarray, step: int, pad: int, maps: np.ndarray) -> None:
    """Each tile becomes basis.T @ tile @ basis, and windows that overlap are summed."""
    _on_torchs_threads(_paste_all, _paste_image, len(maps), tiles, basis, step, pad, maps)


def _on_torchs_threads(for_all: Callable, for_one: Callable, images: int, *arguments: Any) -> None:
    # A data loader's forked worker has one, and Numba would end it for starting a parallel loop.
    if (threads := torch.get_num_threads()) == 1:
        for image in range(images):
            for_one(*arguments, image)
        return
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    # The two share OpenMP, whose count Numba resets when it starts.
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)
    for_all(*arguments)
