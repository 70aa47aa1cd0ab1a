import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.choices import GROUPS, folds
from shiftcraft.study.configuration import Configuration, parse_overrides
from shiftcraft.study.settings import Settings
from shiftcraft.sweep.machine import Machine, network_job
from tests.project import ROOT


def study(name="pacs", **given):
    return Configuration(ROOT / "config", given).study(name)


def test_the_paper_budget_is_the_papers_protocol():
    paper = study(budget="paper").settings
    assert (paper.size, paper.epochs, paper.batch_size, len(paper.seeds)) == (224, 300, 64, 5)
    assert paper.backbones == ["resnet18", "vit_s"]
    np.testing.assert_allclose(paper.lrs, np.logspace(-5, 0, 33), rtol=0.005)


def test_a_changed_budget_cannot_pass_for_the_papers():
    assert study().labels["budget"] == "quick"
    assert study(budget="paper", data_dir="elsewhere").labels["budget"] == "paper"
    changed = study(budget="paper", epochs="2").labels
    assert (changed["budget"], changed["overrides"]) == ("paper (modified)", "epochs")
    assert study("demo").labels["budget"] == "demo"


def test_the_way_a_value_is_typed_does_not_matter():
    typed = study(lrs=["1e-2", "0.003", 0.03, "0.01"], seeds=["0"], epochs="4", flip="true")
    assert typed.settings == study().settings
    assert study(variants="IS", lrs=0.1).settings.variants == ["IS"]
    assert parse_overrides(["lrs=[1e-3,0.1]", "flip=no"]) == {"lrs": ["1e-3", 0.1], "flip": False}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"epoch": 3}, "no setting 'epoch'; did you mean 'epochs'?"),
        ({"budget": "quik"}, "did you mean 'quick'?"),
        ({"variants": ["ihats"]}, "did you mean 'IhatS'?"),
        ({"skip_groups": ["colour"]}, "did you mean 'color'?"),
        ({"epochs": 0}, "epochs: should be greater than or equal to 1; got 0"),
        ({"lrs": ["-1"]}, "lrs: should be greater than 0"),
        ({"lrs": ["nan"]}, "lrs: should be a finite number"),
        ({"lrs": []}, "at least 1 item"),
        ({"seeds": 5}, "seeds: should be a list, such as [5]"),
        ({"folds": 11}, "lower folds"),
        ({"backbones": ["vit_s"], "size": 100}, "multiple of 16"),
        ({"weights": {"resnet18": "absent.pth"}}, "no file absent.pth"),
        ({"seeds": list(range(10_000))}, "the limit is 50,000"),
        ({"datasets": {"x": {"sorce": "a"}}}, "datasets.x: there is no setting 'sorce'"),
        ({"datasets": {"pacs": {"targets": ["photo"]}}}, "both the source and a target"),
        ({"name": "pax"}, "no dataset 'pax'"),
    ],
)
def test_a_bad_setting_gets_one_line_with_the_fix(given, message):
    with pytest.raises(ShiftcraftError, match=re.escape(message)) as raised:
        study(**given)
    assert "\n" not in str(raised.value)


def test_the_config_file_explains_every_setting():
    text = (ROOT / "config/config.yaml").read_text()
    assert set(re.findall(r"^(?:# )?(\w+):", text, re.MULTILINE)) >= set(Settings.model_fields)


@given(st.lists(st.sampled_from(GROUPS), min_size=2, unique=True), st.data())
def test_folds_are_balanced_and_hold_each_group_once(groups, data):
    cut = folds(tuple(groups), data.draw(st.integers(2, len(groups))))
    assert [group for fold in cut for group in fold] == groups
    assert max(map(len, cut)) - min(map(len, cut)) <= 1


@given(
    st.builds(Machine, st.integers(1, 128), st.integers(2_000, 500_000), st.integers(0, 8)),
    st.sampled_from(["smoke", "quick", "paper"]),
    st.integers(1, 4),
)
def test_jobs_side_by_side_fit_the_machine(machine, budget, jobs_per_gpu):
    job = network_job(study(budget=budget, jobs_per_gpu=jobs_per_gpu).settings, machine)
    assert 1 <= job.threads * job.side_by_side <= machine.cores
    assert job.mem_mb * job.side_by_side <= machine.memory_mb
    assert job.gpu_slots == list(range(machine.gpus)) * jobs_per_gpu
