"""The stage that draws the second paper's Figure 2."""

import numpy as np

from shiftcraft.data.images import evaluation_view
from shiftcraft.data.pack import Pack
from shiftcraft.jobs.figures import save_figure, shown_rows
from shiftcraft.jobs.networks import task_device, trained_network
from shiftcraft.jobs.task import Task
from shiftcraft.methods.run import Run
from shiftcraft.reports.galleries import Strip, page
from shiftcraft.reports.grad_cam import grad_cam, overlaid
from shiftcraft.study.store import read_record

SHOWN_SIDE = 160


def saliency(task: Task) -> None:
    params, device, strips = task.params, task_device(task, "float32"), list[Strip]()
    for block, pack in zip(params["blocks"], map(Pack, task.inputs("images")), strict=True):
        rows = shown_rows(pack)
        shown = [evaluation_view(pack[row], SHOWN_SIDE) for row in rows]
        seen = np.stack([evaluation_view(pack[row], params["size"]) for row in rows])
        batch = [device.put(each) for each in (seen, pack.labels[rows])]
        strips.append((f"{block['domain']}, unseen", shown))
        for name, run_id in block["runs"].items():
            folder = task.store.open(run_id)
            network = trained_network(folder, Run(**read_record(folder)["params"]), device)
            strips.append((name, list(map(overlaid, shown, grad_cam(network, *batch)))))
    title = "Gradient voting, Figure 2. Grad-CAM: {backbone}, {size} px, budget {budget}"
    drawn = page(title.format(**params), strips, blocks=2 - len(params["blocks"]) % 2)
    save_figure(drawn, task.out / params["name"])
