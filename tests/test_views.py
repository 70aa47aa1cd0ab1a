"""Colour jitter, sketches and Grad-CAM."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torchvision.transforms.v2 import functional

from shiftcraft.errors import ShiftcraftError
from shiftcraft.reports.grad_cam import grad_cam
from shiftcraft.shapes import jitter, sketch

NOISE = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


@given(st.sampled_from(["brightness", "contrast", "saturation", "hue"]), st.floats(-1, 1))
def test_each_step_of_the_jitter_is_torchvisions(step, within):
    amount = within / 2 if step == "hue" else 1 + 0.8 * within
    theirs = getattr(functional, f"adjust_{step}")(functional.to_image(NOISE), amount)
    gap = np.abs(getattr(jitter, step)(NOISE, amount) - theirs.permute(1, 2, 0).int().numpy())
    # An 8-bit hue has steps of 1.4 degrees.
    assert gap.mean() < (3 if step == "hue" else 1)


def test_jitter_is_seeded_and_leaves_its_image_alone():
    image = NOISE.copy()
    first, again, other = (jitter.jitter(image, np.random.default_rng(s)) for s in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.array_equal(image, NOISE)


def sketch_weights():
    """Random, under the published file's names."""
    shapes = {"1": (64, 3, 7, 7), "4": (128, 64, 3, 3), "7": (256, 128, 3, 3)}
    shapes |= {f"{b}.conv_block.{at}": (256, 256, 3, 3) for b in range(10, 19) for at in (1, 6)}
    shapes |= {"19": (256, 128, 3, 3), "22": (128, 64, 3, 3)}
    torch.manual_seed(0)
    weights = {"model.26.weight": 0.02 * torch.randn(1, 64, 7, 7), "model.26.bias": torch.zeros(1)}
    for name, shape in shapes.items():
        weights[f"model.{name}.weight"] = 0.02 * torch.randn(shape)
        block, dot, place = name.rpartition(".")
        for part in ("weight", "bias", "running_mean", "running_var"):
            channels = shape[name in ("19", "22")]
            weights[f"model.{block}{dot}{int(place) + 1}.{part}"] = torch.rand(channels)
    return weights


def test_the_sketcher_loads_strictly_and_normalises_each_image_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(sketch, "SIDE", 16)
    weights, file = sketch_weights(), tmp_path / "generator.pth"
    torch.save(weights, file)
    drawn = sketch.Sketcher.load(file).draw(NOISE)
    assert drawn.shape == NOISE.shape and drawn.std() > 0
    torch.save(weights | {"model.2.running_mean": torch.full((64,), 9.0)}, file)
    assert np.array_equal(sketch.Sketcher.load(file).draw(NOISE), drawn)

    weights["model.10.conv_block.5.weight"] = weights.pop("model.10.conv_block.6.weight")
    torch.save(weights, file)
    with pytest.raises(ShiftcraftError, match=r"Photo-Sketching generator.*conv_block\.6"):
        sketch.Sketcher.load(file)


def test_grad_cam_shows_the_feature_that_speaks_for_the_class():
    head = nn.Linear(2, 2, bias=False)
    head.weight.data = torch.tensor([[1.0, -1], [-1, 1]])
    network = nn.Sequential(nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), head)
    features = torch.zeros(2, 2, 4, 4)
    features[:, 0, 0, :2], features[:, 1, 3, 3] = torch.tensor([2.0, 1]), 5
    expected = np.zeros((2, 4, 4))
    expected[0, 0, :2], expected[1, 3, 3] = [1, 0.5], 1
    assert np.array_equal(grad_cam(network, features.requires_grad_(), torch.arange(2)), expected)
