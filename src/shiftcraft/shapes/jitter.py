"""Colour jitter, as torchvision defines it, in OpenCV's 8-bit operations."""

import cv2
import numpy as np


def jitter(
    image: np.ndarray, rng: np.random.Generator, spread: float = 0.8, hue_spread: float = 0.5
) -> np.ndarray:
    """The defaults are those of the paper on gradient voting."""
    amounts = [*rng.uniform(1 - spread, 1 + spread, 3), rng.uniform(-hue_spread, hue_spread)]
    for step in rng.permutation(4):
        image = (brightness, contrast, saturation, hue)[step](image, amounts[step])
    return image


def brightness(image: np.ndarray, factor: float) -> np.ndarray:
    return cv2.convertScaleAbs(image, alpha=factor)


def contrast(image: np.ndarray, factor: float) -> np.ndarray:
    mean = float(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).mean())
    return cv2.addWeighted(image, factor, image, 0, (1 - factor) * mean)


def saturation(image: np.ndarray, factor: float) -> np.ndarray:
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(image, factor, grey, 1 - factor, 0)


def hue(image: np.ndarray, turns: float) -> np.ndarray:
    hsv: np.ndarray = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 0] += np.uint8(round(256 * turns) % 256)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)
