"""Dividing the source into training and validation images."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from shiftcraft.data.layouts import children
from shiftcraft.data.lists import PART_NAMES, Entry, read_list
from shiftcraft.errors import ShiftcraftError
from shiftcraft.progress import say


class Sample(NamedTuple):
    """Sorts by content, so that no result depends on what the files are called."""

    label: str
    pixels: str
    sha256: str
    name: str
    part: str | None


def official_entries(domain: str, entries: list[Entry], folders: Iterable[Path]) -> list[Entry]:
    """The entries as the domain's published lists divide them; none if there are no lists."""
    pattern = re.compile(rf"{re.escape(domain)}_(train|val|crossval)(_kfold)?\.(txt|csv)")
    lists = {
        PART_NAMES[match[1]]: folder / name
        for folder in folders
        if folder.is_dir()
        for name in children(folder)[1]
        if (match := pattern.fullmatch(name))
    }
    if len(lists) == 1:
        [(part, found)] = lists.items()
        other = "val" if part == "train" else "train"
        raise ShiftcraftError(
            f"{found} has no {other} list beside it; add that, or remove this one"
        )
    # Published lists number their labels in several ways, and one has a wrong number.
    paths = [(part, e.name.split("/")) for part, file in lists.items() for e in read_list(file)]
    listed = [Entry("/".join(path[-2:]), "/".join(path[-2:-1]), part) for part, path in paths]
    if listed and (unlisted := {e.name for e in entries} - {e.name for e in listed}):
        say(f"{domain}: {len(unlisted)} images, such as {min(unlisted)}, are in no split list")
    return listed


def seeded_split(
    samples: list[Sample], share: float, seed: int, test_share: float = 0
) -> list[Sample]:
    """Give validation a share of each class, and any test too. Identical images stay together."""
    pictures = defaultdict(set)
    for sample in samples:
        pictures[sample.label].add(sample.pixels)
    validation, test = set(), set()
    for distinct in pictures.values():
        shuffled = sorted(distinct, key=lambda p: hashlib.sha256(f"{seed} {p}".encode()).digest())
        validation.update(shuffled[: max(1, round(len(shuffled) * share))])
        test.update(shuffled[len(shuffled) - round(len(shuffled) * test_share) :])
    parts = dict.fromkeys(validation, "val") | dict.fromkeys(test, "test")
    return list(dict.fromkeys(s._replace(part=parts.get(s.pixels, "train")) for s in samples))


def leaks(samples: list[Sample]) -> list[list[str]]:
    """Pairs of identical images, one for training and one for validation."""
    trained = {sample.pixels: sample.name for sample in samples if sample.part == "train"}
    return [[trained[s.pixels], s.name] for s in samples if s.part == "val" and s.pixels in trained]
