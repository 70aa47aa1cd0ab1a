from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from skimage import filters

import shiftcraft
from benchmarks import baseline
from shiftcraft.data.pack import decode, encode_edges
from shiftcraft.shapes import thresholds
from shiftcraft.shapes.edges import EdgeStyle, as_picture, sobel, trace
from tests.pictures import scene

seeds = st.integers(0, 2**32 - 1)


def iou(first, second):
    return (first & second).sum() / (first | second).sum() if (first | second).any() else 1.0


@given(seeds, st.integers(1, 90), st.integers(1, 90))
def test_deterministic_edges_agree_with_scikit_image(seed, height, width):
    image = scene(seed, height, width)
    edges = shiftcraft.bte(image)
    assert edges.dtype == bool
    assert edges.shape == (height, width)
    assert iou(edges, baseline.edges(image)) >= 0.99


@given(seeds)
def test_random_edges_agree_with_scikit_image_given_the_same_draws(seed):
    image, style = scene(seed, 100, 120), EdgeStyle.draw(np.random.default_rng(seed))
    expected = baseline.edges(image, style.sigma, style.threshold.__name__, *style[2:])
    assert iou(trace(image, style), expected) >= 0.99


@pytest.mark.parametrize("method", thresholds.METHODS, ids=lambda method: method.__name__)
@given(seed=seeds)
def test_thresholds_equal_scikit_images(method, seed):
    values = np.random.default_rng(seed).gamma(1.5, 0.3, 20_000).astype(np.float32)
    expected = getattr(filters, f"threshold_{method.__name__}")(values.astype(float))
    found = method(values, float(values.min()), float(values.max()))
    assert found == pytest.approx(expected, rel=0.01 if method is thresholds.li else 1e-4)


@pytest.mark.parametrize("level", [0, 1, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (2, 7), (3, 3), (40, 25)])
def test_a_flat_image_has_no_edges(level, shape):
    image = np.full((*shape, 3), level, np.uint8)
    assert not baseline.edges(image).any()
    assert not shiftcraft.bte(image).any()
    rng = np.random.default_rng(0)
    assert not any(shiftcraft.bte(image, rng).any() for _ in range(30))


def test_a_faint_edge_is_found_by_the_fallback_thresholds():
    image = np.full((40, 40, 3), 250, np.uint8)
    image[:, 20], image[:, 21:] = 235, 215
    assert shiftcraft.bte(image)[1:-1, 20].all()
    np.testing.assert_array_equal(shiftcraft.bte(image), baseline.edges(image))


def test_each_image_draws_its_own_style():
    rng = np.random.default_rng(0)
    styles = [EdgeStyle.draw(rng) for _ in range(300)]
    assert {style.sigma for style in styles} == {0, 1, 2}
    assert {style.threshold for style in styles} == set(thresholds.METHODS)
    assert all(0.1 <= style.low <= style.high <= 2 for style in styles)


def test_threads_give_the_same_edges():
    def edges(seed):
        return shiftcraft.bte(scene(seed, 64, 64), np.random.default_rng(seed))

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(edges, range(40))), list(map(edges, range(40))))


def test_small_components_can_be_dropped():
    image = scene(3, 80, 80)
    image[5:9, 5:9] = 255 - image[5:9, 5:9] // 128 * 255
    components, _ = ndimage.label(shiftcraft.bte(image), np.ones((3, 3)))
    large = (np.bincount(components.ravel())[components] >= 70) & (components > 0)
    assert 0 < large.sum() < (components > 0).sum()
    np.testing.assert_array_equal(shiftcraft.bte(image, min_component=70), large)


def test_stored_and_fresh_edges_look_the_same_to_a_network():
    edges = shiftcraft.bte(scene(0, 33, 47))
    picture = as_picture(edges)
    assert (picture[edges] == 0).all()
    assert (picture[~edges] == 255).all()
    np.testing.assert_array_equal(decode(encode_edges(edges)), picture)


@pytest.mark.parametrize("image", [np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3))])
def test_other_arrays_are_refused(image):
    with pytest.raises(ValueError, match="H x W x 3 uint8"):
        shiftcraft.bte(image)


def test_edges_match_the_authors_maps(shared):
    maps = sorted((shared / "reference/bte").glob("*/*/*.png"))
    assert len(maps) == 40
    for path in maps:
        [file] = (shared / "data/pacs/kfold").glob("/".join(path.with_suffix(".*").parts[-3:]))
        edges = shiftcraft.bte(np.asarray(Image.open(file).convert("RGB")))
        assert iou(edges, np.asarray(Image.open(path).convert("L")) > 0) >= 0.99, path


def test_a_sobel_map_is_the_inverted_gradient_magnitude_scaled_to_its_maximum():
    image = scene(0, 40, 52)
    grey = image @ [0.2989, 0.5870, 0.1140]
    blurred = ndimage.gaussian_filter(grey, 1, mode="constant")
    blurred /= ndimage.gaussian_filter(np.ones_like(grey), 1, mode="constant")
    magnitude = np.hypot(ndimage.sobel(blurred, 0), ndimage.sobel(blurred, 1))
    expected = 255 - 255 * magnitude / magnitude.max()
    np.testing.assert_allclose(sobel(image), np.dstack([expected] * 3), atol=0.51)
    assert len({sobel(image, np.random.default_rng(seed)).tobytes() for seed in range(20)}) == 3
    assert (sobel(np.full((9, 9, 3), 200, np.uint8)) == 255).all()
