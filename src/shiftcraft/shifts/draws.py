"""The random draws of a shift, and a shift of the user's own."""

import hashlib
from collections.abc import Callable

import numpy as np

from shiftcraft.errors import ShiftcraftError


def draws(image: np.ndarray, group: str, seed: int) -> np.random.Generator:
    """Every draw follows from the seed, the group and the pixels alone."""
    entropy = hashlib.sha256(f"{seed} {group} ".encode() + image.tobytes()).digest()
    return np.random.default_rng(int.from_bytes(entropy))


def shifted_by(shift: Callable, image: np.ndarray, group: str, seed: int) -> np.ndarray:
    copy = np.asarray(shift(image.copy(), draws(image, group, seed)))
    if copy.dtype != np.uint8 or copy.shape != image.shape:
        raise ShiftcraftError(
            f"the shift group {group} gave {copy.dtype} of shape {copy.shape}; "
            f"return uint8 in the image's shape, {image.shape}"
        )
    return np.ascontiguousarray(copy)
