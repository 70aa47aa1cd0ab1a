"""Showing pictures to a model under audit, in the form that it expects."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from shiftcraft.data.images import evaluation_view
from shiftcraft.errors import ShiftcraftError
from shiftcraft.use.classifier import Classifier

Transform = Callable[[Image.Image], Tensor]

IMAGENET: dict[str, Any] = {
    "input_size": (3, 224, 224),
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),
}


def input_size(model: nn.Module) -> int:
    if isinstance(model, Classifier):
        return model.description["side"]
    return _expected(model)["input_size"][-1]


def _expected(model: nn.Module) -> dict[str, Any]:
    return IMAGENET | getattr(model, "pretrained_cfg", {})


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        yield
    finally:
        for module, training in modes.items():
            module.training = training


@torch.no_grad()
def answers(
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
        views = [evaluation_view(picture, size or input_size(model)) for picture in pictures]
        mean, std = (torch.tensor(_expected(model)[key]).view(3, 1, 1) for key in ("mean", "std"))
        pixels = torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2).contiguous()
        batch = (pixels / 255 - mean) / std
    output = model(batch.to(next(model.parameters(), batch)))
    logits = getattr(output, "logits", output)
    if logits.shape != (len(pictures), len(classes)):
        raise ShiftcraftError(
            f"the model gives {logits.shape[-1]} outputs for {len(classes)} classes; "
            "give `classes`, one name for each output"
        )
    return np.array(classes)[logits.argmax(dim=1).cpu().numpy()]
