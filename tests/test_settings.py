import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.choices import GROUPS, folds
from shiftcraft.study.configuration import Configuration, parse_overrides
from shiftcraft.study.results import RESULTS
from shiftcraft.study.settings import Settings
from shiftcraft.sweep.machine import Machine, network_job
from tests.project import ROOT


def study(name="pacs", **given):
    return Configuration(ROOT / "config", given).study(name)


def test_the_paper_budget_is_the_papers_protocol():
    paper = study(budget="paper").settings
    assert (paper.size, paper.epochs, paper.batch_size, len(paper.seeds)) == (224, 300, 64, 5)
    assert (paper.backbones, len(paper.variants)) == (["resnet18", "vit_s"], 8)
    np.testing.assert_allclose(paper.lrs, np.logspace(-5, 0, 33), rtol=0.005)


@pytest.mark.parametrize(
    ("name", "result", "protocol"),
    [
        ("pacs", "table1", (["caffenet"], 224, 300, 33, 1, 5, 1)),
        ("pacs", "table2", (["caffenet", "resnet18"], 224, 300, 33, 1, 30, 1)),
        ("pacs", "table3", (["resnet18"], 224, 300, 33, 1, 5, 4)),
        ("digits", "table2", (["lenet"], 32, 300, 33, 1, 30, 1)),
        ("digits", "table5", (["lenet"], 32, 300, 33, 17, 5, 1)),
        ("mini_domainnet", "table4", (["resnet18", "caffenet"], 224, 40, 33, 1, 3, 1)),
        ("nico", "table4", (["resnet18_scratch"], 224, 700, 9, 1, 3, 6)),
        ("camelyon17", "table4", (["resnet50"], 224, 10, 9, 1, 3, 1)),
        ("imagenet16", "figure8", (["resnet18"], 224, 50, 33, 16, 5, 1)),
    ],
)
def test_each_dataset_and_result_has_the_papers_protocol(name, result, protocol):
    studies = Configuration(ROOT / "config", {"budget": "paper"}).studies(name, result)
    own = studies[0].settings
    grids = map(len, (own.lrs, own.lambdas, own.seeds, studies))
    assert (own.backbones, own.size, own.epochs, *grids) == protocol
    assert (studies[0].labels["budget"], own.flip, own.images_per_class) == (
        "paper",
        name != "digits",
        None,
    )


@pytest.mark.parametrize("budget", ["smoke", "quick", "standard", "paper"])
def test_every_result_has_valid_settings_on_every_dataset(budget):
    configuration = Configuration(ROOT / "config", {"budget": budget})
    for result in RESULTS.keys() - {"figure8"}:
        studies = configuration.studies("all", result)
        assert {study.name for study in studies} == set(studies[0].settings.compare)
        if not studies[0].settings.leave_one_out:
            studies += configuration.studies("imagenet16", result)
        assert not any(study.overrides for study in studies)


def test_any_domain_can_be_the_source_and_some_the_targets():
    assert study(source="sketch").dataset.targets == ["photo", "art_painting", "cartoon"]
    assert study("digits", targets=["usps", "mnist_m"]).dataset.targets == ["mnist_m", "usps"]
    each = Configuration(ROOT / "config", {"source": "all", "targets": "sketch"}).studies("pacs")
    assert [own.dataset.source for own in each] == ["photo", "art_painting", "cartoon"]


def test_a_changed_budget_cannot_pass_for_the_papers():
    assert study().labels["budget"] == "quick"
    assert study(budget="paper", data_dir="elsewhere").labels["budget"] == "paper"
    changed = study(budget="paper", epochs="2").labels
    assert (changed["budget"], changed["overrides"]) == ("paper (modified)", "epochs")
    edited = {"pacs": {"budgets": {"paper": {"epochs": 2}}}}
    assert study(budget="paper", datasets=edited).labels["budget"] == "paper (modified)"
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
        ({"source": "skech"}, "pacs has no domain 'skech'; did you mean 'sketch'?"),
        ({"targets": ["photo"]}, "both the source and a target"),
        ({"backbones": ["alexnet"], "size": 32}, "use one from 64 to 1024"),
        ({"bte_share": 0}, "bte_share: should be greater than 0"),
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
    assert all(cut)
    if ("color", "contrast") not in pairwise(groups):
        assert max(map(len, cut)) - min(map(len, cut)) <= 1
    elif len(cut) == 2 < len(groups):
        assert any({"color", "contrast"} <= set(fold) for fold in cut)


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
