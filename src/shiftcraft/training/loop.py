"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from shiftcraft.data.pack import Pack
from shiftcraft.methods.lookup import METHODS
from shiftcraft.methods.method import Batch, Measures, Method
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network
from shiftcraft.progress import say, tracked
from shiftcraft.training.batches import batches, source_sizes
from shiftcraft.training.checkpoint import Checkpoint, Past
from shiftcraft.training.devices import Device
from shiftcraft.training.sampling import steps_per_epoch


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
    sketches: Sequence[Pack] = (),
    judge: Callable[[Network], float] | None = None,
    kind: type[Method] | None = None,
) -> Outcome:
    """The network is the last epoch's, or that of the first epoch that `judge` scores highest.

    `kind` is the class of a run's method, where that comes from a file.
    """
    torch.manual_seed(run.seed)
    network = Network(*run.architecture)
    if pretrained:
        network.load_pretrained(pretrained)
    network.to(device.where)
    steps = steps_per_epoch(run, source_sizes(run, copies))
    # Rules read the signs of gradients, and a shortcut's rounding would give an exact zero one.
    arithmetic = device.autocast if run.rule else device.quickest
    method = (kind or METHODS[run.rule])(run, network, arithmetic, steps * run.epochs)
    past = checkpoint.restore(method) if checkpoint else Past()
    if history := past.history:
        say(f"{label}: resuming after epoch {len(history)}")

    epochs = range(len(history), run.epochs)
    feed = partial(batches, run, copies, device=device, sketches=sketches)
    feed = partial(feed, own_pictures=method.pictures) if kind else feed
    stream = tracked(feed(epochs), len(epochs) * steps, f"{label} steps")
    for epoch in epochs:
        start = time.monotonic()
        if not (measured := _epoch(method, islice(stream, steps), epoch, steps)):
            say(f"{label}: diverged in epoch {epoch + 1}")
            return Outcome(None, history)
        method.check_held_out()
        if judge:
            measured["validation"] = judge(network.eval())
            if measured["validation"] > max((e["validation"] for e in history), default=-math.inf):
                past.best = {name: each.clone() for name, each in network.state_dict().items()}
        history.append(measured | {"seconds": time.monotonic() - start})
        if checkpoint and len(history) < run.epochs:
            checkpoint.save_if_due(method, past)
    if past.best:
        network.load_state_dict(past.best)
    else:
        method.finish(feed(range(run.epochs, run.epochs + 1)))
    return Outcome(network.eval(), history)


def _epoch(
    method: Method, stream: Iterable[Batch], epoch: int, steps: int
) -> dict[str, float] | None:
    """The mean of what its steps measured; None if it diverged."""
    run, totals = method.train().run, Measures()
    # Seeding each epoch afresh spares the checkpoint any generator's state.
    torch.manual_seed(int(np.random.default_rng([run.seed, epoch]).integers(2**63)))
    for step, (pictures, labels) in enumerate(stream, start=epoch * steps):
        for name, value in method.step(pictures, labels, step).items():
            totals[name] = totals.get(name, 0) + value.detach()
        # Looking would stall a GPU, so there a divergence shows at the epoch's end.
        if pictures.is_cpu and not totals["loss"].isfinite():
            break
    # A gradient that is not finite leaves weights that are not.
    state = [totals["loss"], *method.network.state_dict().values()]
    if not torch.stack([tensor.isfinite().all() for tensor in state]).all():
        return None
    return {name: total.item() / steps for name, total in totals.items()}
