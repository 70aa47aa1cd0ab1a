"""Binary thin edges: Canny with an automatic threshold, in a deterministic and a random form."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from shiftcraft.shapes import kernels, thresholds


class EdgeStyle(NamedTuple):
    """The defaults are the deterministic form."""

    sigma: int = 1
    threshold: Callable[[np.ndarray, float, float], float] = thresholds.otsu
    noise: float = 0.0
    low: float = 0.5
    high: float = 1.5

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "EdgeStyle":
        sigma = int(rng.integers(3))
        threshold = thresholds.METHODS[rng.integers(len(thresholds.METHODS))]
        noise, spread = rng.normal(0, 10), rng.normal(0, 0.2)
        low, high = sorted((max(0.1, 0.5 - spread), min(2.0, 1.5 + spread)))
        return cls(sigma, threshold, noise, low, high)


def bte(
    image: np.ndarray, rng: np.random.Generator | None = None, *, min_component: int = 0
) -> np.ndarray:
    """The binary thin edges of an H x W x 3 uint8 RGB image, as H x W bool, True on edges.

    With `rng`, the blur and thresholds are drawn at random, as in training. Connected edges of
    fewer than `min_component` pixels are dropped. Safe to call from several threads.
    """
    image = np.ascontiguousarray(image)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise ValueError(
            f"bte takes an H x W x 3 uint8 image, not {image.dtype} of shape {image.shape}. "
            "From Pillow, pass image.convert('RGB')."
        )
    edges = trace(image, EdgeStyle.draw(rng) if rng else EdgeStyle())
    if min_component > 1:
        _, component, stats, _ = cv2.connectedComponentsWithStats(edges.view(np.uint8))
        edges &= (stats[:, cv2.CC_STAT_AREA] >= min_component)[np.asarray(component, int)]
    return edges


def trace(image: np.ndarray, style: EdgeStyle) -> np.ndarray:
    blurred = _blur(kernels.to_grey(image), style.sigma)
    # The threshold sees the frame darkened by zero padding, as the paper's does; Canny does not.
    magnitude = _magnitude(blurred)
    threshold = _threshold(magnitude, style)
    if style.sigma:
        blurred /= _coverage(blurred.shape, style.sigma)
        magnitude = _magnitude(blurred)
    for low, high in ((style.low * threshold, style.high * threshold), (0.1, 0.2)):
        edges = kernels.hysteresis(kernels.ridges(blurred, magnitude, low, high))
        if edges.any():
            break
    return edges


def sobel(image: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
    """The gradient magnitude as a network sees it: dark on white, and black at its strongest."""
    sigma = int(rng.integers(3)) if rng else 1
    grey = kernels.to_grey(np.ascontiguousarray(image))
    magnitude = _magnitude(_blur(grey, sigma) / _coverage(grey.shape, sigma))
    # The floor keeps the rounding errors of a flat image from being stretched into edges.
    strength = cv2.convertScaleAbs(magnitude, alpha=255 / max(float(magnitude.max()), 1e-3))
    return cv2.cvtColor(255 - strength, cv2.COLOR_GRAY2RGB)


def as_picture(edges: np.ndarray) -> np.ndarray:
    """What a network sees of edge maps: black on white, in three channels."""
    white = (~edges).view(np.uint8) * np.uint8(255)
    rows = cv2.cvtColor(white.reshape(-1, white.shape[-1]), cv2.COLOR_GRAY2RGB)
    return rows.reshape(*edges.shape, 3)


def _blur(grey: np.ndarray, sigma: int) -> np.ndarray:
    if not sigma:
        return grey
    taps = cv2.getGaussianKernel(8 * sigma + 1, sigma, cv2.CV_32F)
    return cv2.sepFilter2D(grey, -1, taps, taps, borderType=cv2.BORDER_CONSTANT)


@lru_cache(maxsize=4)
def _coverage(shape: tuple[int, int], sigma: int) -> np.ndarray:
    """How much of the blur's window lies inside the image, at each pixel."""
    return _blur(np.ones(shape, np.float32), sigma)


def _magnitude(grey: np.ndarray) -> np.ndarray:
    return kernels.gradient_magnitude(cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE))


def _threshold(magnitude: np.ndarray, style: EdgeStyle) -> float:
    least, greatest = float(magnitude.min()), float(magnitude.max())
    if least == greatest:
        return least
    threshold = style.threshold(magnitude.reshape(-1), least, greatest)
    noisy = threshold + style.noise
    return noisy if least < noisy < greatest else threshold
