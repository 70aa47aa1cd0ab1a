import csv
from functools import partial

import cv2
import imgaug.random
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imgaug import augmenters as iaa

from shiftcraft.data.images import read_image
from shiftcraft.data.lists import read_list
from shiftcraft.shifts.catalogue import catalogue, shifted
from shiftcraft.shifts.mean_shift import MOST, mean_shift
from shiftcraft.study.choices import GROUPS, folds
from tests.pictures import scene

SHIFTS = catalogue(np.random.default_rng(0))


def test_there_are_76_shifts_in_the_papers_groups_and_folds():
    assert tuple(SHIFTS) == GROUPS
    assert [len(shifts) for shifts in SHIFTS.values()] == [21, 1, 6, 18, 6, 5, 1, 9, 4, 5]
    assert folds(GROUPS, 2) == [
        ("arithmetic", "artistic", "blur", "color", "contrast"),
        ("convolutional", "edges", "geometric", "segmentation", "weather"),
    ]


@pytest.mark.parametrize("group", GROUPS)
def test_a_shift_depends_on_its_seed_and_image_and_on_nothing_done_before(group):
    image, other = scene(0, 40, 52), scene(1, 30, 30)
    for number in range(len(SHIFTS[group])):
        first = shifted(image, group, 0, number)
        shifted(other, group, 5, number)
        assert first.shape == image.shape
        assert first.dtype == np.uint8
        np.testing.assert_array_equal(shifted(image, group, 0, number), first)


@given(
    st.integers(0, 99),
    st.tuples(st.integers(1, 60), st.integers(1, 60)),
    st.one_of(st.floats(1, MOST), st.integers(2, 2 * MOST).map(lambda halves: halves / 2)),
    st.floats(1, MOST),
    st.booleans(),
)
def test_mean_shift_is_opencvs_to_the_bit(seed, sides, reach, tolerance, in_place):
    image = scene(seed, 60, 60)[: sides[0], : sides[1]].copy()
    found = mean_shift(image, reach, tolerance, in_place)
    expected = cv2.pyrMeanShiftFiltering(image, reach, tolerance, dst=image if in_place else None)
    np.testing.assert_array_equal(found, expected)


def test_mean_shift_sums_a_wide_window_of_the_greatest_offsets():
    image = np.full((100, 100, 3), 100, np.uint8)
    image[::9, ::9, 0] = 255
    image[40:46, 40:46] = 140, 100, 100
    expected = cv2.pyrMeanShiftFiltering(image, MOST, MOST)
    np.testing.assert_array_equal(mean_shift(image, MOST, MOST, in_place=False), expected)


@pytest.mark.parametrize("width", [227, 420])
def test_the_two_mean_shifts_are_imgaugs_to_the_bit(width):
    image = scene(3, 40, width)
    cartoon = partial(iaa.Cartoon, 9, segmentation_size=1.0, saturation=2.0, edge_prevalence=1.0)
    for pair in (SHIFTS["artistic"][0], cartoon), (SHIFTS["blur"][5], iaa.MeanShiftBlur):
        results = []
        for shift in pair:
            imgaug.random.seed(width)
            results.append(shift()(image=image.copy()))
        np.testing.assert_array_equal(*results)


def test_the_seed_changes_the_draw():
    image = scene(0, 32, 32)
    assert len({shifted(image, "arithmetic", seed).tobytes() for seed in range(6)}) == 6


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("level", [0, 255])
def test_flat_and_tiny_images_survive_every_shift(group, level):
    image = np.full((1, 2, 3), level, np.uint8)
    for number in range(len(SHIFTS[group])):
        assert shifted(image, group, 0, number).shape == image.shape


@pytest.mark.parametrize("group", GROUPS)
def test_strengths_match_the_authors(group, shared, request):
    pacs = shared / "data/pacs"
    names = [entry.name for entry in read_list(pacs / "splits/photo_crossval_kfold.txt")]
    with (shared / "reference/shift_strength.csv").open() as file:
        reference = [row for row in csv.DictReader(file) if row["group"] == group]
    step = 1 if request.config.getoption("--full") else 8
    images = [read_image(pacs / "kfold" / name, 227) for name in names[::step]]
    assert len(reference) == len(SHIFTS[group])
    for number, row in enumerate(reference):
        changes = [np.abs(shifted(i, group, 0, number) - i.astype(float)).mean() for i in images]
        error = float(row["standard_error"]) * np.sqrt(len(names) / len(images))
        expected = pytest.approx(float(row["mean_abs_change"]), abs=max(1.0, 5 * error))
        assert np.mean(changes) == expected, row["imgaug_class"]
