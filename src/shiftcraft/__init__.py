"""Train image classifiers for unseen domains, and choose among them without target data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shiftcraft.methods.method import Method
    from shiftcraft.methods.rules.tally import vote
    from shiftcraft.shapes.edges import bte
    from shiftcraft.use.audit import audit
    from shiftcraft.use.classifier import load

__all__ = ["Method", "audit", "bte", "load", "vote"]

# Imported on first use: planning a study must not wait for torch or Numba.
_HOMES = {
    "Method": "methods.method",
    "audit": "use.audit",
    "bte": "shapes.edges",
    "load": "use.classifier",
    "vote": "methods.rules.tally",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'shiftcraft' has no attribute {name!r}")
    return getattr(import_module(f"shiftcraft.{_HOMES[name]}"), name)
