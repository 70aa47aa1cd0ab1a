"""What every rule runs: `python -m shiftcraft.jobs RECEIPT THREADS`.

The job's description lies beside the receipt that it is to write.
"""

import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from shiftcraft.errors import brief, plain_errors
from shiftcraft.files import lock, read_json, write_json
from shiftcraft.jobs.task import Task
from shiftcraft.progress import say
from shiftcraft.study.artifacts import Recipe
from shiftcraft.study.store import Store


def run(job: dict[str, Any], threads: int) -> list[Path]:
    store = Store(Path(job["store"]))
    recipes = [Recipe(*recipe) for recipe in job["recipes"]]
    slots = job["gpu_slots"]
    failures: dict[str, Exception] = {}
    with free_gpu(slots, store.locks) if slots else nullcontext(0) as card:
        # Runs that only share a job must not share a failure.
        for recipe in recipes:
            if not failures.keys().isdisjoint(chain(*recipe.inputs.values())):
                continue
            try:
                Task(recipe, store, threads, job["device"], card, job["checkpoint_seconds"]).make()
            except Exception as error:
                say(f"{recipe.label} failed: {brief(error)}")
                # They hold the run's memory, which the next one needs.
                traceback.clear_frames(error.__traceback__)
                failures[recipe.id] = error
            else:
                for spent in recipe.context.get("spends", ()):
                    store.remove(spent)
    if failures:
        raise next(iter(failures.values()))
    return [store.local / recipe.id for recipe in recipes]


@contextmanager
def free_gpu(slots: list[int], locks: Path) -> Iterator[int]:
    """Snakemake counts GPUs but assigns none. `slots` has a card's index once for each place."""
    while True:
        for slot, card in enumerate(slots):
            if held := lock(locks / f"gpu-{os.uname().nodename}-{slot}", wait=False):
                with held:
                    yield card
                return
        time.sleep(1)


def main(receipt: str, threads: str) -> None:
    with plain_errors():
        made = run(read_json(Path(receipt).with_suffix(".json")), int(threads))
        write_json(Path(receipt), [str(folder) for folder in made])


if __name__ == "__main__":
    main(*sys.argv[1:])
