"""Colour jitter, as torchvision defines it, in OpenCV's 8-bit operations."""

import cv2
import numpy as np

# The paper's: factors within 1 ± 0.8, and any turn of the hue.
SPREAD, HUE_SPREAD = 0.8, 0.5


def jitter(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    amounts = [*rng.uniform(1 - SPREAD, 1 + SPREAD, 3), rng.uniform(-HUE_SPREAD, HUE_SPREAD)]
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
