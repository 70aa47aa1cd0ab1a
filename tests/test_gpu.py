from dataclasses import replace

import pytest
import torch

from shiftcraft.methods import shape_bias
from shiftcraft.study.choices import BACKBONES
from shiftcraft.training.devices import Device
from shiftcraft.training.loop import train
from tests.pictures import figure
from tests.test_training import RUN, Interrupted, make_pack

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Two whole batches and a partial one, for a cuDNN that repeats itself."""
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)
    return make_pack(tmp_path / "pack", [figure(["bar", "box"][i % 2], i) for i in range(10)])


def losses(run, pack, **options):
    history = train(run, [pack], Device.choose("cuda", threads=2), **options).history
    assert len(history) == run.epochs
    return [epoch["loss"] for epoch in history]


@pytest.mark.parametrize("name", BACKBONES)
def test_replayed_steps_train_as_launched_ones_do(pack, monkeypatch, name):
    run = replace(RUN, timm_name=BACKBONES[name].timm_name, size=112, lr=0.002)
    replayed = losses(run, pack)
    monkeypatch.setattr(shape_bias, "RECORDABLE", ())
    assert replayed == pytest.approx(losses(run, pack), rel=0.01)


def test_a_run_resumes_on_a_card(pack, tmp_path):
    run, path = replace(RUN, timm_name="resnet18", size=32, epochs=2), tmp_path / "checkpoint"
    with pytest.raises(KeyboardInterrupt):
        losses(run, pack, checkpoint=Interrupted(path, 0))
    assert losses(run, pack, checkpoint=Interrupted(path, 0)) == pytest.approx(losses(run, pack))
