"""The style-complement generator of "Learning to Diversify": random filters, blended."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.fft import irfft2, rfft2
from torch.nn.functional import conv2d, instance_norm

SIDES = (5, 9, 13, 17)
STRENGTH = 0.6


class StyleComplement(nn.Module):
    """From N x size x size x 3 pixels within 0 to 255 to the same, as floats.

    Without `recolours`, all channels are filtered alike and keep their mean and deviation.
    Without `filters`, each pixel is filtered alone.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self, size: int, recolours: bool = True, filters: bool = True, seed: int = 0
    ) -> None:
        super().__init__()
        self._recolours, self._seed = recolours, seed
        self._sides = [min(side, size - 1) if filters else 1 for side in SIDES]
        for name, values in (("mean", [0.485, 0.456, 0.406]), ("std", [0.229, 0.224, 0.225])):
            levels = 255 * torch.tensor(values).view(3, 1, 1)
            self.register_buffer(name, levels if recolours else levels.mean())
        draws = torch.Generator().manual_seed(2 * seed)
        shapes = [(2, 3 if recolours else 1, size - s + 1, size - s + 1) for s in self._sides]
        # For each filter, a change of scale and a shift of every place.
        self.styles = nn.ParameterList(0.1 * torch.randn(s, generator=draws) for s in shapes)
        self.noise = nn.Parameter(torch.zeros(()))

    def forward(
        self, pictures: Tensor, fresh: bool, draws: torch.Generator | None = None
    ) -> Tensor:
        """Unless `fresh`, the filters are always the same, and count alike."""
        pictures = pictures.permute(0, 3, 1, 2)
        images = (pictures - self.mean) / self.std
        images = images + 0.01 * self.noise * self._normal(images.shape, draws)
        source = draws if fresh else torch.Generator().manual_seed(2 * self._seed + 1)
        tinted = conv2d(images, *self._filter(1, source))
        if fresh:
            # Dropout, of a fifth.
            tinted = (
                tinted * (self._normal(tinted[:, : self._channels].shape, draws) > -0.8416) / 0.8
            )
        branches = [tinted]
        for side, (scale, shift) in zip(self._sides, self.styles, strict=True):
            plain = instance_norm(correlated(images, *self._filter(side, source)))
            branches.append(spread((1 + scale) * plain + shift, *self._filter(side, source)))
        shares = self._normal((len(branches),), draws) if fresh else images.new_ones(len(branches))
        blend = torch.tensordot(shares / shares.sum(), torch.stack(branches).tanh(), 1)
        restyled = STRENGTH * 255 * blend.sigmoid() + (1 - STRENGTH) * pictures
        if not self._recolours:
            deviation, mean = torch.std_mean(pictures.float(), (2, 3), correction=0, keepdim=True)
            restyled = instance_norm(restyled) * deviation + mean
        return restyled.permute(0, 2, 3, 1)

    @property
    def _channels(self) -> int:
        return 3 if self._recolours else 1

    def _normal(self, shape: tuple[int, ...], draws: torch.Generator | None) -> Tensor:
        return torch.randn(shape, generator=draws, device=self.mean.device)

    def _filter(self, side: int, draws: torch.Generator | None) -> tuple[Tensor, Tensor]:
        """As PyTorch initialises a convolution."""
        kernel, bias = (
            (2 * torch.rand(shape, generator=draws).to(self.mean.device) - 1) / (3 * side**2) ** 0.5
            for shape in ((3, 3, side, side), (3,))
        )
        return (kernel, bias) if self._recolours else (channel_wise(kernel), bias[0].repeat(3))


def correlated(images: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """`conv2d` by FFT, which is many times quicker for few channels and wide kernels."""
    size = images.shape[-1]
    kept = size - kernel.shape[-1] + 1
    spectra = rfft2(kernel, (size, size)).transpose(0, 1).conj()
    return _mixed(images, spectra, bias)[..., :kept, :kept]


def spread(images: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """`conv_transpose2d`, likewise."""
    size = images.shape[-1] + kernel.shape[-1] - 1
    return _mixed(images, rfft2(kernel, (size, size)), bias)


def _mixed(images: Tensor, spectra: Tensor, bias: Tensor) -> Tensor:
    """The kernels' spectra are by input, then by output."""
    shape = (spectra.shape[2],) * 2
    return irfft2((rfft2(images, shape)[:, :, None] * spectra).sum(1), shape) + bias[:, None, None]


def channel_wise(kernel: Tensor) -> Tensor:
    """A 3 x 3 x k x k kernel of like strength that treats each channel alike, and mixes none."""
    return torch.eye(3, device=kernel.device)[..., None, None] * kernel[0].sum(0)


@torch.no_grad()
def styled(image: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
    """A square image as the untrained generator restyles it: at random with `rng`, else alike."""
    draws = torch.Generator().manual_seed(int(rng.integers(2**63)) if rng else 0)
    pictures = _untrained(len(image))(torch.tensor(image)[None], rng is not None, draws)
    return pictures[0].round().byte().contiguous().numpy()


_untrained = cache(StyleComplement)
