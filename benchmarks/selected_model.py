"""From raw PACS to the selected IhatS model over 33 rates, beside the authors' procedure.

Ours runs whole, in the current folder, which must have no store. The plain side would take days, so
its parts are timed on samples and its total is extrapolated.
"""

import argparse
from pathlib import Path

from benchmarks import scripts
from benchmarks.harness import in_a_new_process
from benchmarks.speed import Bench
from benchmarks.studies import planned, snakemake
from shiftcraft.study.artifacts import stage_of
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.configuration import project_root, read_yaml
from shiftcraft.study.store import read_record
from shiftcraft.training.devices import Device


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.selected_model", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="holds pacs/kfold")
    parser.add_argument("--size", type=int, default=96)
    parser.add_argument("--epochs", type=int, default=4)
    options = parser.parse_args()
    if Path("store").exists():
        raise SystemExit("./store would spare work; run this in an empty folder")
    rates = read_yaml(project_root() / "config/budgets.yaml")["paper"]["lrs"]
    config = {"data_dir": str(options.data_dir), "size": options.size, "epochs": options.epochs}
    config |= {"variants": ["IhatS"], "lrs": rates}
    ours = snakemake(config, "results/pacs/model").seconds
    plan, store = planned(config, "pacs")
    made = [read_record(store.open(each)) for each in store.local_ids()]
    runs = sum(stage_of(record["id"]) == "train" for record in made)
    train, val = (plan.inputs.source.parts[part].images for part in ("train", "val"))
    targets = sum(plan.inputs.survey(n).parts["test"].images for n in plan.study.dataset.targets)

    bench = Bench(options.data_dir / "pacs/kfold/photo", 256, options.size)
    # As if it were spread over all cores, which the authors' script is not.
    render = in_a_new_process(scripts.render, bench.images, 16).seconds / Device.choose().threads
    step, score = (
        in_a_new_process(part).seconds / bench.count
        for part in (bench.plain_train, bench.plain_predict)
    )
    print(f"plain, seconds an image: render {render:.4f}, train {step:.4f}, score {score:.4f}")

    run, fold = step * train * options.epochs, score * val * len(GROUPS) / 2
    our_work = render * (train + val) + runs * run + (runs - 1) * fold
    # At each rate: two fold models and a final one, all scored on V_S and on the targets.
    untested = render * (train + val + targets) + len(rates) * (3 * (run + score * val) + 4 * fold)
    theirs = untested + len(rates) * 3 * score * targets
    print(f"ours: {runs} runs in {ours:.0f} s")
    print(f"plain, for our work alone: {our_work:.0f} s; faster steps gain {our_work / ours:.1f}")
    print(f"plain, extrapolated: {theirs:.0f} s; less work gains {theirs / our_work:.1f}")
    print(f"in all {theirs / ours:.1f}; if they scored no target, {untested / ours:.1f}")


if __name__ == "__main__":
    main()
