"""No key sees the code, so a stage whose output changes needs a new version in STAGES.

If this fails, raise that stage's version, then record its new output here.
"""

import numpy as np
import pytest
from safetensors.numpy import load_file

from shiftcraft.data.pack import Pack
from shiftcraft.study.artifacts import STAGES
from shiftcraft.study.store import LOGITS

RECORDED = {
    "pack 1": 65.635,
    "shift 1": 41.461,
    "validation 1": 51.199,
    "bte 1": 202.09,
    "train 1": 0.68149,
    "predict 1": 0.038586,
}


def summary(parts):
    """Sensitive to values and their order, but not to another processor's rounding."""
    values = np.concatenate([np.ravel(part) for part in parts])
    return float(np.mean(np.abs(values) * np.linspace(0, 2, len(values))))


def test_each_stage_gives_the_output_recorded_for_its_version(project):
    project.build(precision="float32", epochs=6)

    def folders(stage):
        records = sorted(project.records(stage), key=lambda record: record["label"])
        return [project.store.open(record["id"]) for record in records]

    outputs = {
        stage: summary(list(Pack(folder)) for folder in folders(stage))
        for stage in ("pack", "shift", "validation", "bte")
    }
    runs = sorted(project.records("train"), key=lambda record: record["label"])
    outputs["train"] = summary([epoch["loss"] for epoch in run["history"]] for run in runs)
    logits = [load_file(folder / LOGITS) for folder in folders("predict")]
    outputs["predict"] = summary(a[key] for a in logits for key in sorted(a) if "label" not in key)
    found = {f"{stage} {STAGES[stage].version}": value for stage, value in outputs.items()}
    assert found == pytest.approx(RECORDED, rel=1e-3)
