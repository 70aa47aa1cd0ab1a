"""`shiftcraft predict`: a label and a confidence for each image file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from shiftcraft.data.images import UnreadableImage
from shiftcraft.data.layouts import images_under
from shiftcraft.errors import ShiftcraftError
from shiftcraft.parallel import prefetched
from shiftcraft.progress import tracked
from shiftcraft.use.classifier import Classifier


def image_files(places: list[Path]) -> list[Path]:
    files = []
    for place in places:
        if not place.exists():
            raise ShiftcraftError(f"there is no {place}; correct the path")
        files += [place / name for name in images_under(place)] if place.is_dir() else [place]
    if not files:
        raise ShiftcraftError(
            f"{', '.join(map(str, places))} holds no image; name files or folders of them"
        )
    return files


def predictions(model: Classifier, files: list[Path]) -> tuple[pd.DataFrame, list[str]]:
    """A row for every file, without a label if it is unreadable, and why those are."""
    problems: dict[Path, str] = {}

    def view(file: Path) -> np.ndarray | None:
        try:
            return model.view(file)
        except UnreadableImage as error:
            problems[file] = str(error)
            return None

    def readable() -> Iterator[np.ndarray]:
        views = prefetched(view, files, torch.get_num_threads())
        return (each for each in tracked(views, len(files), "predicting") if each is not None)

    answers = iter(model.predict_views(readable()))
    rows = [(str(file), *((None, None) if file in problems else next(answers))) for file in files]
    table = pd.DataFrame(rows, columns=["path", "label", "confidence"])
    return table.astype({"confidence": float}).round(6), sorted(problems.values())
