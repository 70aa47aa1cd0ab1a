"""Reading any image file as plain RGB, and the geometry that training and evaluation share."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from shiftcraft.errors import ShiftcraftError

MAX_PIXELS = 120_000_000
# Crops are central or nearly square, so the ends of a longer image are never seen.
MAX_ASPECT = 3
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM")

# MAX_PIXELS is the limit that holds, and it lies above the size at which Pillow starts to warn.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnreadableImage(ShiftcraftError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def read_image(path: Path, side: int) -> np.ndarray:
    """An upright H x W x 3 uint8 image, over white, with a short side of at most `side`."""
    too_large = f"has more than {MAX_PIXELS:,} pixels; scale it down"
    try:
        with Image.open(path, formats=FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise UnreadableImage(path, too_large)
            # JPEG can decode at a fraction of its size, which is many times quicker.
            file.draft(None, (2 * side, 2 * side))
            return fitted(as_rgb(file), side)
    except Image.DecompressionBombError:
        raise UnreadableImage(path, too_large) from None
    except Image.UnidentifiedImageError:
        reason = (
            "is not a JPEG, PNG, WebP, BMP or TIFF image" if path.stat().st_size else "is empty"
        )
        raise UnreadableImage(path, reason) from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UnreadableImage(path, f"cannot be read ({error})") from None


def as_rgb(picture: Image.Image) -> np.ndarray:
    picture = ImageOps.exif_transpose(picture)
    if picture.mode == "F":
        raise ValueError("floating-point pixels have no fixed range; save it with 8 or 16 bits")
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit grey instead of scaling it.
        picture = Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return np.asarray(picture.convert("RGB"))


def fitted(image: np.ndarray, side: int) -> np.ndarray:
    """The image as it is stored: not too elongated, and never enlarged."""
    height, width = image.shape[:2]
    image = _centre(image, min(height, MAX_ASPECT * width), min(width, MAX_ASPECT * height))
    if min(height, width) > side:
        image = resize(image, scaled_to_short_side(image.shape, side))
    return np.ascontiguousarray(image)


def scaled_to_short_side(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    scale = side / min(shape[:2])
    return round(shape[0] * scale), round(shape[1] * scale)


def resize(
    image: np.ndarray, shape: tuple[int, ...], enlarging: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """Resize to (height, width). Shrinking averages over areas, so it does not alias."""
    height, width = shape
    shrinks = height < image.shape[0] or width < image.shape[1]
    return cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if shrinks else enlarging
    )


def evaluation_view(image: np.ndarray, size: int) -> np.ndarray:
    """Resize the short side, then crop the centre."""
    return _centre(resize(image, scaled_to_short_side(image.shape, size)), size, size)


def training_view(
    image: np.ndarray,
    size: int,
    flip: bool,
    rng: np.random.Generator,
    crop: bool = True,
    least_area: float = 0.8,
) -> np.ndarray:
    """A random resized crop of ratio 3/4..4/3, or else the centre, mirrored half of the time."""
    if crop:
        view = resize(_random_crop(image, rng, least_area), (size, size))
    else:
        view = evaluation_view(image, size)
    return cv2.flip(view, 1) if flip and rng.random() < 0.5 else view


def _random_crop(image: np.ndarray, rng: np.random.Generator, least_area: float) -> np.ndarray:
    height, width = image.shape[:2]
    for _ in range(10):
        area, ratio = height * width * rng.uniform(least_area, 1), (4 / 3) ** rng.uniform(-1, 1)
        rows, columns = round((area / ratio) ** 0.5), round((area * ratio) ** 0.5)
        if rows <= height and columns <= width:
            top, left = rng.integers(height - rows + 1), rng.integers(width - columns + 1)
            return image[top : top + rows, left : left + columns]
    return _centre(image, min(height, round(width * 4 / 3)), min(width, round(height * 4 / 3)))


def _centre(image: np.ndarray, rows: int, columns: int) -> np.ndarray:
    top, left = (image.shape[0] - rows) // 2, (image.shape[1] - columns) // 2
    return image[top : top + rows, left : left + columns]
