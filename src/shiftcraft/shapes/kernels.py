"""Canny's per-pixel steps, compiled. `cv2.Canny` is no substitute: it does not interpolate."""

import numba
import numpy as np

# No fast-math, so that every processor draws the same edges.
compiled = numba.njit(nogil=True, cache=True, error_model="numpy")

WEAK, STRONG = np.uint8(1), np.uint8(2)


@compiled
def to_grey(image: np.ndarray) -> np.ndarray:
    red, green, blue = np.float32(0.2989 / 255), np.float32(0.5870 / 255), np.float32(0.1140 / 255)
    channels = image.reshape(-1)
    grey = np.empty(channels.size // 3, np.float32)
    for i in range(grey.size):
        grey[i] = red * channels[3 * i] + green * channels[3 * i + 1] + blue * channels[3 * i + 2]
    return grey.reshape(image.shape[:2])


@compiled
def _sobel(above: np.ndarray, row: np.ndarray, below: np.ndarray, x: int) -> tuple[float, float]:
    """The downward and rightward gradient at `row[x + 1]`."""
    two = np.float32(2)
    down = two * (below[x + 1] - above[x + 1]) + (
        (below[x] - above[x]) + (below[x + 2] - above[x + 2])
    )
    right = two * (row[x + 2] - row[x]) + ((above[x + 2] - above[x]) + (below[x + 2] - below[x]))
    return down, right


@compiled
def gradient_magnitude(padded: np.ndarray) -> np.ndarray:
    """The Sobel magnitude of an image that comes with a border of one pixel."""
    magnitude = np.empty((padded.shape[0] - 2, padded.shape[1] - 2), np.float32)
    for y in range(magnitude.shape[0]):
        above, row, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(magnitude.shape[1]):
            down, right = _sobel(above, row, below, x)
            magnitude[y, x] = np.sqrt(down * down + right * right)
    return magnitude


@compiled
def ridges(image: np.ndarray, magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    """Mark as WEAK or STRONG the pixels whose magnitude peaks along their gradient."""
    height, width = image.shape
    marks = np.zeros((height, width), np.uint8)
    weak, strong = np.float32(low), np.float32(high)
    for y in range(1, height - 1):
        above, row, below = image[y - 1], image[y], image[y + 1]
        north, middle, south = magnitude[y - 1], magnitude[y], magnitude[y + 1]
        # Every neighbour is loaded and then chosen among, which lets the loop vectorise.
        for x in range(width - 2):
            down, right = _sobel(above, row, below, x)
            nw, n, ne = north[x], north[x + 1], north[x + 2]
            w, centre, e = middle[x], middle[x + 1], middle[x + 2]
            sw, s, se = south[x], south[x + 1], south[x + 2]
            steep = abs(down) > abs(right)
            falling = (down > 0) == (right > 0)
            slant = min(abs(down), abs(right)) / max(abs(down), abs(right))
            straight = np.float32(1) - slant
            ahead = (s if steep else e if falling else w) * straight
            ahead += (se if falling else sw) * slant
            behind = (n if steep else w if falling else e) * straight
            behind += (nw if falling else ne) * slant
            peak = (centre >= weak) & (centre > 0) & (ahead <= centre) & (behind <= centre)
            marks[y, x + 1] = np.uint8(peak) + np.uint8(peak & (centre >= strong))
    return marks


@compiled
def hysteresis(marks: np.ndarray) -> np.ndarray:
    """Keep the marks that are 8-connected to a STRONG one. The outermost pixels hold none."""
    width = marks.shape[1]
    flat = marks.reshape(-1)
    edges = flat == STRONG
    stack = np.empty(flat.size + 1, np.int32)
    top = 0
    for pixel in range(flat.size):
        stack[top] = pixel
        top += edges[pixel]
    while top:
        top -= 1
        pixel = stack[top]
        for step in (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1):
            neighbour = np.uint32(pixel + step)
            joins = (flat[neighbour] == WEAK) & ~edges[neighbour]
            edges[neighbour] |= joins
            stack[top] = neighbour
            top += joins
    return edges.reshape(marks.shape)
