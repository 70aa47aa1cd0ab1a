import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torchvision
from safetensors.torch import load_file
from torch.nn import functional

from shiftcraft.errors import ShiftcraftError
from shiftcraft.models.networks import Network, pretrained_backbone, save_weights, timm_model
from shiftcraft.study.choices import BACKBONES

CAFFENET = {
    "features.conv1": (96, 3, 11, 11),
    "features.conv2": (256, 48, 5, 5),
    "features.conv3": (384, 256, 3, 3),
    "features.conv4": (384, 192, 3, 3),
    "features.conv5": (256, 192, 3, 3),
    "classifier.fc6": (4096, 9216),
    "classifier.fc7": (4096, 4096),
    "classifier.fc8": (1000, 4096),
}


@pytest.mark.parametrize("name", BACKBONES)
def test_each_backbone_takes_uint8_pictures_of_its_smallest_size(name):
    size, mean = BACKBONES[name].sizes[0], 0.5 if name in ("vit_s", "lenet") else 0.485
    network = Network(BACKBONES[name].timm_name, size, 7).eval()
    assert network(torch.zeros(2, size, size, 3, dtype=torch.uint8)).shape == (2, 7)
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


def test_alexnet_is_torchvisions(tmp_path):
    theirs, images = torchvision.models.alexnet().eval(), torch.randn(1, 3, 64, 64)
    torch.save(theirs.state_dict(), tmp_path / "alexnet.pth")
    ours = pretrained_backbone("alexnet", 64, tmp_path / "alexnet.pth").eval()
    torch.testing.assert_close(theirs.classifier[6](ours(images)), theirs(images))


def test_caffenet_computes_what_its_layer_table_says_and_loads_strictly(tmp_path):
    torch.manual_seed(0)
    weights, file = {}, tmp_path / "alexnet_caffe.pth.tar"
    for name, shape in CAFFENET.items():
        weights[f"{name}.weight"] = 0.04 * torch.rand(shape) - 0.02
        weights[f"{name}.bias"] = torch.rand(shape[0])
    torch.save(weights, file)

    def layer(name, operation, inputs, **options):
        return operation(
            inputs, weights[f"{name}.weight"], weights[f"{name}.bias"], **options
        ).relu()

    images = torch.randn(1, 3, 224, 224)
    flow = 57.6 * images
    for number, stride, padding, groups in [
        (1, 4, 0, 1),
        (2, 1, 2, 2),
        (3, 1, 1, 1),
        (4, 1, 1, 2),
        (5, 1, 1, 2),
    ]:
        options = {"stride": stride, "padding": padding, "groups": groups}
        flow = layer(f"features.conv{number}", functional.conv2d, flow, **options)
        flow = flow if number in (3, 4) else functional.max_pool2d(flow, 3, 2, ceil_mode=True)
        flow = flow if number > 2 else functional.local_response_norm(flow, 5, 1e-4, 0.75)
    for name in ("classifier.fc6", "classifier.fc7"):
        flow = layer(name, functional.linear, flow.flatten(1))
    torch.testing.assert_close(pretrained_backbone("caffenet", 224, file).eval()(images), flow)

    del weights["classifier.fc6.weight"]
    torch.save(weights, file)
    with pytest.raises(ShiftcraftError, match=r"does not hold weights.*classifier\.fc6\.weight"):
        pretrained_backbone("caffenet", 224, file)


def test_caffenet_without_its_file_says_where_to_get_it_and_where_to_put_it(project):
    with pytest.raises(ShiftcraftError, match=r"drive\.google.*data/alexnet_caffe\.pth\.tar"):
        project.build(backbones=["caffenet"], size=64)


def test_a_network_from_scratch_loads_no_weights(project):
    made = project.build(backbones=["resnet18_scratch"], variants=["I"], epochs=1)
    assert (made["train"], made["pretrained"]) == (1, 0)


def test_a_file_in_the_old_format_is_refused_with_a_command_that_mends_it(tmp_path):
    file, weights = tmp_path / "my weights.pth", timm_model("test_resnet", 64, 0).state_dict()
    torch.save(weights, file, _use_new_zipfile_serialization=False)
    with pytest.raises(ShiftcraftError, match=r"before PyTorch 1\.6") as refusal:
        pretrained_backbone("test_resnet", 64, file)
    arguments = shlex.split(str(refusal.value).partition(": python")[2])
    subprocess.run([sys.executable, *arguments], check=True)
    Path(arguments[-1]).replace(file)
    torch.testing.assert_close(pretrained_backbone("test_resnet", 64, file).state_dict(), weights)
