import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from shiftcraft.data.pack import Pack, encode_exactly, write_pack
from shiftcraft.methods import shape_bias
from shiftcraft.training.batches import batches
from shiftcraft.training.checkpoint import Checkpoint
from shiftcraft.training.devices import Device
from shiftcraft.training.loop import train
from shiftcraft.training.predict import logits
from shiftcraft.training.run import Run
from tests.pictures import figure
from tests.project import ROOT, run

CPU = Device.choose("cpu", "float32", threads=1)
RUN = Run(None, 2, ("image", "shape"), lr=0.02, seed=0, size=20, epochs=3, batch_size=4)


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
    def save_if_due(self, network, optimiser, history):
        super().save_if_due(network, optimiser, history)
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


def test_short_runs_save_nothing_and_a_damaged_checkpoint_is_ignored(pack, tmp_path):
    path = tmp_path / "checkpoint"
    whole = train(RUN, [pack], CPU, checkpoint=Checkpoint(path, 3600)).network
    assert not path.exists()
    path.write_bytes(b"cut")
    assert same_weights(train(RUN, [pack], CPU, checkpoint=Checkpoint(path, 3600)).network, whole)


def test_a_run_that_blows_up_is_diverged(pack):
    assert train(replace(RUN, lr=1e12), [pack], CPU).network is None


def test_the_rate_falls_a_hundredfold():
    assert [replace(RUN, epochs=2).rate(e) for e in range(3)] == pytest.approx([2e-2, 2e-3, 2e-4])


def test_the_loss_weighs_the_shapes_and_divides_by_all_rows():
    outputs = torch.tensor([[0.5, 0.5], [0.25, 0.75], [0.1, 0.9], [0.8, 0.2]]).log()
    loss = shape_bias.loss(torch.nn.Identity(), outputs, torch.tensor([0, 1]), shape_weight=0.5)
    assert loss.item() == pytest.approx(-(np.log(0.5 * 0.75) + 0.5 * np.log(0.1 * 0.2)) / 4)
    loss = shape_bias.loss(torch.nn.Identity(), outputs[:3], torch.tensor([0, 1]), shape_weight=0.5)
    assert loss.item() == pytest.approx(-(np.log(0.5 * 0.75) + 0.5 * np.log(0.1)) / 3)


@pytest.mark.parametrize(("batch_size", "sizes"), [(3, [3, 3, 4]), (4, [4, 4, 2]), (10, [10])])
def test_a_partial_batch_is_kept_but_never_as_a_single_image(pack, batch_size, sizes):
    epoch = batches(replace(RUN, batch_size=batch_size), [pack], range(1), CPU)
    assert [len(labels) for _, labels in epoch] == sizes


def test_an_epoch_shows_each_image_once_in_a_uniformly_drawn_copy(tmp_path):
    copies = [
        make_pack(
            tmp_path / str(copy), [np.full((8, 8, 3), (i, copy, 0), np.uint8) for i in range(90)]
        )
        for copy in range(3)
    ]
    epoch = list(batches(replace(RUN, batch_size=64), copies, range(1), CPU))
    assert [len(labels) for _, labels in epoch] == [64, 26]
    index, copy, _ = torch.cat([pictures[: len(labels), 0, 0] for pictures, labels in epoch]).T
    assert sorted(index.tolist()) == list(range(90))
    assert torch.equal(torch.cat([labels for _, labels in epoch]), index.long() % 2)
    assert min(copy.bincount(minlength=3)) > 15


def are_btes(pictures):
    return [set(picture.unique().tolist()) <= {0, 255} for picture in pictures]


@pytest.mark.parametrize(
    ("change", "btes"),
    [
        ({"views": ["image"]}, [False] * 10),
        ({"views": ["shape"]}, [True] * 10),
        ({"views": ["image", "sobel"]}, [False] * 20),
        ({}, [False] * 10 + [True] * 10),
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
        "import shiftcraft.training.loop, shiftcraft.training.predict, benchmarks.speed;"
        "print('imported')"
    )
    assert "imported" in run(sys.executable, "-c", program, cwd=ROOT)


def test_planning_imports_no_heavy_library():
    program = "import sys, shiftcraft.sweep.planner, shiftcraft.cli; print(*sys.modules)"
    imported = set(run(sys.executable, "-c", program, cwd=ROOT).split())
    assert not imported & {"torch", "cv2", "numba", "pandas", "numpy"}
