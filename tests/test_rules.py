"""The gradient rules, by hand and against their plain formulas."""

import math
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from torch import nn
from torch.nn.functional import cross_entropy

import shiftcraft
from shiftcraft.methods.lookup import METHODS
from shiftcraft.methods.rules import irm, mixup, tally
from shiftcraft.methods.rules.pcgrad import project
from shiftcraft.methods.run import Run
from shiftcraft.training.devices import Device

AUTOCAST = Device.choose("cpu", "float32").autocast
RUN = Run(None, 2, ("image",), lr=0.1, seed=0, size=16, epochs=1)
# Small whole numbers give ties and exact zeros often, and sums that are exact in any order.
stacks = arrays(
    np.float32, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(-3, 3)
).map(torch.from_numpy)


def stacked_vote(gradients, tau):
    up, down = gradients > 0, gradients < 0
    losing = torch.where(down.sum(0) >= tau, (gradients * down).sum(0), 0)
    return torch.where(up.sum(0) >= tau, (gradients * up).sum(0), losing)


def agreed(gradients):
    return gradients.sign().sum(0).abs() == len(gradients)


def test_the_vote_by_hand():
    entries = {
        "unanimous": ([1, 2, 3, 4], [10, 10, 10]),
        "one outlier": ([-1, -2, -3, 100], [-6, -6, 0]),
        "a tie, which goes to the positive": ([1, 2, -30, -40], [3, 0, 0]),
        "zeros are not negative": ([0, 0, -0.0, -5], [0, 0, 0]),
        "nor positive": ([0, 1, 1, 1], [3, 3, 0]),
    }
    gradients, expected = (
        torch.tensor(own).float().T for own in zip(*entries.values(), strict=True)
    )
    assert torch.equal(torch.stack([shiftcraft.vote(gradients, t) for t in (2, 3, 4)]), expected)


@given(stacks, st.data())
def test_running_sums_equal_the_stacked_formula_in_any_order(gradients, data):
    tau, before = data.draw(st.integers(1, len(gradients))), gradients.clone()
    order = data.draw(st.permutations(range(len(gradients))))
    assert torch.equal(shiftcraft.vote(gradients, tau), stacked_vote(gradients, tau))
    assert torch.equal(shiftcraft.vote(gradients[order], tau), stacked_vote(gradients, tau))
    assert torch.equal(gradients, before)


@pytest.mark.parametrize("shape", [(300, 50), (3, 2 * tally.PIECE_ENTRIES + 7)])
def test_the_vote_holds_for_very_many_gradients_or_entries(shape):
    gradients = torch.randint(-1, 9, shape, generator=torch.Generator().manual_seed(0)).double()
    gradients[:, 0] = 1
    tau = math.ceil(2 * len(gradients) / 3)
    assert torch.equal(shiftcraft.vote(gradients, tau), stacked_vote(gradients, tau))


@pytest.mark.parametrize(("shape", "tau"), [((3, 2), 0), ((3, 2), 4), ((3, 2), 0.67), ((3,), 1)])
def test_the_vote_refuses_what_it_cannot_count(shape, tau):
    with pytest.raises(ValueError, match=r"from 1 to L = 3|L x K"):
        shiftcraft.vote(torch.ones(shape), tau)


def test_a_gradient_that_is_not_a_number_is_not_outvoted():
    assert shiftcraft.vote(torch.tensor([[1.0], [math.nan], [-1.0]]), 3).isnan().all()


def method(rule, network, sources, steps=10, **changes):
    run = replace(RUN, rule=rule, sources=sources, **changes)
    return METHODS[rule](run, network, AUTOCAST, steps).train()


def combined(rule, gradients, **changes):
    """What a step makes of these gradients, times their number, and what it measures."""
    network = nn.Linear(gradients.shape[1], 1, bias=False)
    own = method(rule, network, len(gradients), **changes)
    own.part_loss = lambda part: len(gradients) * network(part.pictures).sum()
    measures = own.backward(gradients, torch.zeros(len(gradients)), 0)
    return network.weight.grad[0], measures


@pytest.mark.parametrize(
    ("rule", "tau", "expected", "kept"),
    [
        ("Deep-All", None, [6, -2, 3], None),
        ("Agr-Sum", None, [6, 0, 0], 1),
        ("SGGV", 2, [6, 2, 3], 3),
    ],
)
def test_a_step_by_hand(rule, tau, expected, kept):
    gradient, measures = combined(rule, torch.tensor([[1.0, 1, 0], [2, 1, 1], [3, -4, 2]]), tau=tau)
    assert (gradient.tolist(), measures.get("kept")) == (expected, kept)
    assert not kept or measures["kept_share"] == pytest.approx(kept / 3)


@given(stacks)
def test_deep_all_is_the_sum_and_a_tau_of_all_is_agr_sum(gradients):
    torch.testing.assert_close(combined("Deep-All", gradients)[0], gradients.sum(0))
    expected = gradients.sum(0) * agreed(gradients)
    torch.testing.assert_close(combined("Agr-Sum", gradients)[0], expected)
    torch.testing.assert_close(combined("SGGV", gradients, tau=len(gradients))[0], expected)
    assert torch.equal(shiftcraft.vote(gradients, len(gradients)), expected)


@given(stacks)
def test_agr_rand_differs_from_agr_sum_only_in_conflicts(gradients):
    gradient, same = combined("Agr-Rand", gradients)[0], agreed(gradients)
    torch.testing.assert_close(gradient[same], gradients.sum(0)[same])
    assert (gradient[~same] != 0).all() if same.any() else not gradient.any()


def test_agr_rand_scales_its_noise_by_the_agreed_entries():
    torch.manual_seed(0)
    gradients = torch.tensor([[1.0, -2, *[9] * 5000], [1, -4, *[-9] * 5000]])
    noise = combined("Agr-Rand", gradients)[0][2:]
    assert [noise.mean(), noise.std()] == pytest.approx([0, (2 + 6) / 2], abs=0.15)


def test_pcgrad_by_hand():
    # (1, 0) becomes (0.5, 0.5), and (-1, 1) becomes (0, 1). Zeros oppose nothing.
    gradient, _ = combined("PCGrad", torch.tensor([[1.0, 0], [-1, 1], [0, 0]]))
    assert gradient.tolist() == pytest.approx([0.5, 1.5])


@given(stacks, st.data())
def test_pcgrad_equals_projecting_the_gradients_themselves(gradients, data):
    gradients, order = gradients.double(), data.draw(st.permutations(range(len(gradients))))
    projected = gradients.clone()
    for number, own in enumerate(projected):
        for other in (gradients[each] for each in order if each != number):
            if own @ other < 0:
                own -= own @ other / (other @ other) * other
    torch.testing.assert_close(project(gradients, order), projected.sum(0))


@pytest.fixture
def problem():
    """A linear network, a batch of two sources, and their losses under any network."""
    torch.manual_seed(0)
    network, points, labels = nn.Linear(3, 2, bias=False), torch.randn(8, 3), torch.arange(8) // 4

    def losses(own):
        return torch.stack([cross_entropy(own(points[s::2]), labels[s::2]) for s in range(2)])

    return network, (points, labels), losses


def slope(loss, network):
    return torch.autograd.grad(loss, network.weight)[0]


def test_the_irm_penalty_by_hand():
    # Each image's slope is sum(p z) - z_y: -ln(3) / 4 where it is right, and 3 ln(3) / 4 where not.
    logits = torch.tensor([[math.log(3), 0]] * 2)
    assert irm.penalty(logits, torch.tensor([0, 1])) == pytest.approx(-3 * math.log(3) ** 2 / 16)


@pytest.mark.parametrize(
    ("step", "weight", "restarts"), [(4, 1, False), (5, 100, True), (6, 100, False)]
)
def test_irm_grows_strict_halfway_and_restarts_its_optimiser(problem, step, weight, restarts):
    network, (points, labels), losses = problem
    own, factor, penalty = method("IRM", network, 2), torch.ones((), requires_grad=True), 0
    for source in range(2):
        halves = [slice(source + start, None, 4) for start in (0, 2)]
        risks = [cross_entropy(factor * network(points[half]), labels[half]) for half in halves]
        penalty += math.prod(torch.autograd.grad(r, factor, create_graph=True)[0] for r in risks)
    expected = slope(losses(network).mean() + weight * penalty / 2, network)
    own.optimiser.state[network.weight]["mark"] = 1
    own.backward(points, labels, step)
    torch.testing.assert_close(network.weight.grad, expected, atol=1e-4, rtol=1e-4)
    assert (not own.optimiser.state) == restarts


@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_mldg_adds_the_other_sources_gradient_after_a_trial_step(problem, optimiser):
    network, batch, losses = problem
    expected, before = 0, network.weight.clone()
    for trained in range(2):
        first, stepped = slope(losses(network)[trained], network), deepcopy(network)
        stepped.weight.data -= RUN.lr * (first if optimiser == "sgd" else first.sign())
        expected += (first + slope(losses(stepped)[1 - trained], stepped)) / 2
    method("MLDG", network, 2, optimiser=optimiser).backward(*batch, 0)
    torch.testing.assert_close(network.weight.grad, expected)
    assert torch.equal(network.weight, before)


def test_mixup_blends_pictures_and_labels_across_sources(problem, monkeypatch):
    network, (points, _), _ = problem
    monkeypatch.setattr(mixup.Beta, "sample", lambda _: torch.tensor(0.25))
    blends = [0.25 * points[s::2] + 0.75 * points[1 - s :: 2] for s in range(2)]
    soft = torch.tensor([[0.25, 0.75]] * 4 + [[0.75, 0.25]] * 4)
    expected = slope(cross_entropy(network(torch.cat(blends)), soft), network)
    method("Mixup", network, 2).backward(points, torch.arange(8) % 2, 0)
    torch.testing.assert_close(network.weight.grad, expected)


def test_group_dro_weighs_each_source_by_the_exponential_of_its_losses_so_far(problem):
    network, batch, losses = problem
    own = method("GroupDRO", network, 2)
    for step in range(50):
        network.zero_grad()
        own.backward(*batch, step)
    shares = (50 * 0.01 * losses(network).detach()).softmax(0)
    assert abs(shares[0] - 0.5) > 0.01
    torch.testing.assert_close(network.weight.grad, slope(shares @ losses(network), network))


@pytest.mark.parametrize(("frozen", "mean"), [(False, 0.1 * 2), (True, 0)])
def test_only_the_first_view_moves_the_statistics_and_none_if_they_are_frozen(frozen, mean):
    network = nn.Sequential(nn.BatchNorm1d(1), nn.Linear(1, 2))
    own = method("SGGV", network, 1, views=("image", "edge"), freeze_norm=frozen)
    own.backward(torch.tensor([[1.0], [3], [50], [70]]), torch.tensor([0, 1]), 0)
    assert network[0].running_mean.item() == pytest.approx(mean)
