"""The state of a run between two epochs, saved now and then so that a killed run goes on."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from shiftcraft.files import flush_to_disk, replacing
from shiftcraft.methods.method import Method
from shiftcraft.models.networks import save_tensors
from shiftcraft.progress import say


@dataclass
class Past:
    """What the finished epochs measured, and the network of the best one, if they are judged."""

    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    def __init__(self, path: Path, every_seconds: float) -> None:
        self._path, self._every_seconds = path, every_seconds
        self._last_saved = time.monotonic()

    def save_if_due(self, method: Method, past: Past) -> None:
        if time.monotonic() - self._last_saved < self._every_seconds:
            return
        groups = {"method": method.state_dict(), "best": past.best}
        groups |= {str(n): method.optimiser.state.get(w, {}) for n, w in enumerate(method.weights)}
        tensors = {f"{group}:{name}": own[name] for group, own in groups.items() for name in own}
        with replacing(self._path) as draft:
            save_tensors(tensors, draft, {"history": json.dumps(past.history)})
            flush_to_disk(draft)
        self._last_saved = time.monotonic()

    def restore(self, method: Method) -> Past:
        """Load what was saved, if anything."""
        if not self._path.exists():
            return Past()
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self._path, "pt") as file:
                history = json.loads(file.metadata()["history"])
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition(":")
                    groups.setdefault(group, {})[name] = file.get_tensor(key)
        except SafetensorError:
            say(f"{self._path} is damaged, so the run starts again")
            return Past()
        method.load_state_dict(groups["method"])
        for number, weight in enumerate(method.weights):
            for name, saved in groups.get(str(number), {}).items():
                # A fused optimiser walks a weight and its state together: their layouts must agree.
                like = weight if saved.shape == weight.shape else saved.to(weight.device)
                method.optimiser.state[weight][name] = torch.empty_like(like).copy_(saved)
        return Past(history, groups.get("best", {}))
