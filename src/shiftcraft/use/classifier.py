"""The delivered model: a network with its classes, its preprocessing and its w."""

from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from shiftcraft.data.images import as_rgb, evaluation_view, fitted, read_image
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network
from shiftcraft.selection.fusion import combine
from shiftcraft.shapes.views import picture
from shiftcraft.study.store import FORMAT, SHAPE_NETWORK
from shiftcraft.training.devices import Device
from shiftcraft.training.predict import logits

Picture = str | PathLike[str] | Image.Image | np.ndarray

IMAGES_IN_MEMORY = 256


class Classifier(nn.Module):
    """Resizes, draws the BTE and weighs both views itself. No gradient flows through it."""

    def __init__(self, description: dict[str, Any]) -> None:
        super().__init__()
        self.description = description
        self.classes: list[str] = description["classes"]
        self.w: float = description["w"]
        self._run = Run(**description["run"])
        self._shape_run = Run(**description.get("shape_run") or description["run"])
        architecture = self._run.architecture
        self.network = Network(*architecture)
        self.shape_network = Network(*architecture) if description.get("shape_run") else None

    def forward(self, images: Tensor) -> Tensor:
        """Log-probabilities of N x 3 x H x W RGB images, uint8 or floating within [0, 1]."""
        if images.ndim != 4 or images.shape[1] != 3:
            raise ValueError(f"pass images as N x 3 x H x W, not {tuple(images.shape)}")
        if images.dtype != torch.uint8:
            if images.min() < 0 or images.max() > 1:
                raise ValueError("pass pixels within [0, 1], or uint8; do not normalise them")
            images = (images * 255).round().to(torch.uint8)
        pictures = images.permute(0, 2, 3, 1).cpu().numpy()
        return self._log_probabilities(list(map(self.view, pictures))).to(images.device)

    def predict(self, images: Picture | Iterable[Picture]) -> list[tuple[str, float]]:
        """The label and confidence of each file, Pillow image or H x W x 3 uint8 array."""
        is_one = isinstance(images, str | PathLike | Image.Image) or getattr(images, "ndim", 0) == 3
        return self.predict_views(map(self.view, [images] if is_one else images))  # type: ignore[arg-type]

    def predict_views(self, views: Iterator[np.ndarray]) -> list[tuple[str, float]]:
        predictions: list[tuple[str, float]] = []
        while chunk := list(islice(views, IMAGES_IN_MEMORY)):
            best, indices = self._log_probabilities(chunk).max(dim=1)
            predictions += zip([self.classes[i] for i in indices], best.exp().tolist(), strict=True)
        return predictions

    def view(self, image: Picture) -> np.ndarray:
        """The image as the workflow would show it to the network."""
        side = self.description["side"]
        if isinstance(image, str | PathLike):
            stored = read_image(Path(image), side)
        else:
            stored = fitted(
                as_rgb(Image.fromarray(image) if isinstance(image, np.ndarray) else image), side
            )
        return evaluation_view(stored, self._run.size)

    def _log_probabilities(self, views: list[np.ndarray]) -> Tensor:
        run = self._shape_run
        device = Device.choose(str(self.network.mean.device), run.precision)

        def edges(index: int) -> np.ndarray:
            return picture(run.views[-1], views[index], min_component=run.min_component)

        self.eval()
        image, shape = (
            logits(network, pictures, len(views), run.size, device) if weight else None
            for network, pictures, weight in (
                (self.network, views.__getitem__, self.w),
                (self.shape_network or self.network, edges, 1 - self.w),
            )
        )
        return torch.from_numpy(combine(image, shape, self.w)).log_softmax(dim=1)


def load(path: str | PathLike[str], device: str = "cpu") -> Classifier:
    """Load a `model/` folder, wherever it was trained. `device` may be "cuda" or "auto"."""
    folder = Path(path)
    if (folder / "model/model.json").exists():
        folder /= "model"
    try:
        description = read_json(folder / "model.json")
        if description["format"] > FORMAT:
            raise ShiftcraftError(f"{folder} was written by a newer Shiftcraft; upgrade to load it")
        weights = load_file(folder / "model.safetensors")
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise ShiftcraftError(
            f"{folder} is not a whole model ({error}); name a folder with the model.json and "
            "model.safetensors that Shiftcraft wrote"
        ) from None
    model = Classifier(description)
    model.load_state_dict(
        {n if n.startswith(SHAPE_NETWORK) else f"network.{n}": weights[n] for n in weights}
    )
    return model.to(Device.choose(device).where).eval()
