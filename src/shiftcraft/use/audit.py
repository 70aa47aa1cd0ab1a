"""V_S and V_A of models that were trained elsewhere."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from torch import nn

from shiftcraft.data.archives import unpack
from shiftcraft.data.domains import DomainReader
from shiftcraft.data.layouts import Listing, list_domain
from shiftcraft.data.locate import is_archive
from shiftcraft.errors import ShiftcraftError, listing, suggestion
from shiftcraft.progress import say, tracked
from shiftcraft.selection.scores import percent
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.variants import JITTER_GROUPS, variant
from shiftcraft.use.classifier import Classifier
from shiftcraft.use.copies import with_shifted_copies
from shiftcraft.use.subjects import Transform, answers, evaluating, input_size


def audit(
    model: nn.Module | Mapping[str, nn.Module] | Sequence[nn.Module],
    images: str | PathLike[str] | Listing,
    *,
    trained_with: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    size: int | None = None,
    transform: Transform | None = None,
    skip_unreadable: bool = False,
    seed: int = 0,
    cores: int | None = None,
) -> pd.DataFrame:
    """Rank models by V_A, with a row for each: `model, standard, augmented`, then each group.

    `images` are labelled images that no model trained on, in any layout that `fit` reads; of a
    split, val is used, else test. Groups in `trained_with` are left out for all models, so that
    their scores compare. `classes` names the models' outputs in order (default: sorted).
    Images are resized to `size` and normalised as the model's timm configuration says, else as
    for ImageNet at 224 px. A `transform` from a Pillow image to a tensor does both instead; its
    images have a short side of at most `size` or 227 px, whichever is larger.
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
        domain = DomainReader(found, skip_unreadable=skip_unreadable).target(names)
        if domain.skipped:
            say(listing("Skipping unreadable images:", domain.skipped, 10))
        rows = domain.rows["test"]
        hits: dict[str, list[np.ndarray]] = {name: [] for name in models}
        for each in models.values():
            stack.enter_context(evaluating(each))
        side = size or max(map(input_size, models.values()))
        render = joblib.delayed(with_shifted_copies)
        copies = joblib.Parallel(cores or -1, return_as="generator", pre_dispatch="2*n_jobs")(
            render(found.root / name, groups, seed, side) for name, _, _ in rows
        )
        for pictures, (_, label, _) in zip(
            tracked(copies, len(rows), "auditing"), rows, strict=True
        ):
            for name, each in models.items():
                hits[name].append(answers(each, pictures, names, size, transform) == names[label])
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
        part = next((p for p in ("val", "test") if any(e.part == p for e in entries)), None)
        held_out = [entry for entry in entries if entry.part == part]
        if entries and not held_out:
            raise ShiftcraftError(f"{location} has only training images; name held-out ones")
        yield Listing(root, held_out)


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
        if not isinstance(model, Classifier) or trained_with is not None:
            continue
        own, allowed = (
            variant(model.description["variant"]),
            model.description["run"].get("allowed"),
        )
        if like := sorted(JITTER_GROUPS) if "jitter" in own.views else allowed:
            raise ShiftcraftError(
                f"{name} trained with the like of some shifts, which would overrate it; "
                f"set trained-with to {' '.join(like)}"
            )
        if own.trains_with_shifts:
            raise ShiftcraftError(
                f"{name} trained with these very shifts, which would overrate it. Its own V_A "
                "is `augmented` in model.json; to score it anyway, set trained-with to 'none'"
            )
    declared = [trained_with] if isinstance(trained_with, str) else trained_with or []
    for group in declared:
        if group not in (*GROUPS, "none"):
            raise ShiftcraftError(f"there is no shift group {group!r}; {suggestion(group, GROUPS)}")
    if not (groups := [group for group in GROUPS if group not in declared]):
        raise ShiftcraftError("V_A needs a shift group that the models did not train with")
    return groups


def _scores(name: str, hits: np.ndarray, groups: list[str]) -> dict[str, object]:
    """`hits` has a row for each image: the original, then its copy under each group."""
    by_group = {group: percent(hits[:, column]) for column, group in enumerate(groups, start=1)}
    return {
        "model": name,
        "standard": percent(hits[:, 0]),
        "augmented": percent(hits[:, 1:]),
    } | by_group
