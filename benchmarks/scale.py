"""From many small images to a model, and the memory of each stage's largest job."""

import contextlib
import os
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.studies import SLOW_GROUPS, snakemake, write_images
from shiftcraft.study.artifacts import stage_of
from shiftcraft.study.store import Store, read_record


def measure(count):
    write_images("small", count, (32, 32))
    config = {"datasets": {"own": {"source": "small"}}, "backbones": ["lenet"], "size": 16}
    config |= {"variants": ["Ihat"], "epochs": 1, "lrs": [0.01]}
    config |= {"skip_groups": SLOW_GROUPS, "validation_share": 0.01}
    before = sum(os.times()[2:4])
    snakemake(config, "results/own/model")
    print(f"{count:,} images: {sum(os.times()[2:4]) - before:.0f} CPU-seconds")
    store, peaks = Store(Path("store")), defaultdict(int)
    for made in store.local_ids():
        record = read_record(store.open(made))
        peaks[stage_of(made)] = max(peaks[stage_of(made)], record["peak_mb"])
        peaks["shard"] = max([peaks["shard"], *(s["peak_mb"] for s in record.get("shards", ()))])
    print("   ", ", ".join(f"{stage} {mb} MB" for stage, mb in peaks.items()))
    print("    nothing to do: {:.1f} s, {:.0f} MB".format(*snakemake(config, "results/own/model")))


if __name__ == "__main__":
    for count in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            measure(count)
