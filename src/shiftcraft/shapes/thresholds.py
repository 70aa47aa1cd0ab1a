"""Automatic thresholds of a gradient magnitude, equal to scikit-image's and many times quicker.

Each takes flat float32 values, with their least and greatest, which must differ.
"""

import numpy as np

from shiftcraft.shapes.kernels import compiled

BINS = 256


@compiled
def _histogram(values: np.ndarray, least: float, greatest: float) -> tuple[np.ndarray, np.ndarray]:
    """The share of the values in each bin, and the bins' centres."""
    origin, scale = np.float32(least), np.float32(BINS / (greatest - least))
    bins = np.empty(values.size, np.uint8)
    for i in range(values.size):
        bins[i] = np.int32(min((values[i] - origin) * scale, np.float32(BINS - 1)))
    # Four tallies, because a run of equal values stalls a single counter.
    tallies = np.zeros((4, BINS), np.int32)
    for i in range(bins.size):
        tallies[i & 3, bins[i]] += 1
    return tallies.sum(axis=0) / values.size, least + (np.arange(BINS) + 0.5) / scale


@compiled
def _split_sums(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cut between two bins, the sums below and above it."""
    return np.cumsum(terms)[:-1], np.cumsum(terms[::-1])[::-1][1:]


@compiled
def otsu(values: np.ndarray, least: float, greatest: float) -> float:
    shares, centres = _histogram(values, least, greatest)
    below, above = _split_sums(shares)
    mass_below, mass_above = _split_sums(shares * centres)
    return centres[np.argmax(below * above * (mass_below / below - mass_above / above) ** 2)]


@compiled
def yen(values: np.ndarray, least: float, greatest: float) -> float:
    shares, centres = _histogram(values, least, greatest)
    below, above = _split_sums(shares)
    squares_below, squares_above = _split_sums(shares**2)
    return centres[np.argmax((below * above) ** 2 / (squares_below * squares_above))]


@compiled
def isodata(values: np.ndarray, least: float, greatest: float) -> float:
    shares, centres = _histogram(values, least, greatest)
    below, above = _split_sums(shares)
    mass_below, mass_above = _split_sums(shares * centres)
    midpoints = (mass_below / below + mass_above / above) / 2
    return centres[np.argmax(midpoints < centres[1:])]


@compiled
def mean(values: np.ndarray, least: float, greatest: float) -> float:
    return values.mean()


@compiled
def li(values: np.ndarray, least: float, greatest: float) -> float:
    # Iterating over fine bins that keep their exact sums saves a pass over the image per step.
    fine = 16 * BINS
    scale = (fine - 1) / (greatest - least)
    tally, totals = np.zeros(fine), np.zeros(fine)
    for value in values:
        slot = np.uint32((value - least) * scale)
        tally[slot] += 1
        totals[slot] += value - least
    counts, sums = np.cumsum(tally), np.cumsum(totals)
    threshold = sums[-1] / counts[-1]
    for _ in range(100):
        cut = min(int(threshold * scale), fine - 2)
        background = sums[cut] / counts[cut]
        foreground = (sums[-1] - sums[cut]) / (counts[-1] - counts[cut])
        if background == 0:
            break
        threshold = (foreground - background) / np.log(foreground / background)
    return least + threshold


METHODS = (otsu, yen, isodata, li, mean)
