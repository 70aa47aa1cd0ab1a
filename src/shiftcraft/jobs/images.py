"""The stages that prepare images. Each imports what it alone needs, to start quickly."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from shiftcraft.data.images import evaluation_view, read_image
from shiftcraft.data.pack import Pack, encode_compactly, encode_edges, encode_exactly, write_pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json, sha256, write_json
from shiftcraft.jobs.task import Facts, Task
from shiftcraft.progress import tracked
from shiftcraft.scripts import defined
from shiftcraft.shifts.draws import shifted_by
from shiftcraft.study.store import read_record

# Each job has one core, and the same bytes must come out on any machine size.
cv2.setNumThreads(1)


def manifest(task: Task) -> None:
    images = [
        dict(zip(("name", "label", "sha256"), row, strict=True)) for row in task.context["rows"]
    ]
    write_json(task.out / "manifest.json", {"classes": task.params["classes"], "images": images})


def pack(task: Task) -> None:
    images = read_json(task.input("manifest") / "manifest.json")["images"]
    # The files may have been renamed since the manifest was written.
    name_of = {content: name for name, _, content in task.context["rows"]}

    def encoded(image: dict[str, str]) -> bytes:
        path = Path(task.context["root"], name_of[image["sha256"]])
        if not path.exists() or sha256(path) != image["sha256"]:
            raise ShiftcraftError(f"{path} changed after planning; run the same command again")
        return encode_exactly(read_image(path, task.params["side"]), path)

    stream = tracked(map(encoded, images), len(images), f"packing {task.recipe.label}")
    write_pack(task.out, stream, (image["label"] for image in images))


def shard(task: Task) -> None:
    _render(task, range(*task.params["rows"]))


def shift(task: Task) -> Facts:
    """Each image is seeded by itself, so joined shards have the bytes of one rendering."""
    if shards := [task.store.open(each) for each in task.context["shards"]]:
        _join(shards, task.out)
    else:
        _render(task, range(len(Pack(task.input("images")))))
    # The shards are dropped, and what they cost would go with them.
    costs = ("seconds", "peak_mb")
    return {"shards": [{key: record[key] for key in costs} for record in map(read_record, shards)]}


def validation(task: Task) -> None:
    _join(task.inputs("images"), task.out)


def bte(task: Task) -> None:
    from shiftcraft.shapes import edges

    images, size = Pack(task.input("images")), task.params["size"]
    maps = (
        edges.bte(evaluation_view(image, size), min_component=task.params["min_component"])
        for image in tracked(images, len(images), f"edges of {task.recipe.label}")
    )
    write_pack(task.out, map(encode_edges, maps), images.labels)


def inventory(task: Task) -> None:
    sets = [
        {"name": read_record(f)["label"], "images": len(Pack(f))} for f in task.inputs("images")
    ]
    write_json(task.out / "datasets.json", task.params | {"sets": sets})


def _render(task: Task, rows: range) -> None:
    originals, shifted = Pack(task.input("images")), _shifter(task)
    copies = (shifted(originals[row], task.params["group"], task.params["seed"]) for row in rows)
    stream = tracked(copies, len(rows), f"rendering {task.recipe.label}")
    write_pack(task.out, map(encode_compactly, stream), originals.labels[rows])


def _shifter(task: Task) -> Callable[[np.ndarray, str, int], np.ndarray]:
    if "script" in task.params:
        return partial(shifted_by, defined("shift", **task.context["script"]))
    from shiftcraft.shifts.catalogue import shifted

    return shifted


def _join(folders: list[Path], out: Path) -> None:
    images = (each.encoded(index) for each in map(Pack, folders) for index in range(len(each)))
    write_pack(out, images, np.concatenate([Pack(folder).labels for folder in folders]))
