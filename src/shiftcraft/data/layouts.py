"""Which images a domain holds, in each layout that people keep them in."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shiftcraft.data.lists import (
    IMAGE_SUFFIXES,
    LIST_SUFFIXES,
    PART_NAMES,
    Entry,
    is_image_name,
    read_list,
)
from shiftcraft.errors import ShiftcraftError, listing


class Listing(NamedTuple):
    """Names are relative to the root."""

    root: Path
    entries: list[Entry]


def list_domain(location: Path) -> Listing:
    """Read a list file; class folders; train and val folders of them; or a folder around one."""
    if location.is_file():
        return Listing(location.parent, read_list(location))
    folders, files = children(location)
    if lists := [name for name in files if _is_image_list(location / name)]:
        return Listing(location, _from_lists(location, lists))
    if any(PART_NAMES.get(name.lower()) == "train" for name in folders) and all(
        name.lower() in PART_NAMES for name in folders
    ):
        entries = [
            Entry(f"{folder}/{name}", label, PART_NAMES[folder.lower()])
            for folder in folders
            for name, label, _ in _from_class_folders(location / folder)
        ]
        return Listing(location, entries)
    if len(folders) == 1 and not any(map(is_image_name, files)):
        inner_folders, inner_files = children(location / folders[0])
        if any(_is_image_list(location / folders[0] / name) for name in inner_files) or (
            inner_folders and not any(map(is_image_name, inner_files))
        ):
            return list_domain(location / folders[0])
    return Listing(location, _from_class_folders(location))


def images_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """The names of the images at any depth, following links but not their loops."""
    if (real := folder.resolve()) not in above:
        folders, files = children(folder)
        yield from filter(is_image_name, files)
        for inner in folders:
            yield from (f"{inner}/{name}" for name in images_under(folder / inner, (*above, real)))


def children(folder: Path) -> tuple[list[str], list[str]]:
    """A folder's folders and files, without what operating systems and notebooks leave there."""
    folders: list[str] = []
    files: list[str] = []
    with os.scandir(folder) as found:
        for each in found:
            if not each.name.startswith(".") and each.name not in ("__MACOSX", "@eaDir"):
                (folders if each.is_dir() else files).append(each.name)
    return sorted(folders), sorted(files)


def _from_class_folders(folder: Path) -> list[Entry]:
    classes, files = children(folder)
    if loose := [str(folder / name) for name in files if is_image_name(name)]:
        raise ShiftcraftError(
            listing(
                "these images have no class; move each into a folder named after it:", loose, 10
            )
        )
    above = (folder.resolve(),)
    return [
        Entry(f"{label}/{name}", label)
        for label in classes
        for name in images_under(folder / label, above)
    ]


def _is_image_list(file: Path) -> bool:
    """Unlike a licence or a note, a list names an image on most of its first lines."""
    if not file.name.lower().endswith(LIST_SUFFIXES):
        return False
    with file.open(encoding="utf-8", errors="replace") as text:
        lines = [line.lower() for line in text.readlines(4096) if line.strip()]
    return 2 * sum(any(suffix in line for suffix in IMAGE_SUFFIXES) for line in lines) > len(lines)


def _from_lists(folder: Path, lists: list[str]) -> list[Entry]:
    if len(lists) == 1:
        return read_list(folder / lists[0])
    parts = {name: PART_NAMES.get(Path(name).stem.lower()) for name in lists}
    if not all(parts.values()):
        raise ShiftcraftError(
            f"{folder} holds several lists ({', '.join(lists)}); name the one to use, "
            "or call them train and val"
        )
    return [e._replace(part=parts[name]) for name in lists for e in read_list(folder / name)]
