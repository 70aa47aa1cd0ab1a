"""Convolutions by Winograd's minimal filtering, which takes about a quarter of the products.

It is how a CPU without bfloat16 gets past the limit of its matrix product. The results differ from
a direct convolution's by rounding alone.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

# Where the polynomials are evaluated, beside infinity. More points would round too coarsely.
POINTS = (0, 1, -1, 2, -0.5, 0.5, -2, 4)
# With fewer, changing the basis takes longer than the products that it saves.
LEAST_CHANNELS = 32
# Changing a kernel's basis takes as long as multiplying it with this many tiles.
KERNEL_COST = 40


class Winograd(TorchFunctionMode):
    """Within this context, each convolution that gains by it goes this way."""

    def __torch_function__(
        self, function: Callable, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        # nn.Conv2d passes all seven arguments by position.
        if function is torch.conv2d and len(args) == 7 and (step := _best_step(*args)):
            return convolve(args[0], args[1], args[2], args[4][0], step)
        return function(*args, **kwargs or {})


def convolve(maps: Tensor, kernels: Tensor, bias: Tensor | None, pad: int, step: int) -> Tensor:
    """Each tile gives `step` x `step` outputs."""
    side = kernels.shape[-1]
    height, width = (each + 2 * pad - side + 1 for each in maps.shape[2:])
    grid = math.ceil(height / step), math.ceil(width / step)
    of_maps, of_kernels, of_outputs = _bases(side, step)
    tiles = _Cut.apply(maps, _Tiling(of_maps, step, pad, grid, maps.shape[2:]))
    filters = _Cut.apply(kernels, _Tiling(of_kernels, side, 0, (1, 1), (side, side)))
    products = _Products.apply(tiles, filters)
    outputs = _Paste.apply(products, _Tiling(of_outputs, step, 0, grid, (height, width)))
    return outputs if bias is None else outputs.add_(bias[:, None, None])


def _best_step(maps: Tensor, kernels: Tensor, _: Any, stride: Any, pad: Any, *more: Any) -> int:
    """The step that costs least, or 0 where the direct way does, or is the only one."""
    side = kernels.shape[-1]
    is_plain = (stride, *more) == ((1, 1), (1, 1), 1) and pad in [(p, p) for p in range(side)]
    if not (is_plain and maps.ndim == 4 and maps.dtype == torch.float32 and maps.is_cpu):
        return 0
    if kernels.shape[1:] != (maps.shape[1], side, side) or min(kernels.shape[:2]) < LEAST_CHANNELS:
        return 0
    sides = [each + 2 * pad[0] - side + 1 for each in maps.shape[2:]]
    costs = {0: len(maps) * math.prod(sides) * side**2 / 1.5}
    for step in range(2, len(POINTS) + 3 - side if min(sides) > 0 else 0):
        tiles = len(maps) * math.prod(math.ceil(each / step) for each in sides)
        costs[step] = (tiles + KERNEL_COST) * (step + side - 1) ** 2
    return min(costs, key=costs.__getitem__)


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
    basis: np.ndarray
    step: int
    pad: int
    grid: tuple[int, ...]
    sides: tuple[int, ...]

    def run(self, kernel: str, source: Tensor, target: Tensor) -> None:
        from shiftcraft.training import tiles  # Numba adds a second to the start.

        tiles.share_torchs_threads()
        arrays = source.detach().contiguous().numpy(), target.numpy()
        getattr(tiles, kernel)(arrays[0], self.basis, self.step, self.pad, arrays[1])


class _Cut(torch.autograd.Function):
    """N x C x H x W to rank² x tiles x C. Each of these two maps is the other's transpose."""

    @staticmethod
    def forward(context: Any, maps: Tensor, tiling: _Tiling) -> Tensor:
        context.tiling, rank, (count, channels) = tiling, len(tiling.basis), maps.shape[:2]
        tiles = maps.new_empty(rank**2, count * math.prod(tiling.grid), channels)
        target = tiles.view(rank, rank, count, *tiling.grid, channels)
        tiling.run("cut", maps.permute(0, 2, 3, 1), target)
        return tiles

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return _Paste.apply(*gradients, context.tiling), None


class _Paste(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tiles: Tensor, tiling: _Tiling) -> Tensor:
        context.tiling, rank, channels = tiling, len(tiling.basis), tiles.shape[-1]
        source = tiles.reshape(rank, rank, -1, *tiling.grid, channels)
        shape = source.shape[2], channels, *tiling.sides
        maps = torch.empty(shape, memory_format=torch.channels_last)
        tiling.run("paste", source, maps.permute(0, 2, 3, 1))
        return maps

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return _Cut.apply(*gradients, context.tiling), None


class _Products(torch.autograd.Function):
    """Autograd's own gradient of the filters would come transposed, and have to be copied."""

    @staticmethod
    def forward(context: Any, tiles: Tensor, filters: Tensor) -> Tensor:
        context.save_for_backward(tiles, filters)
        return tiles @ filters.mT

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        (tiles, filters), [gradient] = context.saved_tensors, gradients
        return gradient @ filters, gradient.mT @ tiles
