"""Sketches, by the generator of "Photo-Sketching" (Li, Lin, Mech, Yumer and Ramanan, 2019)."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from shiftcraft.errors import ShiftcraftError, brief

SIDE = 256


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, second = (
            [nn.ReflectionPad2d(1), *_normed(nn.Conv2d, 256, 256, 3)] for _ in range(2)
        )
        # The published weights count an idle dropout between the two.
        self.conv_block = nn.Sequential(*first, nn.Identity(), *second[:-1])

    def forward(self, features: Tensor) -> Tensor:
        return features + self.conv_block(features)


class Sketcher(nn.Module):
    """It stays in training mode, as its authors' does: each image is normalised by itself."""

    def __init__(self) -> None:
        super().__init__()
        halving = {"stride": 2, "padding": 1}
        self.model = nn.Sequential(
            nn.ReflectionPad2d(3),
            *_normed(nn.Conv2d, 3, 64, 7),
            *_normed(nn.Conv2d, 64, 128, 3, **halving),
            *_normed(nn.Conv2d, 128, 256, 3, **halving),
            *(_Block() for _ in range(9)),
            *_normed(nn.ConvTranspose2d, 256, 128, 3, **halving, output_padding=1),
            *_normed(nn.ConvTranspose2d, 128, 64, 3, **halving, output_padding=1),
            nn.ReflectionPad2d(3),
            nn.Conv2d(64, 1, 7),
            nn.Tanh(),
        )

    @classmethod
    def load(cls, file: Path) -> "Sketcher":
        sketcher = cls()
        try:
            sketcher.load_state_dict(torch.load(file, "cpu", weights_only=True))
        except Exception as error:
            cause = brief(error)
            raise ShiftcraftError(
                f"{file} does not hold the Photo-Sketching generator: {cause}. "
                "Use the latest_net_G.pth of its pretrained model."
            ) from error
        return sketcher

    @torch.no_grad()
    def draw(self, image: np.ndarray) -> np.ndarray:
        """The sketch of an H x W x 3 uint8 image, in the same form."""
        square = np.array(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        pixels = torch.from_numpy(square).to(next(self.parameters()).device)
        lines = self.model(pixels[None].permute(0, 3, 1, 2) / 127.5 - 1)[0, 0].float()
        grey = Image.fromarray(((lines + 1) * 127.5).byte().cpu().numpy())
        return np.asarray(grey.resize(image.shape[1::-1], Image.Resampling.BICUBIC).convert("RGB"))


def _normed(kind: type[nn.Module], inputs: int, outputs: int, side: int, **more: int) -> list:
    return [kind(inputs, outputs, side, bias=False, **more), nn.BatchNorm2d(outputs), nn.ReLU(True)]
