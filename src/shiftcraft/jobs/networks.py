"""The stages that run a network."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from safetensors.torch import load_file

from shiftcraft.data.images import evaluation_view
from shiftcraft.data.pack import Pack
from shiftcraft.files import write_json
from shiftcraft.jobs.task import Facts, Task
from shiftcraft.models.networks import Network, pretrained_backbone, save_weights
from shiftcraft.shapes.views import picture
from shiftcraft.study.store import LOGITS, WEIGHTS, read_record
from shiftcraft.training import loop
from shiftcraft.training.checkpoint import Checkpoint
from shiftcraft.training.devices import Device
from shiftcraft.training.predict import logits
from shiftcraft.training.run import Run


def pretrained(task: Task) -> None:
    file = task.context["file"] and Path(task.context["file"])
    backbone = pretrained_backbone(task.params["timm_name"], task.params["size"], file)
    save_weights(backbone, task.out / WEIGHTS)


def train(task: Task) -> Facts:
    run = Run(**task.params)
    device = _device(task, run)
    network, history = loop.train(
        run,
        [Pack(folder) for folder in task.inputs("images")],
        device,
        pretrained=next((folder / WEIGHTS for folder in task.inputs("pretrained")), None),
        checkpoint=Checkpoint(task.work / "checkpoint.safetensors", task.checkpoint_seconds),
        label=task.recipe.label,
    )
    if network:
        save_weights(network, task.out / WEIGHTS)
        pace = {"gflop": task.context["gflop"], "seconds": sum(e["seconds"] for e in history)}
        write_json(task.store.pace_file(task.context["backbone"]), pace)
    return device.facts() | {"diverged": network is None, "history": history}


def predict(task: Task) -> Facts:
    """The logits carry their run's record, so that no table needs the weights."""
    trained = read_record(task.input("run"))
    run = Run(**trained["params"])
    device, arrays = _device(task, run), {}
    if not trained["diverged"]:
        network = Network(run.timm_name, run.size, run.classes)
        network.load_state_dict(load_file(task.input("run") / WEIGHTS))
        network.to(device.where).eval()
        for view in run.views:
            # BTEs are stored. Sobel maps take less time to draw than to read.
            stored, shown = ("edges", "image") if view == "shape" else ("images", view)
            for sections, folder in zip(task.params["sections"], task.inputs(stored), strict=True):
                pack = Pack(folder)
                pictures = _pictures(pack, shown, run.size)
                outputs = logits(network, pictures, len(pack), run.size, device, task.recipe.label)
                for section, rows in zip(
                    sections, np.split(np.arange(len(pack)), len(sections)), strict=True
                ):
                    arrays[f"{section}/{'image' if view == 'image' else 'shape'}"] = outputs[rows]
                    arrays[f"{section}/labels"] = pack.labels[rows].astype(np.int32)
    save_file(arrays, task.out / LOGITS)
    return device.facts() | {"run": trained}


def _pictures(pack: Pack, view: str, size: int) -> Callable[[int], np.ndarray]:
    return lambda index: picture(view, evaluation_view(pack[index], size))


def _device(task: Task, run: Run) -> Device:
    device = Device.choose(task.device, run.precision, task.threads, task.card)
    device.take_over_process()
    return device
