import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from shiftcraft.data.pack import Pack, encode_exactly, write_pack
from shiftcraft.methods import shape_bias
from shiftcraft.methods.rules.parts import Rule
from shiftcraft.methods.run import Run
from shiftcraft.study.variants import RULES
from shiftcraft.training.batches import batches
from shiftcraft.training.checkpoint import Checkpoint
from shiftcraft.training.devices import Device
from shiftcraft.training.loop import train
from shiftcraft.training.predict import logits
from shiftcraft.training.sampling import samples
from tests.pictures import figure
from tests.project import ROOT, run

CPU = Device.choose("cpu", "float32", threads=1)
RUN = Run(None, 2, ("image", "shape"), lr=0.02, seed=0, size=20, epochs=3, batch_size=4)
SEVERAL = replace(RUN, views=("image", "jitter"), sources=2, optimiser="adam", lr=5e-4)


def make_pack(folder, images):
    folder.mkdir()
    write_pack(folder, map(encode_exactly, images), np.arange(len(images)) % 2)
    return Pack(folder)


@pytest.fixture
def pack(tmp_path):
    return make_pack(tmp_path / "pack", [figure(["bar", "box"][i % 2], i) for i in range(10)])


def same_weights(first, second):
    pairs = zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    return all(torch.equal(a, b) for a, b in pairs)


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "float32"), ("cpu", "bfloat16"), ("cuda", "auto")],
)
def test_a_network_learns(pack, device, precision):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    device = Device.choose(device, precision, threads=1)
    network, history = train(replace(RUN, epochs=15, lr=0.05), [pack], device)
    assert history[-1]["loss"] < history[0]["loss"] / 2
    outputs = logits(network, pack.__getitem__, len(pack), 20, device)
    np.testing.assert_array_equal(outputs.argmax(1), pack.labels)


def test_the_same_seed_gives_the_same_weights_whatever_prepares_the_batches(pack):
    first = train(RUN, [pack], CPU).network
    assert same_weights(first, train(RUN, [pack], replace(CPU, threads=3)).network)
    assert not same_weights(first, train(replace(RUN, seed=1), [pack], CPU).network)


class Interrupted(Checkpoint):
    def save_if_due(self, method, past):
        super().save_if_due(method, past)
        raise KeyboardInterrupt


@pytest.mark.parametrize("timm_name", [None, "test_resnet", "test_vit"])
def test_a_resumed_run_ends_with_the_very_same_weights(pack, tmp_path, timm_name):
    run, path = replace(RUN, timm_name=timm_name, size=32), tmp_path / "checkpoint"
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(run, [pack], CPU, checkpoint=Interrupted(path, 0))
    resumed, whole = (
        train(run, [pack], CPU, checkpoint=Interrupted(path, 0)),
        train(run, [pack], CPU),
    )
    assert same_weights(resumed.network, whole.network)
    assert [e["loss"] for e in resumed.history] == [e["loss"] for e in whole.history]


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_learns_and_resumes_to_the_very_same_weights(pack, tmp_path, rule):
    run = replace(SEVERAL, rule=rule, tau=3 if rule == "SGGV" else None, epochs=4, epoch_steps=2)
    run, path = replace(run, timm_name="test_resnet", size=32), tmp_path / "checkpoint"
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            train(run, [pack] * 2, CPU, checkpoint=Interrupted(path, 0))
    resumed = train(run, [pack] * 2, CPU, checkpoint=Interrupted(path, 0)).network
    assert same_weights(resumed, train(run, [pack] * 2, CPU).network)
    history = train(replace(run, timm_name=None, size=16, epoch_steps=4), [pack] * 2, CPU).history
    assert min(epoch["loss"] for epoch in history[1:]) < 0.9 * history[0]["loss"]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_steps_in_bfloat16(pack, rule, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    run = replace(SEVERAL, rule=rule, epochs=1, epoch_steps=1, batch_size=2, size=16)
    [epoch] = train(run, [pack] * 2, Device.choose(device, "bfloat16", threads=1)).history
    assert epoch["loss"] == pytest.approx(np.log(2), abs=0.1)


def test_the_first_best_epoch_is_kept_even_across_a_resume(pack, tmp_path):
    run, path = replace(RUN, optimiser="adam", lr=1e-3, epochs=4), tmp_path / "checkpoint"
    scores = iter([1, 5, 5, 2])
    options = {"checkpoint": Interrupted(path, 0), "judge": lambda _: next(scores)}
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            train(run, [pack], CPU, **options)
    network, history = train(run, [pack], CPU, **options)
    assert [epoch["validation"] for epoch in history] == [1, 5, 5, 2]
    assert same_weights(network, train(replace(run, epochs=2), [pack], CPU).network)


def test_short_runs_save_nothing_and_a_damaged_checkpoint_is_ignored(pack, tmp_path):
    path = tmp_path / "checkpoint"
    whole = train(RUN, [pack], CPU, checkpoint=Checkpoint(path, 3600)).network
    assert not path.exists()
    path.write_bytes(b"cut")
    assert same_weights(train(RUN, [pack], CPU, checkpoint=Checkpoint(path, 3600)).network, whole)


def test_a_run_that_blows_up_is_diverged(pack):
    assert train(replace(RUN, lr=1e12), [pack], CPU).network is None


def test_the_rate_falls_a_hundredfold():
    assert [replace(RUN, epochs=2).schedule(e) for e in range(3)] == pytest.approx([1, 0.1, 0.01])


def test_the_loss_weighs_the_shapes_and_divides_by_all_rows():
    outputs = torch.tensor([[0.5, 0.5], [0.25, 0.75], [0.1, 0.9], [0.8, 0.2]]).log()
    loss = shape_bias.loss(outputs, torch.tensor([0, 1]), shape_weight=0.5)
    assert loss.item() == pytest.approx(-(np.log(0.5 * 0.75) + 0.5 * np.log(0.1 * 0.2)) / 4)
    loss = shape_bias.loss(outputs[:3], torch.tensor([0, 1]), shape_weight=0.5)
    assert loss.item() == pytest.approx(-(np.log(0.5 * 0.75) + 0.5 * np.log(0.1)) / 3)


@pytest.mark.parametrize(("batch_size", "sizes"), [(3, [3, 3, 4]), (4, [4, 4, 2]), (10, [10])])
def test_a_partial_batch_is_kept_but_never_as_a_single_image(pack, batch_size, sizes):
    epoch = batches(replace(RUN, batch_size=batch_size), [pack], range(1), CPU)
    assert [len(labels) for _, labels in epoch] == sizes


def test_an_epoch_shows_each_image_once_in_a_uniformly_drawn_copy(tmp_path):
    copies = [numbered(tmp_path / str(copy), 90, copy) for copy in range(3)]
    epoch = list(batches(replace(RUN, batch_size=64), copies, range(1), CPU))
    assert [len(labels) for _, labels in epoch] == [64, 26]
    index, copy, _ = torch.cat([pictures[: len(labels), 0, 0] for pictures, labels in epoch]).T
    assert sorted(index.tolist()) == list(range(90))
    assert torch.equal(torch.cat([labels for _, labels in epoch]), index.long() % 2)
    assert min(copy.bincount(minlength=3)) > 15


def numbered(folder, count, mark):
    return make_pack(folder, [np.full((8, 8, 3), (i, mark, 0), np.uint8) for i in range(count)])


@given(st.lists(st.integers(2, 30), min_size=2, max_size=4), st.integers(2, 9), st.integers(1, 5))
def test_sources_take_turns_and_each_is_gone_through_in_whole_laps(sizes, batch_size, steps):
    run = replace(RUN, batch_size=batch_size, epoch_steps=steps)
    drawn = list(samples(run, sizes, range(4)))
    assert drawn[2 * steps :] == list(samples(run, sizes, range(2, 4)))
    assert [[s.source for s in step] for step in drawn] == [[*range(len(sizes))] * batch_size] * (
        4 * steps
    )
    for source, size in enumerate(sizes):
        rows = [sample.row for step in drawn for sample in step if sample.source == source]
        for start in range(0, len(rows) - size + 1, size):
            assert sorted(rows[start : start + size]) == list(range(size))


@pytest.mark.parametrize("paired", [True, False])
def test_views_show_the_same_images_only_if_paired_and_each_has_its_label(tmp_path, paired):
    packs = [numbered(tmp_path / str(mark), 40, mark) for mark in range(4)]
    run = replace(SEVERAL, views=("image", "sketch"), rule="SGGV", paired=paired, batch_size=8)
    pictures, labels = next(batches(run, packs[:2], range(1), CPU, sketches=packs[2:]))
    parts = Rule(run, torch.nn.Linear(1, 1), CPU.autocast, 1).parts(pictures, labels)
    assert [part.pictures[:, 0, 0, 1].tolist() for part in parts] == [[m] * 8 for m in range(4)]
    rows = [part.pictures[:, 0, 0, 0].long() for part in parts]
    assert all(torch.equal(own % 2, part.labels) for own, part in zip(rows, parts, strict=True))
    assert torch.equal(rows[0], rows[2]) == torch.equal(rows[1], rows[3]) == paired


def test_a_sketch_is_cropped_and_flipped_as_its_image_is(pack):
    run = replace(RUN, views=("image", "sketch"), rule="SGGV", batch_size=10)
    [(pictures, _)] = batches(run, [pack], range(1), CPU, sketches=[pack])
    assert torch.equal(*pictures.chunk(2))


def are_btes(pictures):
    return [set(picture.unique().tolist()) <= {0, 255} for picture in pictures]


@pytest.mark.parametrize(
    ("change", "btes"),
    [
        ({"views": ["image"]}, [False] * 10),
        ({"views": ["shape"]}, [True] * 10),
        ({"views": ["image", "sobel"]}, [False] * 20),
        ({}, [False] * 10 + [True] * 10),
        ({"views": ["image", "edge", "bte", "jitter"]}, [False] * 20 + [True] * 10 + [False] * 10),
        ({"bte_share": 0.3}, [False] * 10 + [True] * 3),
    ],
)
def test_a_batch_holds_the_views_of_its_variant(pack, change, btes):
    [(pictures, _)] = batches(replace(RUN, batch_size=10, **change), [pack], range(1), CPU)
    assert are_btes(pictures) == btes


def test_a_share_of_btes_leaves_the_rest_of_the_batch_as_it_was(pack):
    whole, part = (
        next(batches(replace(RUN, bte_share=share), [pack], range(1), CPU))[0] for share in (1, 0.5)
    )
    assert torch.equal(part, whole[:6])


def test_bte_as_a_group_is_drawn_as_often_as_any_copy(pack):
    run = replace(RUN, views=["image"], bte_as_group=True)
    shown = torch.cat([pictures for pictures, _ in batches(run, [pack] * 3, range(60), CPU)])
    assert np.mean(are_btes(shown)) == pytest.approx(1 / 4, abs=0.06)


def test_training_and_benchmarks_import_on_a_bare_pytorch_image():
    absent = ["snakemake", "dvc", "imgaug", "pydantic"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent}));"
        "import shiftcraft.training.loop, shiftcraft.training.predict, benchmarks.gpu;"
        "print('imported')"
    )
    assert "imported" in run(sys.executable, "-c", program, cwd=ROOT)


def test_planning_imports_no_heavy_library():
    program = "import sys, shiftcraft.sweep.planner, shiftcraft.cli; print(*sys.modules)"
    imported = set(run(sys.executable, "-c", program, cwd=ROOT).split())
    assert not imported & {"torch", "cv2", "numba", "pandas", "numpy"}
