import sys
from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import conv2d

from shiftcraft.training import fourier, winograd
from shiftcraft.training.shortcuts import Taking
from tests.project import ROOT, run

each_shortcut = pytest.mark.parametrize("way", [winograd, fourier], ids=["winograd", "fourier"])


def assert_close(found, expected, share=1e-3):
    assert found.shape == expected.shape
    assert (found - expected).norm() <= share * expected.norm()


def assert_is_direct(convolve, leaves, pad, share=1e-3):
    found, expected = convolve(*leaves).float(), conv2d(*leaves, padding=pad)
    assert_close(found, expected, share)
    gradients = (torch.autograd.grad(each, leaves, expected) for each in (found, expected))
    for pair in zip(*gradients, strict=True):
        assert_close(*pair, share)


def refuse(*_):
    pytest.fail("it took the shortcut")


@st.composite
def convolutions(draw):
    torch.manual_seed(draw(st.integers(0, 2**31)))
    side, pad = draw(st.sampled_from([3, 5])), draw(st.integers(0, 2))
    count, inputs, outputs = (draw(st.integers(1, 4)) for _ in range(3))
    sides = [draw(st.integers(max(1, side - 2 * pad), 17)) for _ in range(2)]
    shapes = (count, inputs, *sides), (outputs, inputs, side, side)
    return [torch.randn(shape, requires_grad=True) for shape in shapes], pad


@pytest.fixture
def taken(way):
    with patch.object(way, "convolve", wraps=way.convolve) as convolve:
        yield convolve


@given(convolutions(), st.integers(1, 30), st.data())
def test_winograds_outputs_and_gradients_are_a_direct_convolutions(convolution, tiles, data):
    leaves, pad = convolution
    step = data.draw(st.integers(2, len(winograd.POINTS) + 2 - leaves[1].shape[-1]))
    with patch.object(winograd, "TILES", tiles):
        assert_is_direct(lambda *both: winograd.convolve(*both, pad, step), leaves, pad)


@given(convolutions())
def test_fouriers_outputs_and_gradients_are_a_direct_convolutions(convolution):
    leaves, pad = convolution
    assert_is_direct(lambda *both: fourier.convolve(*both, pad), leaves, pad)


def test_fourier_stays_within_a_percent_in_bfloat16():
    torch.manual_seed(0)
    leaves = [torch.rand(2, 32, 6, 6).requires_grad_(), torch.randn(32, 32, 3, 3).requires_grad_()]
    rounded = torch.autocast("cpu", torch.bfloat16)(lambda *both: fourier.convolve(*both, 1))
    assert_is_direct(rounded, leaves, 1, share=0.01)


@each_shortcut
def test_a_layer_predicts_and_then_gives_the_gradient_of_a_gradient(way, taken):
    torch.manual_seed(0)
    layer, maps = nn.Conv2d(64, 64, 5, padding=2), torch.randn(32, 64, 5, 4, requires_grad=True)

    def second_derivative():
        [first] = torch.autograd.grad(layer(maps).square().sum(), maps, create_graph=True)
        return torch.autograd.grad(first.square().sum(), layer.weight)[0]

    outputs, expected = layer(maps), second_derivative()
    with Taking(way.shortcut):
        with torch.inference_mode():
            assert_close(layer(maps), outputs)
        assert_close(second_derivative(), expected)
    assert taken.call_count == 2


@each_shortcut
@pytest.mark.parametrize(("count", "size", "side"), [(1, 3, 3), (16, 12, 1), (16, 12, 11)])
def test_a_shortcut_that_saves_nothing_is_not_taken(way, count, size, side):
    maps, kernels = torch.randn(count, 64, size, size), torch.randn(64, 64, side, side)
    assert way.shortcut(maps, kernels, 0) is None


@pytest.mark.parametrize(
    "options",
    [
        {"stride": 2},
        {"dilation": 2},
        {"groups": 2},
        {"padding": "same"},
        {"padding": (0, 1)},
        {"padding": 3},
        {"kernel_size": (3, 5)},
        {"out_channels": 8},
    ],
)
def test_other_convolutions_are_left_alone(options):
    layer = nn.Conv2d(**{"in_channels": 64, "out_channels": 64, "kernel_size": 3} | options)
    maps = torch.randn(2, 64, 12, 12)
    with Taking(refuse):
        found = layer(maps)
    assert torch.equal(found, layer(maps))


def test_winograd_leaves_other_precisions_alone():
    maps, kernels = torch.randn(16, 32, 12, 12), torch.randn(32, 32, 3, 3)
    assert winograd.shortcut(maps, kernels, 1) is not None
    assert winograd.shortcut(maps.double(), kernels.double(), 1) is None


def test_torch_func_takes_the_direct_way():
    layer, maps = nn.Conv2d(32, 32, 3), torch.randn(16, 32, 14, 14)
    gradient = torch.func.grad(lambda own: layer(own).sum())
    with Taking(refuse):
        found = gradient(maps)
    assert torch.equal(found, gradient(maps))


def test_the_callers_threads_stay_and_its_forked_workers_live():
    program = """
import torch
from shiftcraft.training.winograd import convolve
def centre(_=None):
    return convolve(torch.ones(2, 1, 4, 4), torch.ones(1, 1, 3, 3), 1, 2)[1, 0, 1, 1].item()
torch.set_num_threads(3)
assert centre() == 9 and torch.get_num_threads() == 3
forked = {"num_workers": 1, "multiprocessing_context": "fork"}
assert list(torch.utils.data.DataLoader([0], collate_fn=centre, **forked)) == [9]
"""
    run(sys.executable, "-c", program, cwd=ROOT)
