"""The stages that run a network."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from safetensors.torch import load_file

from shiftcraft.data.images import evaluation_view
from shiftcraft.data.pack import Pack, encode_exactly, write_pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import write_json
from shiftcraft.jobs.task import Facts, Task
from shiftcraft.methods.method import Method
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network, pretrained_backbone, save_weights
from shiftcraft.progress import tracked
from shiftcraft.scripts import defined
from shiftcraft.shapes.sketch import Sketcher
from shiftcraft.shapes.views import picture
from shiftcraft.study.declarations import Declaration
from shiftcraft.study.store import LOGITS, WEIGHTS, read_record
from shiftcraft.training import loop
from shiftcraft.training.checkpoint import Checkpoint
from shiftcraft.training.devices import Device
from shiftcraft.training.predict import logits


def pretrained(task: Task) -> None:
    file = task.context["file"] and Path(task.context["file"])
    backbone = pretrained_backbone(task.params["timm_name"], task.params["size"], file)
    save_weights(backbone, task.out / WEIGHTS)


def sketch(task: Task) -> Facts:
    device, images = task_device(task, "float32"), Pack(task.input("images"))
    sketcher = Sketcher.load(Path(task.context["file"])).to(device.where)
    stream = tracked(map(sketcher.draw, images), len(images), f"sketching {task.recipe.label}")
    write_pack(task.out, map(encode_exactly, stream), images.labels)
    return {**device.facts()}


def train(task: Task) -> Facts:
    run = Run(**task.params)
    device = task_device(task, run.precision)
    judges = list(map(Pack, task.inputs("judges")))
    network, history = loop.train(
        run,
        [Pack(folder) for folder in task.inputs("images")],
        device,
        pretrained=next((folder / WEIGHTS for folder in task.inputs("pretrained")), None),
        checkpoint=Checkpoint(task.work / "checkpoint.safetensors", task.checkpoint_seconds),
        label=task.recipe.label,
        sketches=list(map(Pack, task.inputs("sketches"))),
        judge=partial(_accuracy, judges, run, device) if judges else None,
        kind=_method(task, run.method) if run.method else None,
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
    device, arrays = task_device(task, run.precision), {}
    if not trained["diverged"]:
        network = trained_network(task.input("run"), run, device)
        for view in run.tested_views:
            # BTEs are stored. Sobel maps take less time to draw than to read.
            stored, shown = ("edges", "image") if view == "shape" else ("images", view)
            for sections, folder in zip(task.params["sections"], task.inputs(stored), strict=True):
                pack = Pack(folder)
                pictures = _pictures(pack, shown, run)
                outputs = logits(network, pictures, len(pack), run.size, device, task.recipe.label)
                for section, rows in zip(
                    sections, np.split(np.arange(len(pack)), len(sections)), strict=True
                ):
                    arrays[f"{section}/{'image' if view == 'image' else 'shape'}"] = outputs[rows]
                    arrays[f"{section}/labels"] = pack.labels[rows].astype(np.int32)
    save_file(arrays, task.out / LOGITS)
    return device.facts() | {"run": trained}


def trained_network(folder: Path, run: Run, device: Device) -> Network:
    network = Network(*run.architecture)
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network.to(device.where).eval()


def _method(task: Task, name: str) -> type[Method]:
    kind = defined(name, **task.context["script"])
    if not issubclass(kind, Method):
        raise ShiftcraftError(f"{name} must derive from shiftcraft.Method")
    for key in Declaration.model_fields.keys() - vars(kind).keys():
        if getattr(kind, key, None):
            raise ShiftcraftError(
                f"{name} inherits {key}, which planning cannot see; "
                f"write {key} = {getattr(kind, key)!r} in the class itself"
            )
    return kind


def _accuracy(packs: list[Pack], run: Run, device: Device, network: Network) -> float:
    """In percent, by the first view that the run is tested on."""
    hits = 0
    for pack in packs:
        pictures = _pictures(pack, run.tested_views[0], run)
        outputs = logits(network, pictures, len(pack), run.size, device, "judging the epoch")
        hits += int(np.count_nonzero(outputs.argmax(1) == pack.labels))
    return 100 * hits / sum(map(len, packs))


def _pictures(pack: Pack, view: str, run: Run) -> Callable[[int], np.ndarray]:
    return lambda at: picture(view, evaluation_view(pack[at], run.size), None, run.min_component)


def task_device(task: Task, precision: str) -> Device:
    device = Device.choose(task.device, precision, task.threads, task.card)
    device.take_over_process()
    return device
