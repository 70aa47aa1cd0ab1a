"""The one training loop."""

import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from shiftcraft.data.pack import Pack
from shiftcraft.methods import shape_bias
from shiftcraft.models.networks import Network
from shiftcraft.progress import say, tracked
from shiftcraft.training.batches import batches, steps_per_epoch
from shiftcraft.training.checkpoint import Checkpoint
from shiftcraft.training.devices import Device
from shiftcraft.training.run import Run


class Outcome(NamedTuple):
    """A diverged run has no network."""

    network: Network | None
    history: list[dict[str, float]]


def train(
    run: Run,
    copies: Sequence[Pack],
    device: Device,
    pretrained: Path | None = None,
    checkpoint: Checkpoint | None = None,
    label: str = "training",
) -> Outcome:
    torch.manual_seed(run.seed)
    network = Network(run.timm_name, run.size, run.classes)
    if pretrained:
        network.load_pretrained(pretrained)
    network.to(device.where).train()
    optimiser = torch.optim.SGD(network.parameters(), run.lr, momentum=0.9, fused=True)
    history = checkpoint.restore(network, optimiser) if checkpoint else []
    if history:
        say(f"{label}: resuming after epoch {len(history)}")

    epochs, steps = range(len(history), run.epochs), steps_per_epoch(run, len(copies[0]))
    stream = tracked(batches(run, copies, epochs, device), len(epochs) * steps, f"{label} steps")
    for epoch in epochs:
        start = time.monotonic()
        # Seeding each epoch afresh spares the checkpoint any generator's state.
        torch.manual_seed(int(np.random.default_rng([run.seed, epoch]).integers(2**63)))
        optimiser.param_groups[0]["lr"] = run.rate(epoch)
        total = torch.zeros((), device=device.where)
        for pictures, labels in islice(stream, steps):
            optimiser.zero_grad()
            with device.autocast():
                loss = shape_bias.loss(network, pictures, labels, run.shape_weight)
            loss.backward()
            optimiser.step()
            total += loss.detach()
            # Looking would stall a GPU, so there a divergence shows at the epoch's end.
            if not device.is_gpu and not total.isfinite():
                break
        # A gradient that is not finite leaves weights that are not.
        state = [total, *network.state_dict().values()]
        if not torch.stack([tensor.isfinite().all() for tensor in state]).all():
            say(f"{label}: diverged in epoch {epoch + 1}")
            return Outcome(None, history)
        history.append({"loss": total.item() / steps, "seconds": time.monotonic() - start})
        if checkpoint and len(history) < run.epochs:
            checkpoint.save_if_due(network, optimiser, history)
    return Outcome(network.eval(), history)
