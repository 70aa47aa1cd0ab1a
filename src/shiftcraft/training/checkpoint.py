"""The state of a run between two epochs, saved now and then so that a killed run goes on."""

import json
import time
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import nn

from shiftcraft.files import flush_to_disk, replacing
from shiftcraft.models.networks import save_tensors
from shiftcraft.progress import say


class Checkpoint:
    def __init__(self, path: Path, every_seconds: float) -> None:
        self._path, self._every_seconds = path, every_seconds
        self._last_saved = time.monotonic()

    def save_if_due(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, history: list[dict[str, float]]
    ) -> None:
        if time.monotonic() - self._last_saved < self._every_seconds:
            return
        momenta = {
            f"momentum:{name}": optimiser.state[weight]["momentum_buffer"]
            for name, weight in network.named_parameters()
            if weight in optimiser.state
        }
        with replacing(self._path) as draft:
            save_tensors(network.state_dict() | momenta, draft, {"history": json.dumps(history)})
            flush_to_disk(draft)
        self._last_saved = time.monotonic()

    def restore(
        self, network: nn.Module, optimiser: torch.optim.Optimizer
    ) -> list[dict[str, float]]:
        """Load what was saved, if anything, and return the history of the finished epochs."""
        if not self._path.exists():
            return []
        try:
            with safe_open(self._path, "pt") as file:
                history = json.loads(file.metadata()["history"])
                saved = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except SafetensorError:
            say(f"{self._path} is damaged, so the run starts again")
            return []
        for name, weight in network.named_parameters():
            if (momentum := saved.pop(f"momentum:{name}", None)) is not None:
                # Fused SGD walks a weight and its momentum together: their layouts must agree.
                optimiser.state[weight]["momentum_buffer"] = torch.empty_like(weight).copy_(
                    momentum
                )
        network.load_state_dict(saved)
        return history
