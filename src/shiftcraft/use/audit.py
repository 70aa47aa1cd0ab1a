"""V_S and V_A of models that were trained elsewhere."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import Tensor, nn

from shiftcraft.data.archives import unpack
from shiftcraft.data.domains import DomainReader
from shiftcraft.data.images import evaluation_view
from shiftcraft.data.layouts import Listing, list_domain
from shiftcraft.data.locate import is_archive
from shiftcraft.errors import ShiftcraftError, suggestion
from shiftcraft.progress import tracked
from shiftcraft.selection.scores import percent
from shiftcraft.study.choices import GROUPS, VARIANTS
from shiftcraft.use.classifier import Classifier
from shiftcraft.use.copies import with_shifted_copies

Transform = Callable[[Image.Image], Tensor]

IMAGENET: dict[str, Any] = {
    "input_size": (3, 224, 224),
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),
}


def audit(
    model: nn.Module | Mapping[str, nn.Module] | Sequence[nn.Module],
    images: str | PathLike[str] | Listing,
    *,
    trained_with: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    size: int | None = None,
    transform: Transform | None = None,
    seed: int = 0,
    cores: int | None = None,
) -> pd.DataFrame:
    """Rank models by V_A, with a row for each: `model, standard, augmented`, then each group.

    `images` are labelled images that no model trained on, in any layout that `fit` reads; of a
    train and val split only val is used. Groups in `trained_with` are left out for all models,
    so that their scores compare. `classes` names the models' outputs in order (default: sorted).
    Images are resized to `size` and normalised as the model's timm configuration says, else as
    for ImageNet at 224 px; `transform`, from a Pillow image to a tensor, replaces all of that.
    """
    models = _by_name(model)
    groups = _unseen_groups(models, trained_with)
    with ExitStack() as stack:
        found = (
            images
            if isinstance(images, Listing)
            else stack.enter_context(held_out_images(Path(images)))
        )
        own = next((m.classes for m in models.values() if isinstance(m, Classifier)), None)
        names = list(map(str, classes or own or class_names(found)))
        rows = DomainReader(found).target(names).rows["test"]
        hits: dict[str, list[np.ndarray]] = {name: [] for name in models}
        for each in models.values():
            stack.enter_context(_evaluating(each))
        render = joblib.delayed(with_shifted_copies)
        copies = joblib.Parallel(cores or -1, return_as="generator", pre_dispatch="2*n_jobs")(
            render(found.root / name, groups, seed, size or 0) for name, _, _ in rows
        )
        for pictures, (_, label, _) in zip(
            tracked(copies, len(rows), "auditing"), rows, strict=True
        ):
            for name, each in models.items():
                hits[name].append(_answers(each, pictures, names, size, transform) == names[label])
    table = pd.DataFrame(_scores(name, np.array(hits[name]), groups) for name in models)
    return table.sort_values("augmented", ascending=False, kind="stable", ignore_index=True)


@contextmanager
def held_out_images(location: Path) -> Iterator[Listing]:
    if not location.exists():
        raise ShiftcraftError(f"there is no {location}; correct the path")
    with TemporaryDirectory() as scratch:
        if is_archive(location):
            unpack(location, Path(scratch))
            location = Path(scratch)
        root, entries = list_domain(location)
        yield Listing(root, [entry for entry in entries if entry.part == "val"] or entries)


def class_names(found: Listing) -> list[str]:
    names = sorted({entry.label for entry in found.entries})
    natural = sorted(names, key=lambda n: re.sub(r"\d+", lambda m: m[0].zfill(20), n.lower()))
    if names != natural:
        raise ShiftcraftError(
            f"torchvision would number the classes {names} and timm {natural}; "
            "give `classes` in the order of the model's outputs"
        )
    return names


def _by_name(
    model: nn.Module | Mapping[str, nn.Module] | Sequence[nn.Module],
) -> dict[str, nn.Module]:
    if isinstance(model, nn.Module):
        return {type(model).__name__: model}
    if isinstance(model, Mapping):
        return dict(model)
    return {f"{type(each).__name__}-{number}": each for number, each in enumerate(model)}


def _unseen_groups(models: dict[str, nn.Module], trained_with: Sequence[str] | None) -> list[str]:
    for name, model in models.items():
        is_ours = isinstance(model, Classifier) and trained_with is None
        if is_ours and VARIANTS[model.description["variant"]].trains_with_shifts:  # type: ignore[index]
            raise ShiftcraftError(
                f"{name} trained with these very shifts, which would overrate it. Its own "
                "V_A is `augmented` in model.json; to score it anyway, pass trained_with=[]"
            )
    declared = [trained_with] if isinstance(trained_with, str) else trained_with or []
    for group in declared:
        if group not in GROUPS:
            raise ShiftcraftError(f"there is no shift group {group!r}; {suggestion(group, GROUPS)}")
    if not (groups := [group for group in GROUPS if group not in declared]):
        raise ShiftcraftError("V_A needs a shift group that the models did not train with")
    return groups


@contextmanager
def _evaluating(model: nn.Module) -> Iterator[None]:
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        yield
    finally:
        for module, training in modes.items():
            module.training = training


@torch.no_grad()
def _answers(
    model: nn.Module,
    pictures: list[np.ndarray],
    classes: list[str],
    size: int | None,
    transform: Transform | None,
) -> np.ndarray:
    """The class that the model names for each picture."""
    if isinstance(model, Classifier):
        return np.array([label for label, _ in model.predict(pictures)])
    if transform:
        batch = torch.stack([transform(Image.fromarray(picture)) for picture in pictures])
    else:
        expected = IMAGENET | getattr(model, "pretrained_cfg", {})
        views = [
            evaluation_view(picture, size or expected["input_size"][-1]) for picture in pictures
        ]
        mean, std = (torch.tensor(expected[key]).view(3, 1, 1) for key in ("mean", "std"))
        batch = (
            (torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2) / 255 - mean) / std
        ).contiguous()
    output = model(batch.to(next(model.parameters(), batch)))
    logits = getattr(output, "logits", output)
    if logits.shape != (len(pictures), len(classes)):
        raise ShiftcraftError(
            f"the model gives {logits.shape[-1]} outputs for {len(classes)} classes; "
            "give `classes`, one name for each output"
        )
    return np.array(classes)[logits.argmax(dim=1).cpu().numpy()]


def _scores(name: str, hits: np.ndarray, groups: list[str]) -> dict[str, object]:
    """`hits` has a row for each image: the original, then its copy under each group."""
    by_group = {group: percent(hits[:, column]) for column, group in enumerate(groups, start=1)}
    return {
        "model": name,
        "standard": percent(hits[:, 0]),
        "augmented": percent(hits[:, 1:]),
    } | by_group
