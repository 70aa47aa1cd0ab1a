"""A network's logits for a set of pictures."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from shiftcraft.parallel import prefetched
from shiftcraft.progress import tracked
from shiftcraft.training.devices import Device

# On a CPU, a batch much larger than this falls out of the cache and runs slower.
CPU_BATCH_PIXELS = 16 * 224 * 224
GPU_BATCH_PIXELS = 256 * 224 * 224


@torch.inference_mode()
def logits(
    network: nn.Module,
    picture: Callable[[int], np.ndarray],
    count: int,
    size: int,
    device: Device,
    label: str = "predicting",
) -> np.ndarray:
    """`picture(i)` gives the i-th size x size x 3 uint8 picture, and is called from threads."""
    pixels = GPU_BATCH_PIXELS if device.is_gpu else CPU_BATCH_PIXELS
    batch_size = min(max(1, pixels // size**2), 256)

    def prepare(start: int) -> np.ndarray:
        return np.stack([picture(row) for row in range(count)[start : start + batch_size]])

    starts = range(0, count, batch_size)
    stream = tracked(prefetched(prepare, starts, device.threads), len(starts), f"{label} batches")
    with device.quickest():
        outputs = [network(device.put(batch)).float() for batch in stream]
    return torch.cat(outputs).cpu().numpy()
