"""The adaptive search beside the whole grid: its share of the training, and the V_A that it finds.

Works in the current folder, whose store it fills and reuses. No target is read.
"""

import argparse
from functools import partial

from benchmarks.studies import planned, snakemake
from shiftcraft.jobs.results import read_logits
from shiftcraft.selection.choose import METHOD, ranked
from shiftcraft.selection.scores import candidates
from shiftcraft.study.configuration import parse_overrides
from shiftcraft.study.search import searched
from shiftcraft.study.store import read_record


def outcome(config, dataset):
    """The best method's rows, and the runs that V_A needed."""
    snakemake(config, f"results/{dataset}/model")
    plan, store = planned(config, dataset)
    points, logits = searched(store, [plan])[0].held_out
    rows = ranked(candidates(points, partial(read_logits, store)), "augmented")
    records = [read_record(store.open(each.id))["run"] for each in logits]
    runs = {run["id"]: sum(epoch["seconds"] for epoch in run["history"]) for run in records}
    best = rows.groupby(METHOD, sort=False).ngroup() == 0
    return rows.loc[best, [*METHOD, "seed", "lr", "augmented"]], runs


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.search", description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    options = parser.parse_args()
    for search in ("grid", "adaptive"):
        rows, runs = outcome(
            parse_overrides(options.settings) | {"search": search}, options.dataset
        )
        print(f"{search}: {len(runs)} runs, {sum(runs.values()):.0f} s of training")
        print(f"V_A {rows['augmented'].mean():.2f}\n{rows.to_string(index=False)}")


if __name__ == "__main__":
    main()
