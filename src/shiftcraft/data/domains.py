"""From a listing of files to a checked, split and labelled domain."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shiftcraft.data.fingerprints import fingerprint_images
from shiftcraft.data.layouts import Listing
from shiftcraft.data.splits import Sample, leaks, seeded_split
from shiftcraft.errors import ShiftcraftError, listing
from shiftcraft.study.sources import Domain, Part

MAX_IMAGES = 2_000_000


class BadData(ShiftcraftError):
    """Everything that is wrong with the data, so that it can be mended in one go."""

    def __init__(self, problems: list[str], classes: list[str]) -> None:
        super().__init__(listing("the data needs mending before anything trains:", problems))
        self.problems, self.classes = problems, classes


class DomainReader:
    def __init__(
        self,
        found: Listing,
        cache: Path | None = None,
        skip_unreadable: bool = False,
        per_class: int | None = None,
    ) -> None:
        self._root, self._per_class = found.root, per_class
        self._problems: list[str] = []
        self._skipped: list[str] = []
        self._samples: list[Sample] = []
        if len(found.entries) > MAX_IMAGES:
            raise ShiftcraftError(
                f"{found.root} has over {MAX_IMAGES:,} images; use a list of fewer"
            )
        prints = fingerprint_images(found.root, [entry.name for entry in found.entries], cache)
        label_of = {entry.name: entry.label for entry in found.entries}
        for name, label, part in dict.fromkeys(found.entries):
            if label != label_of[name]:
                both = f"{label!r} and {label_of[name]!r}"
                self._problems.append(f"{found.root / name} is listed as {both}; keep one")
            elif name not in prints:
                self._problems.append(f"{found.root / name} is missing; restore it or unlist it")
            elif (problem := prints[name].problem) and skip_unreadable:
                self._skipped.append(f"{name} {problem}")
            elif problem:
                fix = "replace it, or skip such files (--skip-unreadable, skip_unreadable=true)"
                self._problems.append(f"{found.root / name} {problem}: {fix}")
            else:
                # macOS decomposes accented names, which would otherwise make a second class.
                label = unicodedata.normalize("NFC", label)
                self._samples.append(
                    Sample(label, prints[name].pixels, prints[name].sha256, name, part)
                )

    def source(
        self, classes: list[str] | None, split: str, share: float, seed: int, test_share: float = 0
    ) -> Domain:
        samples = self._samples
        if test_share:
            samples, split = seeded_split(samples, share, seed, test_share), "seeded"
        samples = [sample for sample in samples if sample.part != "test"]
        classes = classes or sorted({sample.label for sample in samples})
        if len(classes) < 2:
            self._problems.append(f"{self._root} needs images of at least two classes, in folders")
        self._problems += lookalikes(classes)
        if not any(sample.part == "val" for sample in samples):
            samples, split = seeded_split(samples, share, seed), "seeded"
        trained = {sample.label for sample in samples if sample.part == "train"}
        self._problems += [
            f"class {label!r} of {self._root} is too small to split, and has no training image; "
            "add different images, or remove the class"
            for label in classes
            if label not in trained
        ]
        return self._domain(samples, classes, split, ("train", "val"))

    def target(self, classes: list[str], seed: int = 0, test_share: float = 0) -> Domain:
        if not self._samples:
            self._problems.append(f"{self._root} holds no images in class folders; check the path")
        if test_share:
            cut = seeded_split(self._samples, 0, seed, test_share)
            return self._domain(cut, classes, "seeded", ("test",))
        once = dict.fromkeys(sample._replace(part="test") for sample in self._samples)
        return self._domain(list(once), classes, "whole", ("test",))

    def _domain(
        self, samples: list[Sample], classes: list[str], split: str, parts: tuple[str, ...]
    ) -> Domain:
        number = {label: index for index, label in enumerate(classes)}
        self._problems += [
            f"{self._root} has a class {label!r} that the source lacks; rename or remove it"
            for label in sorted({sample.label for sample in samples} - number.keys())
        ]
        if self._problems:
            raise BadData(self._problems, classes)
        samples = sorted(samples, key=lambda sample: sample[:4])
        rows = {
            part: [
                (sample.name, number[sample.label], sample.sha256)
                for sample in self._few(each for each in samples if each.part == part)
            ]
            for part in parts
        }
        summary = {part: Part.of(rows[part]) for part in parts}
        return Domain(classes, split, summary, self._skipped, leaks(samples), str(self._root), rows)

    def _few(self, samples: Iterable[Sample]) -> Iterable[Sample]:
        most, seen = self._per_class, Counter[str]()
        for sample in samples:
            seen[sample.label] += 1
            if most is None or seen[sample.label] <= most:
                yield sample


def lookalikes(classes: list[str]) -> list[str]:
    """Labels such as Dog and dog, or 1 and 1.0, are more likely a slip than two classes."""
    spellings = defaultdict(list)
    for label in classes:
        plain = label.strip().casefold()
        with suppress(ValueError):
            plain = str(float(plain.replace("_", " ")))
        # Single letters may well be told apart by case, as in character recognition.
        spellings[label if len(plain) == 1 else plain].append(label)
    return [
        f"the classes {alike} differ only in spelling; merge them, or rename one"
        for alike in spellings.values()
        if len(alike) > 1
    ]
