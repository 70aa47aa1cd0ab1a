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
from shiftcraft.progress import say


class Listing(NamedTuple):
    """Names are relative to the root."""

    root: Path
    entries: list[Entry]


def list_domain(location: Path) -> Listing:
    """Read a list file; class folders; train and val folders of them; or a folder around one."""
    if location.is_file():
        return Listing(location.parent, read_list(location))
    if lists := _lists_in(location):
        return Listing(location, _from_lists(location, lists))
    folders, files = children(location)
    # A class may be called train, but then it holds images and not classes.
    if any(name.lower() in PART_NAMES and _holds_only_folders(location / name) for name in folders):
        return Listing(location, _from_part_folders(location, folders))
    if len(folders) == 1 and not any(map(is_image_name, files)):
        inner = location / folders[0]
        if _lists_in(inner) or _holds_only_folders(inner):
            return list_domain(inner)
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
                if each.is_symlink() and not Path(each).exists() and not is_image_name(each.name):
                    raise ShiftcraftError(f"the link {each.path} leads nowhere; mend or remove it")
                is_folder = Path(each).is_dir() if each.is_symlink() else each.is_dir()
                (folders if is_folder else files).append(each.name)
    return sorted(folders), sorted(files)


def _from_class_folders(folder: Path) -> list[Entry]:
    classes, files = children(folder)
    if loose := [str(folder / name) for name in files if is_image_name(name)]:
        raise ShiftcraftError(
            listing(
                "these images have no class; move each into a folder named after it:", loose, 10
            )
        )
    entries = []
    for label in classes:
        if not (names := list(images_under(folder / label, (folder.resolve(),)))):
            say(f"{folder / label} holds no image, so it is not a class")
        entries += [Entry(f"{label}/{name}", label) for name in names]
    return entries


def _from_part_folders(location: Path, folders: list[str]) -> list[Entry]:
    entries = []
    for folder in folders:
        if part := PART_NAMES.get(folder.lower()):
            inside = _from_class_folders(location / folder)
            entries += [Entry(f"{folder}/{name}", label, part) for name, label, _ in inside]
        elif any(images_under(location / folder)):
            raise ShiftcraftError(
                f"{location / folder} holds images but is not train, val or test; move it away, "
                "or name the folder of classes itself"
            )
    return entries


def _holds_only_folders(folder: Path) -> bool:
    folders, files = children(folder)
    return bool(folders) and not any(map(is_image_name, files))


def _lists_in(folder: Path) -> list[str]:
    return [name for name in children(folder)[1] if _is_image_list(folder / name)]


def _is_image_list(file: Path) -> bool:
    """Unlike a licence or a note, a list names an image on most of its first lines."""
    if not file.name.lower().endswith(LIST_SUFFIXES):
        return False
    with file.open(encoding="utf-8", errors="replace") as text:
        lines = [line.lower() for line in text.readlines(4096) if line.strip()]
    return 2 * sum(any(suffix in line for suffix in IMAGE_SUFFIXES) for line in lines) > len(lines)


def _from_lists(folder: Path, lists: list[str]) -> list[Entry]:
    parts = {name: PART_NAMES.get(Path(name).stem.lower()) for name in lists}
    if len(lists) == 1:
        entries = read_list(folder / lists[0])
    elif all(parts.values()):
        entries = [e._replace(part=parts[name]) for name in lists for e in read_list(folder / name)]
    else:
        raise ShiftcraftError(
            f"{folder} holds several lists ({', '.join(lists)}); name the one to use, "
            "or call them train and val"
        )
    if _contradicts_folders(folder, entries):
        raise ShiftcraftError(
            f"{folder} holds both class folders and {lists[0]}, and they disagree; name the list "
            "to use it, or move it away to use the folders"
        )
    return entries


def _contradicts_folders(folder: Path, entries: list[Entry]) -> bool:
    """A list that merely lies there may be notes or predictions, and not the labels."""
    class_of = {
        name: inner[0]
        for name in images_under(folder)
        if (inner := [part for part in name.split("/")[:-1] if part.lower() not in PART_NAMES])
    }
    classes, label_of = set(class_of.values()), {entry.name: entry.label for entry in entries}
    pairs = {(own, label_of.get(name)) for name, own in class_of.items()}
    labels = {label for _, label in pairs} - {None}
    return len(classes) > 1 and not len(pairs) == len(classes) == len(labels)
