import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from shiftcraft.data.pack import Pack, encode_exactly, write_pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.methods import shape_bias
from shiftcraft.models.networks import Network, pretrained_backbone, save_weights, timm_model
from shiftcraft.study.choices import BACKBONES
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
    outputs = torch.tensor([[[0.5, 0.5], [0.25, 0.75]], [[0.1, 0.9], [0.8, 0.2]]]).log()
    loss = shape_bias.loss(torch.nn.Identity(), outputs, torch.tensor([0, 1]), shape_weight=0.5)
    assert loss.item() == pytest.approx(-(np.log(0.5 * 0.75) + 0.5 * np.log(0.1 * 0.2)) / 4)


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
    index, copy, _ = torch.cat([views[0, :, 0, 0] for views, _ in epoch]).T
    assert sorted(index.tolist()) == list(range(90))
    assert torch.equal(torch.cat([labels for _, labels in epoch]), index.long() % 2)
    assert min(copy.bincount(minlength=3)) > 15


@pytest.mark.parametrize(("name", "mean"), [("resnet18", 0.485), ("vit_s", 0.5), ("lenet", 0.5)])
def test_each_backbone_takes_uint8_pictures(name, mean):
    network = Network(BACKBONES[name].timm_name, 32, 7).eval()
    assert network(torch.zeros(2, 32, 32, 3, dtype=torch.uint8)).shape == (2, 7)
    assert network.mean[0].item() == pytest.approx(255 * mean)


@pytest.mark.parametrize("suffix", ["safetensors", "pth"])
def test_local_weights_load_without_their_head(tmp_path, suffix):
    original, file = timm_model("test_resnet", None, 1000), tmp_path / f"weights.{suffix}"
    save_weights(original, file) if suffix == "safetensors" else torch.save(
        original.state_dict(), file
    )
    save_weights(pretrained_backbone("test_resnet", 32, file), tmp_path / "start")
    network = Network("test_resnet", 32, 3)
    network.load_pretrained(tmp_path / "start")
    assert torch.equal(network.backbone.layer1[0].conv1.weight, original.layer1[0].conv1.weight)
    assert "fc.weight" not in load_file(tmp_path / "start")
    for other in ("test_vit", "resnet10t"):
        with pytest.raises(ShiftcraftError, match=f"does not hold weights of {other}"):
            pretrained_backbone(other, 32, file)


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
