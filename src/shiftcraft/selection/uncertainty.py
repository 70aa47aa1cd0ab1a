"""Confidence intervals, by resampling source images.

The shifted copies of one image rise and fall together, so the image is what is resampled.
"""

from typing import NamedTuple

import numpy as np

RESAMPLES = 2000


class Interval(NamedTuple):
    """A mean in percent, within its 95 % bounds."""

    mean: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def interval(by_image: np.ndarray) -> Interval:
    """For a paired comparison, pass the difference of two methods' scores on each image."""
    rng = np.random.default_rng(0)
    means = [rng.choice(by_image, len(by_image)).mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    # Rounded, so that equal fractions that were summed in different orders print alike.
    return Interval(*(round(100 * float(share), 9) for share in (by_image.mean(), low, high)))


def accuracy(by_image: np.ndarray) -> Interval:
    """Resampling sees no doubt where all images are right, or all wrong; the binomial does."""
    mean, low, high = interval(by_image)
    surest = 100 * 0.025 ** (1 / len(by_image))
    return Interval(mean, min(low, surest), max(high, 100 - surest))
