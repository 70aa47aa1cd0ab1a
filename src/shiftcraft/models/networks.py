"""Backbones, behind one interface: uint8 pictures in, logits out."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from shiftcraft.errors import ShiftcraftError, brief
from shiftcraft.models.weight_files import check_format


class Network(nn.Module):
    """A timm model by name, or LeNet for None. Takes N x H x W x 3 uint8."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, timm_name: str | None, size: int, classes: int, embedding: int | None = None
    ) -> None:
        super().__init__()
        self.backbone: Any = (
            timm_model(timm_name, size, classes) if timm_name else _lenet(size, classes)
        )
        statistics = getattr(self.backbone, "pretrained_cfg", {"mean": [0.5] * 3, "std": [0.5] * 3})
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(statistics[name]).view(3, 1, 1))
        if embedding:
            plain = self.head
            layers = nn.Linear(plain.in_features, embedding), nn.LeakyReLU()
            self.backbone.set_submodule(
                self._head_name, nn.Sequential(*layers, nn.Linear(embedding, classes))
            )
        self.to(memory_format=torch.channels_last)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.backbone(self.normalised(pictures))

    def normalised(self, pictures: Tensor) -> Tensor:
        """As the backbone takes them: N x 3 x H x W."""
        # The permuted view is channels-last already, so nothing is reordered.
        return (
            pictures.permute(0, 3, 1, 2).to(torch.float32, copy=True).sub_(self.mean).div_(self.std)
        )

    @property
    def head(self) -> Any:
        """The backbone's last linear layer; with an embedding, the three that replace it."""
        return self.backbone.get_submodule(self._head_name)

    def features_and_logits(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """What goes into the head and what comes out, for normalised images."""
        seen: list[Tensor] = []
        with self.head.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs)):
            logits = self.backbone(images)
        return seen[0].float(), logits.float()

    @cached_property
    def _head_name(self) -> str:
        layers = [name for name, own in self.backbone.named_modules() if isinstance(own, nn.Linear)]
        if not layers:
            raise ShiftcraftError("this method needs a backbone that ends in a linear layer")
        return layers[-1]

    def load_pretrained(self, file: Path) -> None:
        """Load all but the head, which keeps its seeded start."""
        self.backbone.load_state_dict(self.backbone.state_dict() | load_file(file))


def save_weights(module: nn.Module, file: Path) -> None:
    save_tensors(module.state_dict(), file)


def save_tensors(
    tensors: dict[str, Tensor], file: Path, notes: dict[str, str] | None = None
) -> None:
    save_file({name: _copied(tensor) for name, tensor in tensors.items()}, file, notes)


def _copied(tensor: Tensor) -> Tensor:
    """safetensors refuses a tensor that stands under two names, as a method's layers may."""
    return tensor.to("cpu", memory_format=torch.contiguous_format, copy=True)


def pretrained_backbone(timm_name: str, size: int, file: Path | None) -> nn.Module:
    """Without its head; from Hugging Face, or from a file of that architecture's weights."""
    overlay = {"file": str(file), "custom_load": False} if file else None
    if file:
        check_format(file)
    try:
        backbone = timm_model(timm_name, size, 0, pretrained=True, pretrained_cfg_overlay=overlay)
        if file:
            _check_layers(backbone, file)
        return backbone
    except Exception as error:
        cause = brief(error)
        if file:
            raise ShiftcraftError(
                f"{file} does not hold weights of {timm_name}: {cause}"
            ) from error
        raise ShiftcraftError(
            f"the weights of {timm_name} could not be downloaded: {cause}. "
            f"Fetch {_address(timm_name)} and name it in the setting `weights`."
        ) from error


def _address(timm_name: str) -> str:
    import timm

    described: Any = timm.get_pretrained_cfg(timm_name)
    if described.hf_hub_id:
        return f"model.safetensors from https://huggingface.co/{described.hf_hub_id}"
    return described.url or "them elsewhere"


def _check_layers(backbone: Any, file: Path) -> None:
    """timm loads loosely when the head differs, and would leave a wrong file's layers random."""
    from timm.models import load_state_dict

    head = backbone.pretrained_cfg["classifier"]
    odd = load_state_dict(str(file)).keys() ^ backbone.state_dict().keys()
    if odd := {key for key in odd if not key.startswith(head) and "num_batches" not in key}:
        raise ValueError(f"{len(odd)} tensors, such as {min(odd)}, are missing or left over")


def timm_model(name: str, size: int | None, classes: int, **options: Any) -> nn.Module:
    import timm  # It takes seconds to import, and LeNet does without.

    import shiftcraft.models.alexnets  # noqa: F401

    described = timm.get_pretrained_cfg(name)
    if size and described and described.fixed_input_size:
        options["img_size"] = size
    return timm.create_model(name, num_classes=classes, **options)


def _lenet(size: int, classes: int) -> nn.Module:
    side = ((size - 4) // 2 - 4) // 2
    return nn.Sequential(
        *(nn.Conv2d(3, 64, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(64, 128, 5), nn.MaxPool2d(2), nn.ReLU()),
        nn.Flatten(),
        *(nn.Linear(128 * side * side, 1024), nn.ReLU()),
        *(nn.Linear(1024, 1024), nn.ReLU()),
        nn.Linear(1024, classes),
    )
