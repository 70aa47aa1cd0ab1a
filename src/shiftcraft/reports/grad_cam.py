"""Grad-CAM (Selvaraju et al., 2017): where a network finds the evidence for a class."""

import cv2
import numpy as np
import torch
from matplotlib import colormaps
from torch import Tensor, nn

# A feature map that is any smaller shows next to nothing.
LEAST_SIDE = 4


def grad_cam(network: nn.Module, pictures: Tensor, labels: Tensor) -> np.ndarray:
    """N x h x w maps within [0, 1], of the last feature map that is large enough."""
    maps: list[Tensor] = []

    def keep(_layer: nn.Module, _inputs: object, output: object) -> None:
        is_map = isinstance(output, Tensor) and output.ndim == 4
        if is_map and output.shape[2] == output.shape[3] >= LEAST_SIDE:  # type: ignore[attr-defined]
            maps[:] = [output]  # type: ignore[list-item]

    with nn.modules.module.register_module_forward_hook(keep):
        evidence = network(pictures).gather(1, labels[:, None]).sum()
    if not maps:
        return np.zeros((len(pictures), 1, 1), np.float32)
    [slopes] = torch.autograd.grad(evidence, maps)
    heat = (slopes.mean((2, 3), keepdim=True) * maps[0].detach()).sum(1).relu()
    return (heat / heat.amax((1, 2), keepdim=True).clamp(min=1e-30)).cpu().numpy()


def overlaid(picture: np.ndarray, heat: np.ndarray) -> np.ndarray:
    colours = colormaps["turbo"](cv2.resize(heat, picture.shape[1::-1]), bytes=True)[..., :3]
    return cv2.addWeighted(picture, 0.5, colours, 0.5, 0)
