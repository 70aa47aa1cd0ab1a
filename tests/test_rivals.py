"""Each rival's defining computation by hand, and its state across a resume."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from shiftcraft.methods.losses import disagreement
from shiftcraft.methods.rivals import acvc, l2d, randconv, sagnet, selfreg
from shiftcraft.models.networks import Network
from shiftcraft.shapes.styles import StyleComplement, correlated, spread
from shiftcraft.shapes.views import picture
from shiftcraft.shifts.corruptions import CORRUPTIONS, corrupted
from shiftcraft.study.choices import GROUPS
from shiftcraft.training.batches import batches
from shiftcraft.training.devices import Device
from shiftcraft.training.loop import train
from tests.pictures import scene
from tests.test_training import CPU, RUN, Interrupted, pack, same_weights  # noqa: F401

KINDS = [selfreg.SelfReg, sagnet.SagNet, l2d.L2D, acvc.ACVC, randconv.RandConv]
LN3 = math.log(3)


def run_of(kind, **changes):
    run = replace(RUN, timm_name="test_resnet", size=32, views=("image",), batch_size=5)
    own = {"allowed": kind.overlaps, "embedding": getattr(kind, "embedding", None)}
    return replace(run, method=kind.__name__, **own | changes)


def method(kind, steps=30, **changes):
    run = run_of(kind, **changes)
    torch.manual_seed(0)
    return kind(run, Network(*run.architecture), CPU.autocast, steps).train()


@pytest.mark.parametrize("kind", KINDS)
def test_a_resumed_rival_ends_with_the_very_same_weights(pack, tmp_path, kind):  # noqa: F811
    # Of six epochs, SelfReg averages the last two.
    run, path = run_of(kind, epochs=6, epoch_steps=1), tmp_path / "checkpoint"
    for _ in range(5):
        with pytest.raises(KeyboardInterrupt):
            train(run, [pack], CPU, checkpoint=Interrupted(path, 0), kind=kind)
    resumed = train(run, [pack], CPU, checkpoint=Interrupted(path, 0), kind=kind).network
    assert same_weights(resumed, train(run, [pack], replace(CPU, threads=2), kind=kind).network)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_rival_steps_in_bfloat16(pack, kind, device):  # noqa: F811
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    run = run_of(kind, epochs=1, epoch_steps=1, batch_size=2)
    assert train(run, [pack], Device.choose(device, "bfloat16", threads=1), kind=kind).network


@pytest.mark.parametrize(
    ("kind", "shares"),
    [
        (selfreg.SelfReg, [1, 1, 1, 1]),
        (sagnet.SagNet, [1, 0.5, 0.0955, 0.0670]),
        (l2d.L2D, [1, 1, 0.1, 0.1]),
        (acvc.ACVC, [1, 1, 1, 0.1]),
        (randconv.RandConv, [0.01] * 4),
    ],
)
def test_each_rival_keeps_its_own_schedule(kind, shares):
    own = method(kind)
    rates = [own.optimiser.param_groups[0]["lr"] * own.schedule(step) for step in (0, 15, 24, 25)]
    assert [rate / RUN.lr for rate in rates] == pytest.approx(shares, abs=1e-4)
    on_adams_grid = method(kind, optimiser="adam", lr=RUN.lr / 100).optimiser.param_groups[0]
    assert on_adams_grid["lr"] == pytest.approx(rates[0])


def test_selfregs_distance_by_hand():
    own, first, second = torch.tensor([[0.0], [4]]), torch.tensor([1, 0]), torch.tensor([0, 1])
    # Each is 4 from its partner, and 1 from a blend of a quarter of that with itself.
    assert selfreg.distance(own, own, first, second, 0.25) == 0.25 * 16 + 0.75 * 1


@given(st.lists(st.integers(0, 3), min_size=1, max_size=20))
def test_selfregs_partners_are_each_image_once_and_of_the_same_class(labels):
    order = selfreg.partners(labels := torch.tensor(labels))
    assert sorted(order.tolist()) == list(range(len(labels)))
    assert torch.equal(labels[order], labels)


def test_selfreg_ends_with_the_mean_of_its_last_fifth_of_epochs(pack):  # noqa: F811
    own, seen = method(selfreg.SelfReg, steps=20, epochs=10), []
    batch = next(batches(own.run, [pack], range(1), CPU))
    for step in range(20):
        own.step(*batch, step)
        seen.append(own.network.head.bias.detach().clone())
    own.finish([batch])
    torch.testing.assert_close(own.network.head.bias, (seen[17] + seen[19]) / 2)
    assert own.network.backbone.bn1.num_batches_tracked == 1


def test_sagnets_two_randomisations_by_hand():
    # Means 1 and 20, variances 2 and 200; one rises and the other falls.
    maps, others = torch.tensor([[0.0, 2], [30, 10]]).view(2, 1, 1, 2), torch.tensor([1, 0])
    blended = sagnet.with_blended_style(maps, others, torch.tensor([0.0, 0.5]).view(2, 1, 1, 1))
    expected = [10, 30, 10.5 + 50.5**0.5, 10.5 - 50.5**0.5]
    assert blended.flatten().tolist() == pytest.approx(expected, abs=1e-3)
    swapped = sagnet.with_other_content(maps, others)
    assert swapped.flatten().tolist() == pytest.approx([2, 0, 10, 30], abs=1e-3)


def test_sagnets_style_branch_reaches_the_encoder_only_by_its_norms_and_clipped(pack, monkeypatch):  # noqa: F811
    monkeypatch.setattr(sagnet, "ADVERSARY_WEIGHT", 1e6)
    own = method(sagnet.SagNet)
    own.network.head.weight.data.zero_()
    own.backward(*next(batches(own.run, [pack], range(1), CPU)), 0)
    slopes = [weight.grad for weight in own.encoder.parameters()]
    assert not any(slope.any() for slope in slopes if slope.ndim == 4)
    assert torch.nn.utils.get_total_norm(slopes) == pytest.approx(0.1, rel=1e-3)
    assert own.style[-1].weight.grad.any()


@pytest.mark.parametrize("frozen", [True, False])
def test_freeze_norm_reaches_sagnets_style_branch(frozen):
    layers = method(sagnet.SagNet, freeze_norm=frozen).style.modules()
    assert {each.training for each in layers if hasattr(each, "running_mean")} == {not frozen}


def test_l2ds_losses_by_hand():
    codes, labels = torch.tensor([[1.0, 0], [0, 2], [0, 3], [4, 0]]), torch.tensor([0, 1, 0, 1])
    # Each code's partner is at right angles, and one of the other class lies along it.
    assert l2d.contrastive(codes, labels) == pytest.approx(math.log(2 + math.exp(1 / 0.07)))
    # A lone pair's distance is the middle width. The third class is absent.
    alone = 2 * 5 - 2 * sum(math.exp(-ratio) for ratio in (4, 2, 1, 0.5, 0.25))
    assert l2d.class_discrepancy(codes[:2], codes[2:], labels[:2], 3) == pytest.approx(
        2 * alone / 3
    )


def test_l2d_trains_its_generator_apart_from_the_network(pack):  # noqa: F811
    own = method(l2d.L2D)
    before = own.generator.styles[0].clone()
    own.step(*next(batches(own.run, [pack], range(1), CPU)), 0)
    assert not torch.equal(own.generator.styles[0], before)
    assert not any(weight in own.optimiser.state for weight in own.generator.parameters())


@given(st.integers(1, 17), st.integers(0, 12), st.integers(0, 2**31))
def test_the_generators_filters_are_pytorchs_convolutions(side, margin, seed):
    torch.manual_seed(seed)
    drawn = torch.randn(2, 3, *[side + margin] * 2), torch.randn(3, 3, side, side), torch.randn(3)
    for ours, theirs in ((correlated, torch.conv2d), (spread, torch.conv_transpose2d)):
        torch.testing.assert_close(ours(*drawn), theirs(*drawn), atol=1e-3, rtol=0)


def test_the_styled_view_is_random_in_training_and_fixed_in_testing():
    image = scene(0, 24, 24)
    drawn = [picture("styled", image, np.random.default_rng(seed)) for seed in (0, 0, 1)]
    assert np.array_equal(*drawn[:2]) and not np.array_equal(*drawn[1:])
    assert np.array_equal(picture("styled", image), picture("styled", image))


def test_disagreement_by_hand():
    # (3/4, 1/4) and (1/4, 3/4) are equally far from their mean.
    logits = torch.tensor([[LN3, 0]]), torch.tensor([[0, LN3]])
    assert disagreement(*logits) == pytest.approx(0.75 * math.log(1.5) + 0.25 * math.log(0.5))


def test_acvcs_attention_loss_by_hand():
    # The true class's maps are those of the test above. The other's are flat, then (3/4, 1/4).
    clean, other = torch.tensor([[[LN3, 0], [0, 0]]]), torch.tensor([[[0, LN3], [LN3, 0]]])
    apart = 0.75 * math.log(1.5) + 0.25 * math.log(0.5)
    peaks = (math.log(2) - math.log(0.75 * 0.25) / 2) / 2
    assert acvc.attention_loss(clean, other, torch.tensor([0])) == pytest.approx(apart + peaks)


def test_acvcs_class_maps_average_to_the_logits():
    own, pictures = method(acvc.ACVC).eval(), torch.from_numpy(scene(0, 64, 64))[None]
    torch.testing.assert_close(own.class_maps(pictures).mean(2), own.logits(pictures))


def test_each_corruption_follows_from_its_seed_and_changes_the_image():
    image = scene(0, 24, 24)
    assert len(CORRUPTIONS) == 22 and set(CORRUPTIONS.values()) == {None, *acvc.ACVC.overlaps}
    for name in CORRUPTIONS:
        first, again = (corrupted(image, name, 5, seed=1) for _ in range(2))
        assert np.array_equal(first, again), name
        assert first.shape == image.shape and not np.array_equal(first, image), name


def test_acvc_draws_no_corruption_of_a_group_that_is_held_out(monkeypatch):
    monkeypatch.setattr(acvc, "corrupted", lambda image, name, *_: name)
    own, rng = method(acvc.ACVC, allowed=GROUPS[5:]), np.random.default_rng(0)
    drawn = {own.pictures(scene(0, 8, 8), rng)[1] for _ in range(200)}
    assert {CORRUPTIONS[name] for name in drawn} == {None, *GROUPS[5:]}


def test_randconv_blends_an_image_with_its_convolution_by_hand(monkeypatch):
    own, images = method(randconv.RandConv), torch.zeros(1, 3, 5, 5)
    images[0, 0, 2, 2] = 27**0.5
    monkeypatch.setattr(randconv, "SIDES", [3])
    monkeypatch.setattr(torch, "randn", torch.ones)
    monkeypatch.setattr(torch, "rand", lambda _: 0.25)
    expected = 0.75 * images
    expected[..., 1:4, 1:4] += 0.25
    torch.testing.assert_close(own.filtered(images), expected)


def test_random_filters_leave_out_what_is_not_allowed():
    torch.manual_seed(0)
    grey, dot = torch.randn(1, 1, 20, 20).expand(1, 3, 20, 20), torch.zeros(1, 3, 20, 20)
    dot[..., 0, 0] = 1
    assert method(randconv.RandConv, allowed=["convolutional"]).filtered(grey).std(1).max() < 1e-6
    assert (
        method(randconv.RandConv, allowed=["color", "contrast"]).filtered(dot).count_nonzero() == 3
    )
    flat = method(randconv.RandConv, allowed=["convolutional"]).filtered(torch.ones_like(dot))
    torch.testing.assert_close(flat[..., 3:-3, 3:-3], torch.ones(1, 3, 14, 14))
    pictures = (100 + 20 * grey).permute(0, 2, 3, 1)
    plain = StyleComplement(20, recolours=False)(pictures, True)
    assert plain.std(3).max() < 1e-2 < (plain - pictures).std()
    torch.testing.assert_close(torch.std_mean(plain), torch.std_mean(pictures), atol=0.01, rtol=0)
    assert StyleComplement(20)(pictures, True).std(3).mean() > 1


@pytest.mark.parametrize("kind", [selfreg.SelfReg, sagnet.SagNet])
def test_a_rival_jitters_only_where_both_groups_are_allowed(kind):
    flat = np.full((40, 40, 3), (200, 90, 30), np.uint8)
    for allowed, changes in ((kind.overlaps, True), (["contrast"], False)):
        [shown] = method(kind, allowed=allowed).pictures(flat, np.random.default_rng(0))
        assert (shown != flat[0, 0]).any() == changes
