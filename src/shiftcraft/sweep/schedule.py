"""The jobs that Snakemake is given, each described in a file that its command reads.

A rule's declared output is a receipt, never the artifact: Snakemake deletes outputs when a job
starts or fails, and judges them by their times, which a `dvc pull` or a move disturbs. Only
missing artifacts get a job, so finished work is out of its reach.
"""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from shiftcraft.files import is_locked, read_json, write_json
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.settings import Settings
from shiftcraft.study.store import Store
from shiftcraft.sweep import estimates, folder, pending
from shiftcraft.sweep.machine import Machine, network_job, plain_job_mb

JOBS = f"{folder.STATE}/jobs"
NETWORK_STAGES = ("sketch", "train", "predict", "saliency", "model")


class Mode(NamedTuple):
    """How Snakemake was started. On a cluster's node it is not the main process."""

    is_main: bool
    is_dry: bool
    is_local: bool
    cores: int | None

    @property
    def executes(self) -> bool:
        return self.is_main and not self.is_dry


class Schedule:
    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        self._job_of: dict[str, pending.Job] = {}
        self._described: dict[tuple[str, str], dict[str, Any]] = {}
        # The totals that the jobs' resources may add up to.
        self.limits: dict[str, int] = {}
        self.lock = folder.hold(Path()) if mode.executes else None
        # A receipt of an earlier run may speak of an artifact that has been removed since.
        if mode.executes or (mode.is_main and not is_locked(folder.LOCK)):
            for receipt in Path(JOBS).glob("*/*.done"):
                receipt.unlink()

    def add(self, missing: list[Artifact], settings: Settings, store: Store) -> list[Artifact]:
        """Give a job to each artifact that has none yet, and return those artifacts."""
        new = [each for each in missing if each.id not in self._job_of]
        if not new:
            return []
        jobs = pending.into_jobs(new, self.pace(settings) if self._machine else None)
        self._job_of |= {each.id: job for job in jobs for each in job.artifacts}
        network = network_job(settings, self._machine)
        if self._machine:
            self.limits = {"_cores": self._machine.cores, "mem_mb": self._machine.memory_mb}
            self.limits |= {"gpu": len(network.gpu_slots)} if network.gpu_slots else {}
        for job in jobs:
            needed = {need.id for each in job.artifacts for need in pending.needs(each, store)}
            needed -= {each.id for each in job.artifacts}
            runs_network = job.rule in NETWORK_STAGES
            self._described[job.rule, job.name] = described = {
                "after": sorted({self.receipt(each) for each in needed if each in self._job_of}),
                "priority": job.priority,
                "threads": network.threads if runs_network else 1,
                "mem_mb": network.mem_mb if runs_network else plain_job_mb(job.rule),
                "gpu_slots": network.gpu_slots if runs_network else [],
                "gpus": int(runs_network and bool(network.gpu_slots)),
                "device": settings.device,
                "checkpoint_seconds": settings.checkpoint_seconds,
                "store": str(store.root),
            }
            if self._mode.executes:
                recipes = [each.recipe for each in job.artifacts]
                self.write(job.rule, job.name, described | {"recipes": recipes})
        return new

    def job(self, rule: str, name: str) -> dict[str, Any]:
        """On a cluster's node nothing is planned, and the file says it all."""
        return self._described.get((rule, name)) or read_json(Path(JOBS, rule, f"{name}.json"))

    def name(self, artifact_id: str) -> str:
        return self._job_of[artifact_id].name

    def receipt(self, artifact_id: str) -> str:
        return f"{JOBS}/{self._job_of[artifact_id].rule}/{self.name(artifact_id)}.done"

    def log(self, artifact_id: str) -> str:
        return f"logs/{self._job_of[artifact_id].rule}/{self.name(artifact_id)}.log"

    def pace(self, settings: Settings) -> estimates.Pace:
        network = network_job(settings, self._machine)
        if network.gpu_slots or not (self._machine or settings.device == "cpu"):
            return estimates.Pace(estimates.GUESSED_GPU_PACE, network.side_by_side)
        return estimates.Pace(estimates.GUESSED_CORE_PACE * network.threads, network.side_by_side)

    def write(self, rule: str, name: str, content: dict[str, Any]) -> None:
        if self._mode.executes:
            write_json(Path(JOBS, rule, f"{name}.json"), content)

    @cached_property
    def _machine(self) -> Machine | None:
        return Machine.here(self._mode.cores) if self._mode.is_local else None
