"""A surveyed domain, and several as the sources of one study."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from shiftcraft.study.artifacts import digest

# An image's name, label and sha256.
Row = tuple[str, int, str]


class Part(NamedTuple):
    """The train, val or test images of a domain."""

    digest: str
    images: int

    @classmethod
    def of(cls, rows: list[Row]) -> "Part":
        """Without the names, so that renaming a file rebuilds nothing."""
        return cls(digest([row[1:] for row in rows]), len(rows))


@dataclass(frozen=True)
class Domain:
    classes: list[str]
    split: str
    parts: dict[str, Part]
    skipped: list[str]
    leaked: list[list[str]]
    # Where the images lie, and each part's rows. Unknown without the raw data.
    root: str | None = None
    rows: dict[str, list[Row]] = field(default_factory=dict)


def all_classes(sources: Iterable[Domain]) -> list[str]:
    first, *rest = (source.classes for source in sources)
    return first if all(own == first for own in rest) else sorted(set(first).union(*rest))


def together(sources: dict[str, Domain]) -> dict[str, Domain]:
    """With one numbering of the classes."""
    classes = all_classes(sources.values())
    return {name: _renumbered(own, classes) for name, own in sources.items()}


def pooled(sources: list[Domain]) -> Domain:
    """What is said of the sources as a whole."""
    if len(sources) == 1:
        return sources[0]
    parts = {name: [source.parts[name] for source in sources] for name in sources[0].parts}
    return Domain(
        sources[0].classes,
        " and ".join(dict.fromkeys(source.split for source in sources)),
        {name: Part(digest(own), sum(part.images for part in own)) for name, own in parts.items()},
        [each for source in sources for each in source.skipped],
        [pair for source in sources for pair in source.leaked],
    )


def _renumbered(source: Domain, classes: list[str]) -> Domain:
    if source.classes == classes:
        return source
    number = list(map(classes.index, source.classes))
    rows = {p: [(name, number[y], sha) for name, y, sha in own] for p, own in source.rows.items()}
    parts = {p: own._replace(digest=digest([own, number])) for p, own in source.parts.items()}
    return replace(source, classes=classes, parts=parts, rows=rows)
