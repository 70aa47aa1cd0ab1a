"""Check a card's results against the CPU's, then time a run on it and see how busy it is.

IMAGES is a folder of class folders. Needs neither Snakemake, imgaug nor pydantic.
"""

import argparse
import statistics
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import torch
from numpy.linalg import norm

from benchmarks.harness import in_a_new_process
from benchmarks.speed import Bench
from shiftcraft.training import loop
from shiftcraft.training.devices import Device

HOST_THREADS = 8
# The greatest relative error; cuDNN's float32 rounds its products to ten bits.
TOLERANCES = {"float32": 0.1, "bfloat16": 0.3}


def agrees(images, name):
    """How one step from the same start changes the weights, and the logits afterwards."""
    bench = Bench(images, 32, 64)

    def outcome(device):
        still, moved = (
            loop.train(replace(bench.run, epochs=1, lr=lr), [bench.pack], device).network
            for lr in (0, 0.01)
        )
        pairs = zip(moved.parameters(), still.parameters(), strict=True)
        change = torch.cat([(after - before).flatten() for after, before in pairs])
        return change.detach().cpu().numpy(), bench.logits(moved, bench.pack, device)

    expected, verdicts = outcome(Device.choose("cpu", "float32")), []
    for device in dict.fromkeys(Device.choose(name, own) for own in ("float32", "auto")):
        errors = [norm(a - b) / norm(b) for a, b in zip(outcome(device), expected, strict=True)]
        precision = device.facts()["precision"]
        print("{}: the step is off by {:.2%}, the logits by {:.2%}".format(precision, *errors))
        verdicts += [error <= TOLERANCES[precision] for error in errors]
    return all(verdicts)


def our_epoch(bench, epochs):
    """Its seconds, after a first epoch that tunes cuDNN. Prints how busy the card was."""
    device = replace(bench.device, threads=min(HOST_THREADS, bench.device.threads))
    device.take_over_process()
    print(device.facts())
    sampler = _sampler(device) if device.is_gpu else None
    start = time.perf_counter()
    history = loop.train(replace(bench.run, epochs=1 + epochs), [bench.pack], device).history
    seconds, whole = sum(epoch["seconds"] for epoch in history[1:]), time.perf_counter() - start
    if sampler:
        sampler.terminate()
        busy = list(map(int, sampler.communicate()[0].split()))
        print(f"card busy: {statistics.mean(busy[-round(len(busy) * seconds / whole) :]):.0f} %")
    return seconds / epochs


def _sampler(device):
    # nvidia-smi numbers the cards without regard to CUDA_VISIBLE_DEVICES.
    card = f"--id=GPU-{torch.cuda.get_device_properties(device.where).uuid}"
    query = "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "--loop-ms=100"
    return subprocess.Popen(["nvidia-smi", card, *query], stdout=subprocess.PIPE)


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
    bench = Bench(options.images, options.count, options.size, options.device)
    plain = in_a_new_process(bench.plain_train).seconds
    ours = in_a_new_process(our_epoch, bench, options.epochs).seconds
    print(f"an epoch: plain {plain:.2f} s, ours {ours:.2f} s, ratio {plain / ours:.1f}")
    print(f"{options.count / ours:.0f} pairs a second")


if __name__ == "__main__":
    main()
