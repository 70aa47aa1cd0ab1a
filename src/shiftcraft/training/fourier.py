"""Convolutions of small maps by way of their spectra, as four matrix products.

It is the shortcut for bfloat16, whose rounding it only doubles. Winograd's would magnify it.
"""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor

from shiftcraft.training.shortcuts import DIRECT_PACE, output_sides

# Finding a kernel's spectrum takes as long as multiplying it with those of this many images.
KERNEL_COST = 50


def shortcut(maps: Tensor, kernels: Tensor, pad: int) -> Tensor | None:
    (count, _, *sides), (outputs, inputs, side, _) = maps.shape, kernels.shape
    places = math.prod(output_sides(sides, side, pad))
    rank = 1.5 * math.prod(each + pad for each in sides)
    transforms = count * (math.prod(sides) * inputs + places * outputs)
    cost = rank * ((count + KERNEL_COST) * inputs * outputs + transforms)
    direct = count * places * side**2 * inputs * outputs / DIRECT_PACE
    return convolve(maps, kernels, pad) if cost < direct else None


def convolve(maps: Tensor, kernels: Tensor, pad: int) -> Tensor:
    sides, side = maps.shape[2:], kernels.shape[-1]
    of_maps, of_kernels, of_outputs = _bases(sides, side, pad)
    products = _spectra(of_maps, maps) @ _spectra(of_kernels, kernels.to(maps.dtype)).mT
    outputs = (of_outputs.T @ products.flatten(1)).view(
        *output_sides(sides, side, pad), len(maps), len(kernels)
    )
    return outputs.permute(2, 3, 0, 1).contiguous(memory_format=torch.channels_last)


def _spectra(basis: Tensor, maps: Tensor) -> Tensor:
    """From N x C x H x W to rank x N x C."""
    by_place = maps.permute(2, 3, 0, 1).reshape(basis.shape[1], -1)
    return (basis @ by_place).view(-1, *maps.shape[:2])


@cache
@torch.inference_mode(False)  # Training may find in the cache what a prediction left there.
def _bases(sides: torch.Size, side: int, pad: int) -> list[Tensor]:
    """Rank x places, for the maps, the kernels and the outputs.

    Of two conjugate frequencies one is enough, and its complex product is three real ones: those
    of its projections on three axes, a third of a turn apart.
    """
    # Maps wrap around, so one strip of padding serves two edges.
    periods = np.add(sides, pad)
    frequencies = np.indices(tuple(periods)).reshape(2, -1)
    own, conjugate = (
        np.ravel_multi_index(sign * frequencies, tuple(periods), mode="wrap") for sign in (1, -1)
    )
    is_real, is_kept = own == conjugate, own < conjugate
    axes = np.exp(2j * np.pi * np.arange(3) / 3)

    def basis(shape: tuple[int, ...], sign: int, start: int = 0, share: float = 1) -> np.ndarray:
        places = np.indices(shape).reshape(2, -1) + start
        waves = np.exp(sign * 2j * np.pi * (frequencies.T / periods) @ places)
        return np.vstack([waves[is_real], *(share * axis * waves[is_kept] for axis in axes)]).real

    inverse = basis(tuple(output_sides(sides, side, pad)), 1, share=8 / 3) / periods.prod()
    bases = basis(sides, -1), basis((side, side), 1, start=-pad), inverse
    return [torch.tensor(each, dtype=torch.float32) for each in bases]
