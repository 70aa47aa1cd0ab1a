"""What this machine can run at once. Found without torch, which planning must not wait for."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.choices import backbone
from shiftcraft.study.settings import PLAIN, Settings
from shiftcraft.study.variants import variant

TORCH_MB = 1200
# Of the weights: Adam's two, the best epoch's, and a tally or PCGrad's gradients.
RULE_COPIES = 12
# With the decoded images that it keeps.
GPU_JOB_MB = 7000
CLUSTER_THREADS = 8
# Many runs of one thread are quickest in all, but the last few would leave a large CPU idle.
MOST_RUNS_ON_A_CPU = 8


@dataclass(frozen=True)
class Machine:
    cores: int
    memory_mb: int
    gpus: int

    @classmethod
    def here(cls, cores: int | None) -> "Machine":
        import joblib  # It knows containers' limits, but a run with nothing to do need not.

        available = joblib.cpu_count()
        return cls(min(cores or available, available), int(0.85 * _memory() / 2**20), _gpus())


@dataclass(frozen=True)
class NetworkJob:
    """What a job that runs a network gets, and how many such run side by side."""

    threads: int
    mem_mb: int
    side_by_side: int
    gpu_slots: list[int]


def network_job(settings: Settings, machine: Machine | None) -> NetworkJob:
    """`machine` is None on a cluster, whose scheduler hands out the devices."""
    needed = network_mb(settings)
    if machine is None:
        return NetworkJob(settings.threads or CLUSTER_THREADS, max(needed, GPU_JOB_MB), 1, [])
    if settings.device == "cuda" and not machine.gpus:
        raise ShiftcraftError("device: cuda is set, but this machine shows no GPU; use auto or cpu")
    # Listed so that every card has one job before any has two.
    slots = [] if settings.device == "cpu" else list(range(machine.gpus)) * settings.jobs_per_gpu
    mem_mb = min(GPU_JOB_MB if slots else needed, machine.memory_mb)
    at_once = min(len(slots) or MOST_RUNS_ON_A_CPU, machine.memory_mb // mem_mb, machine.cores)
    threads = min(settings.threads or machine.cores // at_once, machine.cores)
    return NetworkJob(threads, mem_mb, min(at_once, machine.cores // threads), slots)


def network_mb(settings: Settings) -> int:
    """With two views of each image, which a table may want whatever the variants are."""
    per_image = max(backbone(name).training_mb for name in settings.backbones)
    declared = map(settings.declaration, settings.variants)
    batches = max(2, *(own.passes * own.batch_size / PLAIN.batch_size for own in declared))
    activations = batches * settings.batch_size * per_image * (settings.size / 224) ** 2
    has_rule = any(variant(name).rule for name in settings.variants)
    weights = max(backbone(name).weights_mb for name in settings.backbones)
    return int(TORCH_MB + activations + has_rule * RULE_COPIES * weights)


def plain_job_mb(stage: str) -> int:
    return 1500 if stage in ("pretrained", "pack") else 500


def _memory() -> int:
    container_limit = Path("/sys/fs/cgroup/memory.max")
    limit = container_limit.read_text().strip() if container_limit.exists() else "max"
    total = psutil.virtual_memory().total
    return min(int(limit), total) if limit.isdigit() else total


def _gpus() -> int:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return sum(card.strip() not in ("", "-1") for card in visible.split(","))
    if not shutil.which("nvidia-smi"):
        return 0
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return sum(line.startswith("GPU ") for line in listed.stdout.splitlines())
