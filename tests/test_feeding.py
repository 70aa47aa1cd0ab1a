import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shiftcraft.data.pack import Decoded, Pack, decode
from shiftcraft.files import lock
from shiftcraft.parallel import prefetched_by_forks
from shiftcraft.training.batches import batches
from tests.pictures import scene
from tests.test_training import CPU, RUN, make_pack


@pytest.fixture
def pack(tmp_path):
    return make_pack(tmp_path / "pack", [scene(seed, 128, 128) for seed in range(49)])


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(2, 50), st.integers(1, 3), st.integers(1, 2), st.booleans())
def test_processes_prepare_the_batches_that_threads_do(pack, batch_size, workers, sources, paired):
    run = replace(RUN, batch_size=batch_size, sources=sources, paired=paired)
    expected, found = (
        list(batches(run, [pack] * sources, range(2), device))
        for device in (CPU, replace(CPU, is_hungry=True, threads=workers))
    )
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize(("most_mb", "decoded_again"), [(0, 49), (1, 33), (3, 0)])
def test_images_are_held_in_memory_up_to_a_limit(pack, monkeypatch, most_mb, decoded_again):
    expected, held, reads = list(pack), Decoded([pack], most_mb, threads=2), []
    monkeypatch.setattr(Pack, "__getitem__", lambda s, i: reads.append(i) or decode(s.encoded(i)))
    assert all((held.image(pack, row) == image).all() for row, image in enumerate(expected))
    assert len(reads) == decoded_again


def test_workers_are_other_processes_whose_errors_reach_the_caller():
    assert len(set(prefetched_by_forks(lambda _: os.getpid(), range(9), 1, 2))) == 2
    with pytest.raises(ZeroDivisionError):
        list(prefetched_by_forks(lambda n: 1 / n, [2, 1, 0], 2, 2))


def test_the_workers_of_a_killed_job_let_go_of_its_lock(tmp_path):
    program = f"""
import itertools, os, pathlib
from shiftcraft.files import lock
from shiftcraft.parallel import prefetched_by_forks
held = lock(pathlib.Path({str(tmp_path / "lock")!r}), wait=False)
for number in prefetched_by_forks(abs, itertools.count(), 3, 6):
    if number == 20:
        os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -9
    for _ in range(600):
        if held := lock(tmp_path / "lock", wait=False):
            break
        time.sleep(0.05)
    assert held
    held.close()
