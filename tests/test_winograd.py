import sys
from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import conv2d

from shiftcraft.training import winograd
from shiftcraft.training.winograd import POINTS, Winograd, convolve
from tests.project import ROOT, run


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert (found - expected).norm() <= 1e-3 * expected.norm()


@pytest.fixture
def steps(monkeypatch):
    taken = []
    monkeypatch.setattr(winograd, "convolve", lambda *all: taken.append(all[-1]) or convolve(*all))
    return taken


@given(st.data(), st.sampled_from([3, 5]), st.integers(0, 2), st.integers(0, 2**31))
def test_outputs_and_gradients_are_a_direct_convolutions(data, side, pad, seed):
    torch.manual_seed(seed)
    step = data.draw(st.integers(2, len(POINTS) + 2 - side))
    count, inputs, outputs = (data.draw(st.integers(1, 4)) for _ in range(3))
    sides = [data.draw(st.integers(side + 1, 17)) for _ in range(2)]
    shapes = (count, inputs, *sides), (outputs, inputs, side, side), (outputs,)
    leaves = [torch.randn(shape, requires_grad=True) for shape in shapes]
    with patch.object(winograd, "TILES", data.draw(st.integers(1, 30))):
        found = convolve(*leaves, pad, step)
    expected = conv2d(*leaves, padding=pad)
    assert_close(found, expected)
    gradients = (torch.autograd.grad(each, leaves, expected) for each in (found, expected))
    for pair in zip(*gradients, strict=True):
        assert_close(*pair)


def test_a_penalty_on_a_gradient_has_its_gradient(steps):
    torch.manual_seed(0)
    layer, maps = nn.Conv2d(32, 32, 3, padding=1), torch.randn(16, 32, 9, 9, requires_grad=True)

    def second_derivative():
        [first] = torch.autograd.grad(layer(maps).square().sum(), maps, create_graph=True)
        return torch.autograd.grad(first.square().sum(), layer.weight)[0]

    expected = second_derivative()
    with Winograd():
        assert_close(second_derivative(), expected)
    assert len(steps) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"stride": 2},
        {"dilation": 2},
        {"groups": 2},
        {"padding": "same"},
        {"padding": (0, 1)},
        {"padding": 3},
        {"kernel_size": 1},
        {"kernel_size": (3, 5)},
        {"kernel_size": 11},
        {"out_channels": 8},
        {"dtype": torch.float64},
    ],
)
def test_other_convolutions_are_left_alone(options, steps):
    layer = nn.Conv2d(**{"in_channels": 64, "out_channels": 64, "kernel_size": 3} | options)
    maps = torch.randn(16, 64, 12, 12, dtype=layer.weight.dtype)
    with Winograd():
        found = layer(maps)
    assert torch.equal(found, layer(maps))
    assert not steps


def test_torch_func_takes_the_direct_way(steps):
    layer, maps = nn.Conv2d(32, 32, 3), torch.randn(16, 32, 14, 14)
    gradient = torch.func.grad(lambda own: layer(own).sum())
    with Winograd():
        found = gradient(maps)
    assert torch.equal(found, gradient(maps))
    assert not steps


def test_the_callers_threads_stay_and_its_forked_workers_live():
    program = """
import torch
from shiftcraft.training.winograd import convolve
def centre(_=None):
    return convolve(torch.ones(2, 1, 4, 4), torch.ones(1, 1, 3, 3), None, 1, 2)[1, 0, 1, 1].item()
torch.set_num_threads(3)
assert centre() == 9 and torch.get_num_threads() == 3
assert list(torch.utils.data.DataLoader([0], num_workers=1, collate_fn=centre)) == [9]
"""
    run(sys.executable, "-c", program, cwd=ROOT)
