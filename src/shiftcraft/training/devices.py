"""Where a network runs, and in what precision."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from shiftcraft.errors import ShiftcraftError
from shiftcraft.training import fourier, winograd
from shiftcraft.training.shortcuts import Taking


@dataclass(frozen=True)
class Device:
    where: torch.device
    bfloat16: bool
    threads: int
    # Whether it trains faster than threads decode and prepare its pictures.
    is_hungry: bool = False

    @classmethod
    def choose(
        cls, name: str = "auto", precision: str = "auto", threads: int = 0, card: int = 0
    ) -> "Device":
        if name == "auto":
            name = "cuda" if torch.cuda.is_available() else "cpu"
        if name.partition(":")[0] not in ("cpu", "cuda"):
            raise ShiftcraftError(f"there is no device {name!r}; choose auto, cpu or cuda")
        where = torch.device(f"cuda:{card}" if name == "cuda" else name)
        if where.type == "cuda" and not torch.cuda.is_available():
            raise ShiftcraftError("PyTorch sees no GPU; install its CUDA build, or set device=cpu")
        bfloat16 = precision == "bfloat16" or (precision == "auto" and _has_bfloat16(where))
        return cls(where, bfloat16, threads or torch.get_num_threads(), where.type == "cuda")

    @property
    def is_gpu(self) -> bool:
        return self.where.type == "cuda"

    def take_over_process(self) -> None:
        """Tune process-wide state. For jobs; a library call leaves its host's state alone."""
        torch.set_num_threads(1 if self.is_gpu else self.threads)
        cv2.setNumThreads(1)
        if self.is_gpu:
            torch.cuda.set_device(self.where)
            torch.backends.cudnn.benchmark = True
        _keep_freed_memory()

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.where.type, torch.bfloat16, enabled=self.bfloat16)

    @contextmanager
    def quickest(self) -> Iterator[None]:
        """The context in which a network runs fastest here."""
        # Matrix units make products cheaper than the copying that a shortcut adds.
        is_direct = self.is_gpu or (self.bfloat16 and torch.cpu._is_amx_tile_supported())
        shortcut = fourier.shortcut if self.bfloat16 else winograd.shortcut
        with self.autocast(), nullcontext() if is_direct else Taking(shortcut):
            yield

    def put(self, array: np.ndarray) -> torch.Tensor:
        """A copy on the device. From pinned memory, it does not wait for a card."""
        tensor = torch.from_numpy(array)
        return (
            tensor.pin_memory().to(self.where, non_blocking=True) if self.is_gpu else tensor.clone()
        )

    def facts(self) -> dict[str, str | int]:
        cpu = f"cpu ({torch.backends.cpu.get_cpu_capability()})"
        return {
            "device": torch.cuda.get_device_name(self.where) if self.is_gpu else cpu,
            "precision": "bfloat16" if self.bfloat16 else "float32",
            "threads": self.threads,
        }


def _has_bfloat16(where: torch.device) -> bool:
    """Emulated bfloat16 is many times slower than float32."""
    if where.type == "cuda":
        return torch.cuda.get_device_capability(where) >= (8, 0)
    return torch.cpu._is_avx512_bf16_supported()


def _keep_freed_memory() -> None:
    """Stop glibc from returning each step's activations, only to fault them in at the next."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # The M_* constants of <malloc.h>.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, -1)
