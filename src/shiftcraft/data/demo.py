"""The demo's digits: drawn in fonts to train on; handwritten, and over photographs, to test."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn import datasets

from shiftcraft.data.images import resize

SIDE = 32
PRINTED_PER_CLASS = 32
TEXTURED_PER_CLASS = 50
FONTS = (
    cv2.FONT_HERSHEY_SIMPLEX,
    cv2.FONT_HERSHEY_PLAIN,
    cv2.FONT_HERSHEY_COMPLEX,
    cv2.FONT_HERSHEY_SCRIPT_SIMPLEX,
)


def write_demo(folder: Path) -> None:
    rng = np.random.default_rng(0)
    photographs = datasets.load_sample_images().images
    handwritten = datasets.load_digits()
    for digit in range(10):
        domains = {
            "printed": [_printed(digit, rng) for _ in range(PRINTED_PER_CLASS)],
            "textured": [
                _over(photographs[rng.integers(len(photographs))], _printed(digit, rng), rng)
                for _ in range(TEXTURED_PER_CLASS)
            ],
            "handwritten": [
                _framed((cells * 255 / 16).astype(np.uint8))
                for cells in handwritten.images[handwritten.target == digit]
            ],
        }
        for domain, images in domains.items():
            (folder / domain / str(digit)).mkdir(parents=True)
            for number, image in enumerate(images):
                Image.fromarray(image).save(folder / domain / str(digit) / f"{number}.png")


def _printed(digit: int, rng: np.random.Generator) -> np.ndarray:
    """White on black, in a random font, weight and slant."""
    canvas: np.ndarray = np.zeros((192, 192), np.uint8)
    font, weight = FONTS[rng.integers(len(FONTS))], int(rng.integers(8, 20))
    scale = cv2.getFontScaleFromHeight(font, 96)
    cv2.putText(canvas, str(digit), (48, 144), font, scale, (255,), weight, cv2.LINE_AA)
    canvas = cv2.warpAffine(
        canvas, cv2.getRotationMatrix2D((96, 96), rng.uniform(-12, 12), 1), canvas.shape
    )
    left, top, width, height = cv2.boundingRect(canvas)
    side = max(width, height)
    square = cv2.getRectSubPix(canvas, (side, side), (left + width / 2, top + height / 2))
    return _framed(square)


def _framed(digit: np.ndarray) -> np.ndarray:
    return np.pad(resize(digit, (SIDE - 6, SIDE - 6), cv2.INTER_CUBIC), 3)


def _over(photograph: np.ndarray, digit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    top, left = (rng.integers(extent - SIDE) for extent in photograph.shape[:2])
    patch = photograph[top : top + SIDE, left : left + SIDE]
    return cv2.absdiff(patch, np.dstack([digit] * 3))
