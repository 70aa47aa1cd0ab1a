"""Check a card's results against the CPU's, then time a run on it and see how busy it is.

IMAGES is a folder of class folders. Needs neither Snakemake, imgaug nor pydantic.
"""

import argparse
import statistics
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmarks.harness import in_a_new_process
from benchmarks.speed import Bench
from shiftcraft.training import loop
from shiftcraft.training.devices import Device

HOST_THREADS = 8
# The greatest relative error; cuDNN's float32 rounds its products to ten bits.
TOLERANCES = {"float32": 0.02, "bfloat16": 0.1}


def agrees(images, name):
    """The losses of a few steps from the same start, and the logits of one trained network."""
    bench, cpu, errors = Bench(images, 32, 64), Device.choose("cpu", "float32"), {}
    run = replace(bench.run, epochs=3, batch_size=16)
    network, history = loop.train(run, [bench.pack], cpu)
    expected = [epoch["loss"] for epoch in history], bench.logits(network, bench.pack, cpu)
    for precision in TOLERANCES:
        device = Device.choose(name, precision)
        losses = [epoch["loss"] for epoch in loop.train(run, [bench.pack], device).history]
        found = losses, bench.logits(network.to(device.where), bench.pack, device)
        errors[precision] = own = [
            np.linalg.norm(np.subtract(ours, right)) / np.linalg.norm(right)
            for ours, right in zip(found, expected, strict=True)
        ]
        print(f"{precision} against the CPU: losses differ by {own[0]:.2%}, logits by {own[1]:.2%}")
    return all(error <= TOLERANCES[key] for key, own in errors.items() for error in own)


def our_run(bench, name, epochs):
    """The seconds of its epochs but the first, which tunes cuDNN; prints how busy the card was."""
    device = Device.choose(name, threads=HOST_THREADS)
    device.take_over_process()
    print(device.facts())
    query = ["nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
    query += [f"--id=GPU-{_uuid(device)}", "--loop-ms=100"] if device.is_gpu else []
    sampler = subprocess.Popen(query if device.is_gpu else ["true"], stdout=subprocess.PIPE)
    start = time.perf_counter()
    history = loop.train(replace(bench.run, epochs=epochs), [bench.pack], device).history
    seconds, whole = sum(epoch["seconds"] for epoch in history[1:]), time.perf_counter() - start
    sampler.terminate()
    if busy := list(map(int, sampler.communicate()[0].split())):
        print(
            f"card busy: {statistics.mean(busy[round(len(busy) * (1 - seconds / whole)) :]):.0f} %"
        )
    return seconds / (epochs - 1)


def _uuid(device):
    """nvidia-smi numbers the cards without regard to CUDA_VISIBLE_DEVICES."""
    return torch.cuda.get_device_properties(device.where).uuid


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("images", type=Path, metavar="IMAGES")
    parser.add_argument("--count", type=int, default=1499)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--device", default="cuda", help="cpu tries out this command")
    options = parser.parse_args()
    if not agrees(options.images, options.device):
        raise SystemExit(f"the results differ by more than {TOLERANCES}")
    bench = Bench(options.images, options.count, options.size)
    plain = in_a_new_process(bench.plain_train).seconds
    ours = in_a_new_process(our_run, bench, options.device, options.epochs).seconds
    print(f"an epoch: plain {plain:.2f} s, ours {ours:.2f} s, ratio {plain / ours:.1f}")
    print(f"{options.count / ours:.0f} pairs a second")


if __name__ == "__main__":
    main()
