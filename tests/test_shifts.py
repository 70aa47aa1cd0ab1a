import csv

import numpy as np
import pytest

from shiftcraft.data.images import read_image
from shiftcraft.data.lists import read_list
from shiftcraft.shifts.catalogue import catalogue, shifted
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
