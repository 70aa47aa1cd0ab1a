"""Mean-shift filtering, to the bit as `cv2.pyrMeanShiftFiltering`, in loops that vectorise."""

from typing import Any, NamedTuple

import cv2
import numba
import numpy as np
from numpy import add, int16, multiply, subtract, uint16
from numpy.lib.stride_tricks import sliding_window_view

_compiled = numba.njit(cache=True, error_model="numpy")
_inlined = numba.njit(inline="always")

ROUNDS = 5
# The greatest reach, in pixels, and the greatest tolerance, in grey levels.
MOST = 40
# A vector holds this many numbers of 16 bits, and RUN offsets of at most MOST add up within those.
LANES, RUN = 16, 768


class _Window(NamedTuple):
    """For each of its places, row by row: the offset from its centre, and a bound on distance.

    Outside the image the bound is 0, so each `kind` of column has its own.
    """

    radius: int
    down: np.ndarray
    across: np.ndarray
    rows: np.ndarray
    bounds: np.ndarray
    kind: np.ndarray


def mean_shift(image: np.ndarray, reach: float, tolerance: float, in_place: bool) -> np.ndarray:
    """Filter at half size, then again at full size where that leaves a border between colours.

    With `in_place`, the second pass reads what it is writing, as OpenCV's does when its source is
    also its destination.
    """
    assert max(reach, tolerance) <= MOST
    limit, small = round(tolerance**2), cv2.pyrDown(image)
    small = _filtered(small, np.ones(small.shape[:2], np.uint8), reach / 2, limit, False)
    enlarged = cv2.pyrUp(small, dstsize=image.shape[1::-1])
    borders = cv2.dilate(_borders(small, max(limit, 16), image.shape), np.ones((3, 3), np.uint8))
    sharp = _filtered(enlarged if in_place else image, borders, reach, limit, in_place)
    return cv2.copyTo(sharp, borders, enlarged)


def _filtered(
    image: np.ndarray, wanted: np.ndarray, reach: float, limit: int, in_place: bool
) -> np.ndarray:
    # A reach of 7.5 is 7 or 8 by turns, since each end of a window is rounded to even.
    rows, columns = (_reaches(np.arange(n, dtype=np.float32), reach) for n in image.shape[:2])
    side = 2 * (radius := int(max(rows.max(), columns.max()))) + 1
    # A strip holds the columns around one, so that any window is one stretch of memory.
    planes = np.pad(image.transpose(2, 0, 1).astype(int16), ((0, 0), (0, 0), (radius, radius)))
    strips = sliding_window_view(planes, side, axis=2).transpose(2, 0, 1, 3).copy()
    down, across = np.divmod(np.arange(side**2 + -(side**2) % LANES), side)
    down, across = (down - radius).astype(int16), (across - radius).astype(int16)
    kinds, kind = np.unique(columns, axis=0, return_inverse=True)
    inside = (across >= -kinds[:, :1]) & (across <= kinds[:, 1:]) & (down <= radius)
    window = _Window(radius, down, across, rows, uint16(limit + 1) * inside, kind)
    _climb(result := image.copy(), wanted, strips.reshape(len(columns), 3, -1), window, in_place)
    return result


def _reaches(centres: np.ndarray, reach: float) -> np.ndarray:
    """How far the window extends before and after each centre, within the image."""
    ends = np.rint(centres[:, None] + np.float32(max(reach, 1)) * np.array([-1, 1], np.float32))
    return np.abs(ends.clip(0, centres[-1]) - centres[:, None]).astype(np.int64)


@_compiled
def _borders(small: np.ndarray, limit: int, shape: tuple[int, ...]) -> np.ndarray:
    marks = np.zeros(shape[:2], np.uint8)
    for y, x in np.ndindex(max(0, small.shape[0] - 2), max(0, small.shape[1] - 2)):
        for i, j in np.ndindex(3, 3):
            distance = 0
            for c in range(3):
                distance += (np.int64(small[y + 1, x + 1, c]) - small[y + i, x + j, c]) ** 2
            marks[2 * y + 3, 2 * x + 1] |= distance >= limit
    return marks


@_compiled
def _climb(
    image: np.ndarray, wanted: np.ndarray, strips: np.ndarray, window: _Window, in_place: bool
) -> None:
    """Move each wanted pixel, a few times, to the mean of the like-coloured ones around it."""
    radius = window.radius
    for row, column in np.ndindex(wanted.shape):
        if not wanted[row, column]:
            continue
        y, x, pixel = row, column, image[row, column]
        r, g, b = np.int64(pixel[0]), np.int64(pixel[1]), np.int64(pixel[2])
        for _ in range(ROUNDS):
            n, dy, dx, dr, dg, db = _offsets(strips, window, y, x, int16(r), int16(g), int16(b))
            if not n:
                break
            y1, x1 = _mean(y, dy, n), _mean(x, dx, n)
            r1, g1, b1 = _mean(r, dr, n), _mean(g, dg, n), _mean(b, db, n)
            moved = abs(y1 - y) + abs(x1 - x)
            change = (r1 - r) ** 2 + (g1 - g) ** 2 + (b1 - b) ** 2
            y, x, r, g, b = y1, x1, r1, g1, b1
            if not moved or moved + change <= 1:
                break
        pixel[0], pixel[1], pixel[2] = r, g, b
        if in_place:
            for x in range(max(0, column - radius), min(len(strips), column + radius + 1)):
                at = row * (2 * radius + 1) + column - x + radius
                strips[x, 0, at], strips[x, 1, at], strips[x, 2, at] = r, g, b


@_inlined
def _mean(centre: Any, offsets: int, count: int) -> Any:
    # OpenCV multiplies by the inverse, which rounds some halves the other way.
    return np.int64(np.rint((centre * count + offsets) * (1 / count)))


@_inlined
def _offsets(strips: np.ndarray, window: _Window, y: int, x: int, r: Any, g: Any, b: Any) -> Any:
    """How many like-coloured pixels there are, and the sums of their offsets in place and colour.

    NumPy's functions keep to 16 bits, where Numba's operators would widen to 64.
    """
    radius, down, across, rows, bounds, kind = window
    side, own = 2 * radius + 1, kind[x]
    totals: Any = (0, 0, 0, 0, 0, 0)
    origin = (y - radius) * side
    # Running on to a whole number of vectors is quicker than stopping.
    end = origin + len(down) if rows[y, 1] == radius else (y + rows[y, 1] + 1) * side
    end = min(end, strips.shape[2])
    for start in range((y - rows[y, 0]) * side, end, RUN):
        n = sy = sx = sr = sg = sb = int16(0)
        for step in range(min(RUN, end - start)):
            at, place = np.uint64(start + step), np.uint64(start - origin + step)
            dr = subtract(strips[x, 0, at], r)
            dg = subtract(strips[x, 1, at], g)
            db = subtract(strips[x, 2, at], b)
            distance = _plus_square(_plus_square(uint16(multiply(dr, dr)), dg), db)
            near = int16(distance < bounds[own, place])
            n, sy = add(n, near), add(sy, multiply(near, down[place]))
            sx, sr = add(sx, multiply(near, across[place])), add(sr, multiply(near, dr))
            sg, sb = add(sg, multiply(near, dg)), add(sb, multiply(near, db))
        t = totals
        totals = t[0] + n, t[1] + sy, t[2] + sx, t[3] + sr, t[4] + sg, t[5] + sb
    return totals


@_inlined
def _plus_square(total: Any, difference: Any) -> Any:
    """It stops at the greatest number of 16 bits."""
    return add(total, np.minimum(uint16(multiply(difference, difference)), np.invert(total)))
