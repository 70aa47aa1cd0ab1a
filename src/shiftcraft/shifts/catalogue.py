"""The 76 shifts of "Crafting Distribution Shifts", and how one is applied to an image."""

import warnings
from collections.abc import Callable
from typing import Any

import cv2
import imgaug.random
import numpy as np
from imgaug import augmenters as iaa

from shiftcraft.data.images import resize, scaled_to_short_side
from shiftcraft.shifts.draws import draws

# The parameters below are in pixels, and were chosen for images of this size.
WORKING_SIDE = 227

Range = tuple[float, float]
Shift = Callable[[], iaa.Augmenter]


def catalogue(rng: np.random.Generator) -> dict[str, list[Shift]]:
    """Each group's shifts, in the paper's order. `rng` tosses the coins between two ranges."""

    def either(first: Range, second: Range) -> Range:
        return (first, second)[rng.integers(2)]

    def offset() -> Range:
        return either((-200, -50), (50, 200))

    def factor() -> Range:
        return either((0.1, 0.3), (1.8, 2.0))

    def stretch() -> Range:
        return either((0.5, 0.75), (1.25, 1.75))

    def turn_hue() -> iaa.Augmenter:
        return iaa.WithChannels(0, iaa.Add((50, 179)))

    strong = (0.8, 1.0)
    laplacian = np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]])
    return {
        "arithmetic": [
            lambda: iaa.Add(offset()),
            lambda: iaa.AddElementwise(offset()),
            lambda: iaa.AdditiveGaussianNoise(scale=(50, 150), per_channel=0.5),
            lambda: iaa.AdditiveLaplaceNoise(scale=(50, 150), per_channel=0.5),
            lambda: iaa.AdditivePoissonNoise(lam=(40, 60), per_channel=0.5),
            lambda: iaa.Multiply((2, 4), per_channel=0.5),
            lambda: iaa.MultiplyElementwise((2, 4), per_channel=0.5),
            lambda: iaa.Cutout(nb_iterations=(5, 10), size=0.2, squared=True, cval=0),
            lambda: iaa.Dropout((0.2, 0.5), per_channel=0.5),
            lambda: iaa.CoarseDropout((0.2, 0.5), size_percent=(0.02, 0.05)),
            lambda: iaa.Dropout2d(0.5),
            lambda: iaa.ImpulseNoise(0.5),
            lambda: iaa.SaltAndPepper(0.5),
            lambda: iaa.CoarseSaltAndPepper(0.5, size_percent=(0.01, 0.03)),
            lambda: iaa.Salt(0.5),
            lambda: iaa.CoarseSalt(0.5, size_percent=(0.01, 0.1)),
            lambda: iaa.Pepper(0.5),
            lambda: iaa.CoarsePepper(0.5, size_percent=(0.01, 0.1)),
            lambda: iaa.Invert(0.5, per_channel=True),
            lambda: iaa.Solarize(0.5, threshold=(32, 128)),
            lambda: iaa.JpegCompression((90, 99)),
        ],
        "artistic": [lambda: iaa.Lambda(_cartoon, name="Cartoon")],
        "blur": [
            lambda: iaa.GaussianBlur((5.0, 7.0)),
            lambda: iaa.AverageBlur((9, 15)),
            lambda: iaa.MedianBlur((9, 15)),
            lambda: iaa.BilateralBlur((3, 10), sigma_color=(10, 250), sigma_space=(10, 250)),
            lambda: iaa.MotionBlur(15),
            lambda: iaa.Lambda(_mean_shift_blur, name="MeanShiftBlur"),
        ],
        "color": [
            lambda: iaa.WithColorspace("HSV", children=turn_hue()),
            lambda: iaa.WithBrightnessChannels(iaa.Add(offset())),
            lambda: iaa.MultiplyAndAddToBrightness(factor(), offset()),
            lambda: iaa.MultiplyBrightness(factor()),
            lambda: iaa.AddToBrightness(offset()),
            lambda: iaa.WithHueAndSaturation(turn_hue()),
            lambda: iaa.MultiplyHueAndSaturation(factor(), per_channel=True),
            lambda: iaa.MultiplyHue(factor()),
            lambda: iaa.MultiplySaturation(factor()),
            iaa.RemoveSaturation,
            lambda: iaa.AddToHueAndSaturation(offset(), per_channel=True),
            lambda: iaa.AddToHue(offset()),
            lambda: iaa.AddToSaturation(offset()),
            lambda: iaa.Grayscale(strong),
            lambda: iaa.ChangeColorTemperature((8000, 10000)),
            lambda: iaa.KMeansColorQuantization(4),
            lambda: iaa.UniformColorQuantization(4),
            lambda: iaa.UniformColorQuantizationToNBits((2, 4)),
        ],
        "contrast": [
            lambda: iaa.GammaContrast(factor(), per_channel=True),
            lambda: iaa.SigmoidContrast(gain=(10, 25), cutoff=(0.4, 0.6), per_channel=True),
            lambda: iaa.LogContrast(factor(), per_channel=True),
            lambda: iaa.LinearContrast(factor(), per_channel=True),
            lambda: iaa.AllChannelsCLAHE(clip_limit=(1, 10), per_channel=True),
            lambda: iaa.CLAHE(tile_grid_size_px=(10, 21)),
        ],
        "convolutional": [
            lambda: iaa.Convolve(laplacian),
            lambda: iaa.Sharpen(strong, lightness=(0.75, 2.0)),
            lambda: iaa.Emboss(strong, strength=(0.5, 1.5)),
            lambda: iaa.EdgeDetect(strong),
            lambda: iaa.DirectedEdgeDetect(strong, direction=(0.0, 1.0)),
        ],
        "edges": [
            lambda: iaa.Sequential([iaa.GaussianBlur(2.0), iaa.Canny(strong)], name="Canny"),
        ],
        "geometric": [
            lambda: iaa.Affine(scale={"x": stretch(), "y": stretch()}, name="Scale"),
            lambda: iaa.Affine(
                translate_percent={"x": (-0.4, 0.4), "y": (-0.4, 0.4)}, name="Translate"
            ),
            lambda: iaa.Affine(rotate=either((-45, -15), (15, 45)), name="Rotate"),
            lambda: iaa.Affine(shear=either((-25, -15), (15, 25)), name="Shear"),
            lambda: iaa.PiecewiseAffine((0.05, 0.1)),
            lambda: iaa.PerspectiveTransform((0.1, 0.2)),
            lambda: iaa.ElasticTransformation(alpha=(2.0, 5.0), sigma=0.25),
            lambda: iaa.WithPolarWarping(iaa.CropAndPad(percent=(-0.1, 0.1))),
            lambda: iaa.Jigsaw(nb_rows=10, nb_cols=10),
        ],
        "segmentation": [
            lambda: iaa.Superpixels(p_replace=(0.5, 1.0), n_segments=(16, 128)),
            lambda: iaa.Voronoi(iaa.RegularGridPointsSampler(n_rows=40, n_cols=20)),
            lambda: iaa.UniformVoronoi((100, 500)),
            lambda: iaa.RegularGridVoronoi(n_rows=10, n_cols=20),
        ],
        "weather": [
            lambda: iaa.FastSnowyLandscape((140, 255), lightness_multiplier=(2.5, 4.0)),
            iaa.Clouds,
            iaa.Fog,
            lambda: iaa.Snowflakes(flake_size=(0.3, 0.8), speed=(0.001, 0.05)),
            iaa.Rain,
        ],
    }


def _cartoon(images: list[np.ndarray], *_: Any) -> list[np.ndarray]:
    """imgaug's Cartoon with a blur of 9, and our quicker filter in the place of OpenCV's."""
    from shiftcraft.shifts.mean_shift import mean_shift  # Numba adds a second to the start.

    [image] = images
    reach, tolerance = (10, 20) if max(image.shape) < 400 else (15, 40)
    flat = mean_shift(cv2.medianBlur(image, 9), reach, tolerance, in_place=False)
    return [iaa.stylize_cartoon(flat, blur_ksize=1, segmentation_size=0, saturation=2.0)]


def _mean_shift_blur(images: list[np.ndarray], rng: Any, *_: Any) -> list[np.ndarray]:
    """Likewise, imgaug's MeanShiftBlur."""
    from shiftcraft.shifts.mean_shift import mean_shift

    reach, tolerance = (each.draw_sample(rng) for each in iaa.MeanShiftBlur().get_parameters())
    return [mean_shift(image, reach, tolerance, in_place=True) for image in images]


def names(group: str) -> list[str]:
    shifts = catalogue(np.random.default_rng(0))[group]
    return [shift().name.removeprefix("Unnamed") for shift in shifts]


def shifted(image: np.ndarray, group: str, seed: int, number: int | None = None) -> np.ndarray:
    """The image under one shift of the group: the numbered one, else one drawn at random.

    Not for use from threads, because imgaug and OpenCV keep their generators in globals.
    """
    rng = draws(image, group, seed)
    imgaug.random.seed(int(rng.integers(2**31)))
    cv2.setRNGSeed(int(rng.integers(2**31)))
    shifts = catalogue(rng)[group]
    shift = shifts[rng.integers(len(shifts)) if number is None else number]()
    working = resize(image, scaled_to_short_side(image.shape, WORKING_SIDE), cv2.INTER_CUBIC)
    # imgaug warns of its own use of scikit-image, and of dividing by zero on a flat image.
    with warnings.catch_warnings(action="ignore"):
        return resize(shift(image=working.copy()), image.shape[:2], cv2.INTER_CUBIC)
