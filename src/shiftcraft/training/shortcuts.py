"""Sending a network's convolutions a way that takes fewer products, without changing its layers."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

# With fewer, changing the basis takes longer than the products that it saves.
LEAST_CHANNELS = 32
# A direct convolution gets through its products this much faster than a shortcut does.
DIRECT_PACE = 1.5

# From maps, square kernels and the padding to the outputs; None where it would gain nothing.
Shortcut = Callable[[Tensor, Tensor, int], Tensor | None]


class Taking(TorchFunctionMode):
    """Within this context, each convolution that gains by the shortcut takes it."""

    def __init__(self, shortcut: Shortcut) -> None:
        super().__init__()
        self._shortcut = shortcut

    def __torch_function__(
        self, function: Callable, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        # nn.Conv2d passes all seven arguments by position.
        if function is torch.conv2d and len(args) == 7 and _is_plain(*args):
            maps, kernels, bias, _, (pad, _), *_ = args
            if (outputs := self._shortcut(maps, kernels, pad)) is not None:
                return outputs if bias is None else outputs.add_(bias[:, None, None])
        return function(*args, **kwargs or {})


def output_sides(sides: Sequence[int], kernel_side: int, pad: int) -> list[int]:
    return [each + 2 * pad - kernel_side + 1 for each in sides]


def _is_plain(maps: Tensor, kernels: Tensor, _: Any, stride: Any, pad: Any, *more: Any) -> bool:
    side = kernels.shape[-1]
    return (
        (stride, *more) == ((1, 1), (1, 1), 1)
        and pad in [(each, each) for each in range(side)]
        and maps.ndim == 4
        and maps.is_cpu
        and kernels.shape[1:] == (maps.shape[1], side, side)
        and min(kernels.shape[:2]) >= LEAST_CHANNELS
        and min(output_sides(maps.shape[2:], side, pad[0])) > 0
        # Neither of these can follow a shortcut.
        and not (torch._C._are_functorch_transforms_active() or torch.compiler.is_compiling())
    )
