"""Convolutions by Winograd's minimal filtering, which takes about a quarter of the products.

It is how a CPU without bfloat16 gets past the limit of its matrix product. The results differ from
a direct convolution's by rounding alone.
"""

import math
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.grad import conv2d_input, conv2d_weight

from shiftcraft.training.shortcuts import DIRECT_PACE, output_sides

# Where the polynomials are evaluated, beside infinity. More points would round too coarsely.
POINTS = (0, 1, -1, 2, -0.5, 0.5, -2, 4)
# Changing a kernel's basis takes as long as multiplying it with this many tiles.
KERNEL_COST = 40
# So many tiles at a time make an efficient matrix product, and stay near the cache.
TILES = 300


def shortcut(maps: Tensor, kernels: Tensor, pad: int) -> Tensor | None:
    side = kernels.shape[-1]
    sides = output_sides(maps.shape[2:], side, pad)
    # By the step, where 0 is the direct way.
    costs = {0: len(maps) * math.prod(sides) * side**2 / DIRECT_PACE}
    for step in range(2, len(POINTS) + 3 - side):
        tiles = len(maps) * math.prod(math.ceil(each / step) for each in sides)
        costs[step] = (tiles + KERNEL_COST) * (step + side - 1) ** 2
    step = min(costs, key=costs.__getitem__)
    return convolve(maps, kernels, pad, step) if step and maps.dtype == torch.float32 else None


def convolve(maps: Tensor, kernels: Tensor, pad: int, step: int) -> Tensor:
    """Each tile gives `step` x `step` outputs."""
    return _Convolution.apply(maps, kernels, pad, step)


@cache
def _bases(side: int, step: int) -> list[np.ndarray]:
    """Toom-Cook's polynomial product, transposed: for the maps, the kernels and the outputs."""
    rank = step + side - 1

    def evaluation(terms: int) -> np.ndarray:
        finite = np.vander(POINTS[: rank - 1], terms, increasing=True)
        return np.vstack([finite, np.eye(terms)[-1]])

    bases = np.linalg.inv(evaluation(rank)).T, evaluation(side), evaluation(step)
    return [np.ascontiguousarray(each, np.float32) for each in bases]


class _Tiling(NamedTuple):
    """Between N x C x H x W and rank² x tiles x C. Each way is the other's transpose."""

    basis: np.ndarray
    step: int
    pad: int
    grid: tuple[int, ...]

    def cut(self, maps: Tensor) -> Tensor:
        rank, (count, channels) = len(self.basis), maps.shape[:2]
        tiles = maps.new_empty(rank, rank, count, *self.grid, channels)
        source = maps.detach().permute(0, 2, 3, 1).contiguous().numpy()
        _loops().cut(source, self.basis, self.step, self.pad, tiles.numpy())
        return tiles.view(rank**2, -1, channels)

    def paste(self, tiles: Tensor, maps: Tensor) -> None:
        rank, (count, channels) = len(self.basis), maps.shape[:2]
        source = tiles.view(rank, rank, count, *self.grid, channels).numpy()
        _loops().paste(source, self.basis, self.step, self.pad, maps.permute(0, 2, 3, 1).numpy())


class _Convolution(torch.autograd.Function):
    """It goes through a few images at a time, and keeps no tiles, which outweigh their maps."""

    @staticmethod
    def forward(context: Any, maps: Tensor, kernels: Tensor, pad: int, step: int) -> Tensor:
        side = kernels.shape[-1]
        sides = output_sides(maps.shape[2:], side, pad)
        grid, bases = tuple(math.ceil(each / step) for each in sides), _bases(side, step)
        of_maps, of_outputs = _Tiling(bases[0], step, pad, grid), _Tiling(bases[2], step, 0, grid)
        of_kernels, few = _Tiling(bases[1], side, 0, (1, 1)), math.ceil(TILES / math.prod(grid))
        filters, outputs = of_kernels.cut(kernels), _new_maps(len(maps), len(kernels), *sides)
        for part, own in zip(maps.split(few), outputs.split(few), strict=True):
            of_outputs.paste(of_maps.cut(part) @ filters.mT, own)
        context.save_for_backward(maps, kernels, filters)
        context.layout = of_maps, of_kernels, of_outputs, few
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        (maps, kernels, filters), [gradient] = context.saved_tensors, gradients
        of_maps, of_kernels, of_outputs, few = context.layout
        # A gradient of this gradient is wanted, and PyTorch cannot follow our loops.
        if torch.is_grad_enabled():
            to_maps = conv2d_input(maps.shape, kernels, gradient, padding=of_maps.pad)
            return to_maps, conv2d_weight(maps, kernels.shape, gradient, 1, of_maps.pad), None, None
        to_maps, to_kernels = _new_maps(*maps.shape), _new_maps(*kernels.shape)
        to_filters, parts = torch.empty_like(filters), (maps, gradient, to_maps)
        for number, (part, given, own) in enumerate(
            zip(*(p.split(few) for p in parts), strict=True)
        ):
            products = of_outputs.cut(given)
            of_maps.paste(products @ filters, own)
            to_filters.baddbmm_(products.mT, of_maps.cut(part), beta=min(number, 1))
        of_kernels.paste(to_filters, to_kernels)
        return to_maps, to_kernels, None, None


def _new_maps(*shape: int) -> Tensor:
    return torch.empty(shape, dtype=torch.float32, memory_format=torch.channels_last)


def _loops() -> ModuleType:
    from shiftcraft.training import tiles  # Numba adds a second to the start.

    return tiles
