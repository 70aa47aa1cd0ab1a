"""Which images a domain holds, in the layouts that benchmarks are published in.

Each reader gets the files that its layout names in `config/datasets/`, in that order.
"""

import csv
import hashlib
import re
from pathlib import Path

from shiftcraft.data.layouts import Listing, children, images_under, list_domain
from shiftcraft.data.lists import Entry, read_list
from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.dataset import Published

_STIMULUS = re.compile(r"(?:.*/)?(?P<shape>[a-z]+)\d+-(?P<texture>[a-z]+)\d+\.\w+")


def folders(files: list[Path], _: Published, seed: int) -> Listing:
    return list_domain(files[0])


def numbered(files: list[Path], described: Published, seed: int) -> Listing:
    """VLCS as JigenDG and Dassl have it. Its folder `full` repeats two others, and is not named."""
    entries, name_of = [], {str(number): name for number, name in enumerate(described.numbered)}
    for part, folder in zip(described.parts, files, strict=True):
        for name, label, _ in list_domain(folder).entries:
            entries.append(Entry(f"{folder.name}/{name}", name_of.get(label, label), part))
    return Listing(files[0].parent, entries)


def labels(files: list[Path], _: Published, seed: int) -> Listing:
    """MNIST-M: one folder of images, and a list of their labels."""
    folder, names = files
    return Listing(folder, read_list(names))


def lists(files: list[Path], described: Published, seed: int) -> Listing:
    """Mini-DomainNet and NICO++: class folders, and a list for each part."""
    folder, *parts = files
    # The lists' numbers differ between editions, so the class is the folder. Some copies write
    # its spaces as underscores.
    spelt = {name.replace("_", " "): name for name in children(folder)[0]}
    entries = []
    for part, file in zip(described.parts, parts, strict=True):
        for entry in read_list(file):
            label, name = Path(entry.name).parent.name, Path(entry.name).name
            entries.append(
                Entry(f"{spelt.get(label.replace('_', ' '), label)}/{name}", label, part)
            )
    return Listing(folder, entries)


def wilds(files: list[Path], described: Published, seed: int) -> Listing:
    """Camelyon17. The column `split` says nothing of hospitals, so `center` is asked first."""
    [metadata], entries = files, []
    with metadata.open(encoding="utf-8-sig", newline="") as file:
        try:
            for row in csv.DictReader(file):
                if int(row["center"]) in (described.centers or ()):
                    slide = f"patient_{int(row['patient']):03}_node_{int(row['node'])}"
                    place = f"x_{int(row['x_coord'])}_y_{int(row['y_coord'])}"
                    label = ("normal", "tumour")[int(row["tumor"])]
                    part = ("train", "val")[int(row["split"])]
                    entries.append(Entry(f"patches/{slide}/patch_{slide}_{place}.png", label, part))
        except (LookupError, TypeError, ValueError) as error:
            raise ShiftcraftError(
                f"{metadata} is not as WILDS publishes it ({error!r}); restore the original"
            ) from None
    return Listing(metadata.parent, entries)


def names(files: list[Path], described: Published, seed: int) -> Listing:
    """16-class-ImageNet: any folder of ImageNet's training set, then each class's file names."""
    one_folder, *classes = files
    entries = []
    for file in classes:
        drawn = sorted(
            set(file.read_text(encoding="utf-8-sig").split()),
            key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest(),
        )[: described.per_class]
        entries += [Entry(f"{name.partition('_')[0]}/{name}", file.stem) for name in drawn]
    return Listing(one_folder.parent, entries)


def stimuli(files: list[Path], described: Published, seed: int) -> Listing:
    """Cue conflict, labelled by one cue. Where both name one class there is no conflict."""
    [folder], entries = files, []
    for name in images_under(folder):
        if not (cues := _STIMULUS.fullmatch(name)):
            raise ShiftcraftError(f"{folder / name} is not named like cat1-oven2.png; move it away")
        if cues["shape"] != cues["texture"]:
            entries.append(Entry(name, cues[described.cue]))
    return Listing(folder, entries)


READERS = {
    reader.__name__: reader for reader in (folders, numbered, labels, lists, wilds, names, stimuli)
}
