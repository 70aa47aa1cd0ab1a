"""Making one artifact: under its lock, in a draft folder, and only if it is still missing."""

import resource
import shutil
import sys
import time
from dataclasses import dataclass, replace
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from shiftcraft.files import lock
from shiftcraft.progress import say
from shiftcraft.study.artifacts import Recipe, stage_of
from shiftcraft.study.store import Store

# The module whose function of the stage's name makes it. A job imports only its own.
MAKERS = {
    "dataset": "raw",
    **dict.fromkeys(("manifest", "pack", "shard", "shift"), "images"),
    **dict.fromkeys(("validation", "bte", "inventory"), "images"),
    **dict.fromkeys(("pretrained", "sketch", "train", "predict"), "networks"),
    **dict.fromkeys(("search", "tuning", "candidates", "model"), "results"),
    "table": "tables",
    **dict.fromkeys(("figure", "gallery"), "figures"),
    "saliency": "saliency",
    "report": "page",
}
# Recorded when a job has imported them.
LIBRARIES = {
    **{name: name for name in ("shiftcraft", "numpy", "numba", "pandas", "timm", "torch")},
    **{
        "cv2": "opencv-python-headless",
        "imgaug": "imaug",
        "PIL": "pillow",
        "skimage": "scikit-image",
    },
}

FAILED = "failed"

Facts = dict[str, Any]


@dataclass(frozen=True)
class Task:
    recipe: Recipe
    store: Store
    threads: int = 1
    device: str = "cpu"
    card: int = 0
    checkpoint_seconds: float = 60

    @property
    def params(self) -> dict[str, Any]:
        return self.recipe.params

    @property
    def context(self) -> dict[str, Any]:
        return self.recipe.context

    @property
    def work(self) -> Path:
        """Outlives a kill, and is emptied when the artifact is made."""
        return self.store.work / self.recipe.id

    @property
    def out(self) -> Path:
        return self.work / "draft"

    def inputs(self, name: str) -> list[Path]:
        return [self.store.open(each) for each in self.recipe.inputs.get(name, ())]

    def input(self, name: str) -> Path:
        [only] = self.inputs(name)
        return only

    def on_demand(self, artifact_id: str) -> Path:
        if not self.store.find(artifact_id):
            replace(self, recipe=Recipe(*self.context["on_demand"][artifact_id])).make()
        return self.store.open(artifact_id)

    def make(self) -> None:
        lock_file = self.store.locks / self.recipe.id
        if not (held := lock(lock_file, wait=False)):
            say(f"{self.recipe.label}: another job is making it; waiting")
            held = lock(lock_file, wait=True)
        assert held
        with held:
            if self.store.find(self.recipe.id):
                return
            shutil.rmtree(self.out, ignore_errors=True)
            (self.work / FAILED).unlink(missing_ok=True)
            try:
                self._make()
            except Exception:
                shutil.rmtree(self.out, ignore_errors=True)
                (self.work / FAILED).touch()
                raise
            shutil.rmtree(self.work)

    def _make(self) -> None:
        self.out.mkdir(parents=True)
        stage, start = stage_of(self.recipe.id), time.monotonic()
        maker = getattr(import_module(f"shiftcraft.jobs.{MAKERS[stage]}"), stage)
        facts = {"device": "cpu", **(maker(self) or {})}
        facts |= {"seconds": round(time.monotonic() - start, 2), "libraries": _libraries()}
        # Of the whole job so far. Linux counts it in kilobytes.
        facts["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        self.store.commit(self.recipe, self.out, facts)


def _libraries() -> dict[str, str]:
    return {
        name: getattr(sys.modules[module], "__version__", None) or metadata.version(name)
        for module, name in LIBRARIES.items()
        if module in sys.modules
    }
