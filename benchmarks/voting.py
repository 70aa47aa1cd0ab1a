"""A voting step beside a Deep-All step, and the vote beside stacking the gradients.

Both sides take turns in one process. A step has three sources and three views, and Adam's update.
"""

import argparse
import statistics
import time
from dataclasses import replace

import torch

from shiftcraft import vote
from shiftcraft.methods.lookup import METHODS
from shiftcraft.methods.run import Run
from shiftcraft.models.networks import Network
from shiftcraft.study.choices import backbone
from shiftcraft.training.devices import Device

SOURCES, VIEWS, TAU = 3, ("image", "edge", "jitter"), 6
PARTS = SOURCES * len(VIEWS)


def stacked_vote(gradients):
    stack = torch.stack(gradients)
    up, down = stack > 0, stack < 0
    losing = torch.where(down.sum(0) >= TAU, (stack * down).sum(0), 0)
    return torch.where(up.sum(0) >= TAU, (stack * up).sum(0), losing)


def stepper(run, device):
    network = Network(run.timm_name, run.size, run.classes).to(device.where)
    method = METHODS[run.rule](run, network, device.autocast, 1).train()
    shape = PARTS * run.batch_size, run.size, run.size, 3
    pictures = torch.randint(256, shape, dtype=torch.uint8, device=device.where)
    labels = torch.randint(run.classes, [SOURCES * run.batch_size], device=device.where)

    def step():
        method.optimiser.zero_grad()
        method.backward(pictures, labels, 0)
        method.optimiser.step()

    return step, sum(weight.numel() for weight in method.weights)


def compare(name, works, device, repeats):
    """One core's time is not disturbed by other jobs, as the clock's is."""
    clock = time.process_time if device.threads == 1 and not device.is_gpu else time.perf_counter
    seconds = {label: [] for label in works}
    for _ in range(1 + repeats):
        for label, work in works.items():
            start = clock()
            work()
            if device.is_gpu:
                torch.cuda.synchronize()
            seconds[label].append(clock() - start)
    first, second = medians = [statistics.median(own[1:]) for own in seconds.values()]
    times = ", ".join(f"{label} {own:.3f} s" for label, own in zip(works, medians, strict=True))
    print(f"{name}: {times}; ratio {first / second:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backbone")
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--batch-size", type=int, default=16, help="from each source")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    device = Device.choose(threads=options.threads)
    device.take_over_process()
    print(vars(options), device.facts())
    name = backbone(options.backbone).timm_name
    run = Run(name, 7, VIEWS, 1e-5, 0, options.size, 1, options.batch_size, sources=SOURCES)
    run = replace(run, optimiser="adam", freeze_norm=True, tau=TAU)
    voting, entries = stepper(replace(run, rule="SGGV"), device)
    plain, _ = stepper(replace(run, rule="Deep-All"), device)
    compare("step", {"SGGV": voting, "Deep-All": plain}, device, options.repeats)
    gradients = torch.randn(PARTS, entries, device=device.where)
    ways = {"stacked": lambda: stacked_vote([*gradients]), "vote": lambda: vote(gradients, TAU)}
    compare(f"{PARTS} x {entries:,} entries", ways, device, options.repeats)


if __name__ == "__main__":
    main()
