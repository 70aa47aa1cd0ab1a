"""Timing work in a process of its own, and printing it beside the plain way."""

import multiprocessing
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

HEADING = f"{'':<46}{'plain, s':>10}{'ours, s':>10}{'ratio':>8}{'plain, MB':>11}{'ours, MB':>10}"


class Cost(NamedTuple):
    """The memory is that of the largest single process."""

    seconds: float
    peak_mb: float


def compare(label, plain, ours):
    times = f"{plain.seconds:>10.3f}{ours.seconds:>10.3f}{plain.seconds / ours.seconds:>8.2f}"
    print(f"{label:<46}{times}{plain.peak_mb:>11.0f}{ours.peak_mb:>10.0f}", flush=True)


def least_seconds(work, repeats=1):
    """After one pass to warm up."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds[1:])


def in_a_new_process(timer, *arguments):
    """`timer` returns seconds. Neither side gains from the other's tuning of the allocator."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "timm"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_with_memory, timer, *arguments).result()


def _with_memory(timer, *arguments):
    # As a program that was started directly has it, for its data loader.
    multiprocessing.set_start_method("fork", force=True)
    return Cost(timer(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def python(*words):
    """A whole command, with its start.

    A child's peak memory begins at its parent's, so this file, run anew, is the parent.
    """
    command = [sys.executable, __file__, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    return Cost(*map(float, done.stdout.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run([sys.executable, *sys.argv[1:]], stdout=sys.stderr, check=True)
    peak_kb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - start, peak_kb / 1024)
