"""The raw images of a dataset that does not lie open on the disk."""

import shutil
from pathlib import Path

from shiftcraft.data.archives import unpack, unpack_parquet
from shiftcraft.data.download import fetch
from shiftcraft.data.locate import is_archive
from shiftcraft.jobs.task import Task


def dataset(task: Task) -> None:
    raw = task.out / "raw"
    raw.mkdir()
    if "generator" in task.params:
        from shiftcraft.data.demo import write_demo

        write_demo(raw)
    elif "archive" in task.params:
        unpack(Path(task.context["archive"]), raw)
    elif "layout" in task.params:
        from shiftcraft.data.arrays import write_classes

        options = {key: task.params[key] for key in ("classes", "first", "centers")}
        write_classes(task.params["layout"], list(map(Path, task.context["files"])), raw, **options)
    elif "fetch" in task.params:
        fetch(Path(task.context["home"]), task.params["fetch"])
    else:
        urls, checksums = task.context["urls"], task.params["downloads"]
        for file in fetch(Path(task.context["home"]), {n: (urls[n], checksums[n]) for n in urls}):
            if file.suffix == ".parquet":
                unpack_parquet(file, raw, task.params["classes"])
            elif is_archive(file):
                unpack(file, raw)
            else:
                shutil.copyfile(file, raw / file.name)
