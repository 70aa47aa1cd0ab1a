"""Lists of images and labels: CSV, TSV, or a path, a space and a label on each line."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from shiftcraft.errors import ShiftcraftError, listing

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp"),
    *(".tif", ".tiff", ".gif", ".ppm", ".pgm"),
    # Not read, but listed, so that they are reported and not passed over.
    *(".heic", ".heif", ".avif", ".jxl"),
)
LIST_SUFFIXES = (".csv", ".tsv", ".txt")
PART_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "crossval"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}

_LABEL_HEADINGS = {"label", "labels", "class", "classname", "category", "target"}
_CONTROL = re.compile(r"[\x00-\x1f]")
_SPLIT_HEADINGS = {"split", "subset"}
# The path ends at its extension, so that both it and the label may hold spaces.
_SPACED = re.compile(
    rf"(.+(?:{'|'.join(map(re.escape, IMAGE_SUFFIXES))})\"?)\s+(.+)", re.IGNORECASE
)


class Entry(NamedTuple):
    name: str
    label: str
    part: str | None = None


def is_image_name(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def read_list(path: Path) -> list[Entry]:
    rows = _rows(path)
    first = next((i for i, (_, cells) in enumerate(rows) if any(map(is_image_name, cells))), None)
    if first is None:
        raise ShiftcraftError(f"{path} names no image; each line needs an image's path and a label")
    sample = rows[first][1]
    header = _header(rows[:first])
    name_column = next(column for column, cell in enumerate(sample) if is_image_name(cell))
    label_column = _label_column(path, header, sample, name_column)
    part_column = next((i for i, title in enumerate(header) if title in _SPLIT_HEADINGS), None)

    entries, problems = [], []
    for number, cells in rows[first:]:
        if _titles(cells) == header:
            continue  # Joined lists repeat their header.
        cell = dict(enumerate(cells))
        name, label = cell.get(name_column, ""), cell.get(label_column, "")
        part = None if part_column is None else cell.get(part_column, "").lower()
        has_more = any(cells[max(len(header), len(sample)) :])
        if has_more or not is_image_name(name) or not label or _CONTROL.search(label):
            problems.append(f"line {number} is not an image's path and one label: {cells}")
        elif part is not None and part not in PART_NAMES:
            problems.append(f"line {number} has the split {part!r}; use train, val or test")
        else:
            name = name.replace("\\", "/").removeprefix("./")
            entries.append(Entry(name, label, part and PART_NAMES[part]))
    labels = {entry.label for entry in entries}
    problems += [
        f"line {number} has a label but no image's path: {cells}"
        for number, cells in rows[:first]
        if labels.intersection(cells[label_column : label_column + 1]) and len(cells) > 1
    ]
    if problems:
        raise ShiftcraftError(listing(f"{path} has lines to correct or remove:", problems))
    return entries


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """The numbered lines that hold anything, cut by the delimiter that sets most paths apart."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = file.readlines()
        readings = [list(csv.reader(lines, delimiter=d, skipinitialspace=True)) for d in "\t;,"]
    except (UnicodeDecodeError, csv.Error):
        raise ShiftcraftError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    readings.append([[cell.strip('"') for cell in _cut_at_spaces(line)] for line in lines])
    tables = [[[cell.strip() for cell in cells] for cells in reading] for reading in readings]
    table = max(tables, key=lambda t: sum(len(r) > 1 and any(map(is_image_name, r)) for r in t))
    return [
        (number, cells)
        for number, cells in enumerate(table, start=1)
        if any(cells) and not cells[0].startswith("# ")
    ]


def _cut_at_spaces(line: str) -> list[str]:
    if not (match := _SPACED.fullmatch(line.strip())):
        return line.split()
    # A name may have several words, but a number among them is a column of its own.
    words = match[2].split()
    return [match[1].strip(), *(words if any(map(str.isdigit, words)) else [match[2]])]


def _titles(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _header(leading: list[tuple[int, list[str]]]) -> list[str]:
    """The last row above the data with several cells, if any; the rest are titles."""
    wide = [cells for _, cells in leading if sum(map(bool, cells)) > 1]
    return _titles(wide[-1]) if wide else []


def _label_column(path: Path, header: list[str], sample: list[str], name_column: int) -> int:
    columns = [i for i, title in enumerate(header) if title in _LABEL_HEADINGS and i != name_column]
    columns = columns or [i for i, cell in enumerate(sample) if cell and i != name_column]
    if len(columns) != 1:
        raise ShiftcraftError(
            f"{path}: cannot tell which of {sample} is the label; "
            "add a header line in which exactly one column is called label"
        )
    return columns[0]
