"""Kill the demo at seeded moments, in every way, and go on with the same command."""

import contextlib
import os
import random
import signal
import subprocess
import time
from itertools import cycle

from tests.project import ENVIRONMENT, ROOT, SMALL, run

WAYS = [
    (os.kill, signal.SIGKILL),
    (os.killpg, signal.SIGINT),
    (os.kill, signal.SIGTERM),
    (os.killpg, signal.SIGKILL),
    (os.killpg, signal.SIGTERM),
]
SHORTENED = [f"{key}={SMALL[key]}" for key in ("skip_groups", "size")]
SHORTENED += ["variants=IhatS", "lrs=0.02", "images_per_class=6", "epochs=12"]


def outcome(folder):
    weights = sorted(folder.glob("store/local/train/*/weights.safetensors"))
    return [file.read_bytes() for file in (folder / "results/demo/candidates.csv", *weights)]


def started(command, folder, log):
    """As from a terminal: a shell's background jobs, and their children, ignore Ctrl-C."""
    return subprocess.Popen(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        stdout=log,
        stderr=log,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_a_sweep_that_is_killed_again_and_again_ends_as_an_undisturbed_one(tmp_path, request):
    full = request.config.getoption("--full")
    kills, rng = 20 if full else 3, random.Random(0)
    command = ["snakemake", "results/demo/table4.csv", "-s", ROOT / "Snakefile", "--cores", "2"]
    command += ["--config", "device=cpu", "checkpoint_seconds=0", *([] if full else SHORTENED)]
    calm, troubled = tmp_path / "calm", tmp_path / "troubled"
    calm.mkdir(), troubled.mkdir()
    start = time.monotonic()
    run(*command, cwd=calm)
    # With start-up to repeat each time, this spreads the kills over the whole sweep.
    longest_life = 1.5 * (time.monotonic() - start) / (kills + 1)

    groups, landed = [], 0
    try:
        with (tmp_path / "log").open("w") as log:
            for _, (send, how) in zip(range(kills), cycle(WAYS)):
                sweep = started(command, troubled, log)
                groups.append(sweep.pid)
                try:
                    assert sweep.wait(rng.uniform(0.3, 1) * longest_life) == 0
                except subprocess.TimeoutExpired:
                    send(sweep.pid, how)
                    sweep.wait(300)
                    assert how != signal.SIGTERM or sweep.returncode in (0, -how)
                    landed += 1
        output = (tmp_path / "log").read_text() + run(*command, cwd=troubled)
    finally:
        for group in groups:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
    print(f"{landed} of {kills} kills landed; {output.count('resuming after')} runs resumed")
    assert landed
    assert outcome(troubled) == outcome(calm)
