"""Studies with several sources, and rules as candidates."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import shiftcraft
from shiftcraft.data.pack import Pack
from shiftcraft.data.splits import Sample, seeded_split
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.reports.published import published_left_out
from shiftcraft.shapes import sketch
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.configuration import Configuration
from shiftcraft.study.results import VOTING_TABLES
from shiftcraft.study.store import LOGITS, read_record
from shiftcraft.study.variants import RULES, VIEWS, spelt_out, variant
from tests import project as projects
from tests.pictures import write_domain
from tests.project import ROOT, SMALL, Project, run
from tests.test_views import sketch_weights

DOMAINS = ["home", "near", "far", "away"]
# Jitter stands for both groups of the first fold.
KEPT = ("color", "contrast", "convolutional", "geometric")
BRIEF = {"skip_groups": [g for g in GROUPS if g not in KEPT], "epoch_steps": 1, "batch_size": 2}
SEVERAL = BRIEF | {"datasets": {"toy": {"source": DOMAINS[:3], "targets": ["away"]}}}
SEVERAL |= {"lrs": [0.0005], "variants": ["Deep-All", "SGGV"]}


@pytest.fixture
def several(project):
    for seed, name in enumerate(["near", "far"], start=2):
        write_domain(project.data / name, seed, count=4)
    return project


def studies(dataset="pacs", result="", **config):
    return Configuration(ROOT / "config", config).studies(dataset, result)


def held_out_runs(project, name):
    """For each group, the record of the run that gives the variant's V_A on it."""
    [scored] = project.records("candidates")
    [point] = [each for each in scored["params"]["points"] if each["variant"] == name]
    return {
        key.partition("/")[0]: read_record(folder)["run"]
        for folder in map(project.store.open, point["held_out"])
        for key in load_file(folder / LOGITS)
    }


@given(st.sampled_from(RULES), st.lists(st.sampled_from(VIEWS), min_size=1), st.booleans())
def test_a_variant_has_one_name_however_its_views_are_typed(rule, views, paired):
    typed = [f"{rule}:{'+'.join(own)}{':unpaired' * (not paired)}" for own in (views, views[::-1])]
    [name] = spelt_out(typed, "edge", [])
    assert spelt_out([name], "bte", []) == [name]
    assert set(variant(name).views) == set(views)
    assert variant(name).paired == (paired or len(set(views)) == 1)


def test_sggv_alone_has_the_usual_views_and_loses_jitter_where_colour_is_the_label():
    assert studies(variants=["SGGV", "I"])[0].settings.variants == ["I", "SGGV:image+bte+jitter"]
    left_out = studies(variants=["SGGV-7"], leave_one_out=True, skip_groups=["color"])
    assert left_out[0].settings.variants == ["SGGV-5:image+edge"]
    assert [variant("SGGV").threshold(sources) for sources in (1, 2, 3)] == [2, 4, 6]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"variants": ["DeepAll"]}, "did you mean 'Deep-All'"),
        ({"variants": ["SGGV+edge"]}, r"as in SGGV:image\+edge"),
        ({"variants": ["SGGV:image+edges"]}, "did you mean 'edge'"),
        ({"variants": ["Agr-Sum-2"]}, "only SGGV takes a tau"),
        ({"variants": ["SGGV-4"]}, "give it 3 gradients; lower its tau"),
        ({"variants": ["Mixup"]}, "nothing to combine"),
        ({"leave_one_out": True, "source": "photo"}, "takes no source"),
        ({"leave_one_out": True, "targets": []}, "name some of photo"),
    ],
)
def test_an_impossible_study_names_its_fix(config, message):
    with pytest.raises(ShiftcraftError, match=message):
        studies(**config)


def test_the_paper_budget_is_the_second_papers_protocol_and_every_row_has_its_figures():
    for table in VOTING_TABLES:
        for study in studies("all" if table == "voting_table7" else "pacs", table, budget="paper"):
            own, domains = study.settings, dict.fromkeys(study.dataset.usual_domains)
            assert (own.backbones, own.epochs * own.epoch_steps, own.test_share) == (
                ["alexnet"],
                1000,
                0.2,
            )
            assert (len(study.dataset.sources), study.labels["budget"]) == (3, "paper")
            for name in own.variants:
                row = published_left_out(table, domains | {"dataset": study.name, "method": name})
                each = [row[f"paper_{domain}"] for domain in domains]
                assert row["paper_method"] == name
                assert row["paper_accuracy"] == pytest.approx(np.mean(each), abs=0.11)


def test_no_default_budget_needs_sketches():
    for table in VOTING_TABLES:
        assert "sketch" not in str(studies(result=table)[0].settings.variants)


@given(st.lists(st.integers(10, 200), min_size=1, max_size=3), st.integers(0, 9))
def test_a_cut_is_70_10_20_and_a_targets_fifth_is_none_of_a_sources_images(counts, seed):
    samples = [
        Sample(str(y), f"{y} {n}", "", "", None) for y, c in enumerate(counts) for n in range(c)
    ]
    as_source, as_target = (seeded_split(samples, share, seed, 0.2) for share in (0.1, 0))
    assert [s.part == "test" for s in as_source] == [s.part == "test" for s in as_target]
    for label, count in enumerate(counts):
        parts = [sample.part for sample in as_source if sample.label == str(label)]
        assert (parts.count("val"), parts.count("test")) == (round(count * 0.1), round(count * 0.2))


def test_voting_is_a_single_source_candidate_that_is_not_scored_on_what_jitter_shows(project):
    made = project.build("report", **BRIEF, variants=["IhatS", "SGGV", "SGGV:image+bte"])
    assert made["train"] == 3 + 2
    runs = held_out_runs(project, "SGGV:image+bte+jitter")
    seen = {group: "jitter" in own["params"]["views"] for group, own in runs.items()}
    assert seen == dict(zip(KEPT, [False, False, True, True], strict=True))
    candidates = project.table("candidates")
    assert candidates.query("variant != 'IhatS'")["w"].tolist() == [1, 1]
    assert candidates["augmented"].notna().all()


def test_v_a_keeps_the_epoch_that_is_best_on_shifts_that_the_run_has_not_seen(several):
    several.build(**SEVERAL | {"epochs": 4, "epoch_steps": 3})
    judged = {
        len(own["params"]["views"]): [
            read_record(several.store.open(each))["label"][-5:] for each in own["inputs"]["judges"]
        ]
        for own in several.records("train")
    }
    assert judged == {1: ["fold1", "fold2"], 2: ["fold1", "fold2"], 3: ["fold2"]}
    history = held_out_runs(several, "Deep-All")["color"]["history"]
    best = max(epoch["validation"] for epoch in history)
    assert several.table("candidates")["augmented"][0] == pytest.approx(best, abs=1e-3)


def test_the_target_has_no_say_in_a_model_from_several_sources(several, tmp_path):
    blind = Project(shutil.copytree(several.folder, tmp_path / "blind"))
    shutil.rmtree(blind.data / "away")
    settings = SEVERAL | {"variants": ["IS", "Ihat", "SGGV"]}
    several.build("report", **settings), blind.build("model", **settings)
    weights = [(own.results / "model/model.safetensors").read_bytes() for own in (several, blind)]
    assert weights[0] == weights[1]
    assert "beyond home + near + far" in (several.results / "report.html").read_text()


def test_sources_may_lack_a_class_but_not_spell_it_otherwise(several):
    write_domain(several.data / "far", 3, count=4, labels=["arc"])
    several.build("model", **SEVERAL | {"variants": ["Deep-All"]})
    assert read_json(several.results / "model/model.json")["classes"] == ["arc", "bar", "box"]
    packs = {own["label"]: Pack(several.store.open(own["id"])) for own in several.records("pack")}
    assert (set(packs["home-train"].labels), set(packs["far-val"].labels)) == ({1, 2}, {0, 1, 2})
    (several.data / "near/box").rename(several.data / "near/Box")
    with pytest.raises(ShiftcraftError, match=r"\['Box', 'box'\] differ only in spelling"):
        several.build("model", **SEVERAL)


def test_an_image_that_one_source_trains_on_validates_for_no_other(several):
    shutil.rmtree(several.data / "near")
    shutil.copytree(several.data / "home", several.data / "near/train")
    write_domain(several.data / "near/val", seed=2, count=1)
    several.build("report", **SEVERAL | {"variants": ["Deep-All"]})
    seen = {"train": set(), "val": set(), "test": set()}
    for record in several.records("manifest"):
        images = read_json(several.store.open(record["id"]) / "manifest.json")["images"]
        seen[record["label"].rpartition("-")[2]].update(image["sha256"] for image in images)
    assert seen["val"] and not seen["val"] & seen["train"]
    shutil.rmtree(several.data)
    assert not several.build("report", **SEVERAL | {"variants": ["Deep-All"]})


def test_a_datasets_own_settings_override_the_budgets_for_several_sources():
    own = {"source": ["a", "b"], "settings": {"lrs": [0.001], "variants": ["SGGV:unpaired"]}}
    settings = studies("own", datasets={"own": own})[0].settings
    assert (settings.lrs, settings.optimiser) == ([0.001], "adam")
    assert settings.variants == ["SGGV:image+edge+jitter:unpaired"]


@pytest.mark.parametrize("skipped", GROUPS[5:])
def test_jitter_has_an_unseen_fold_whichever_group_is_skipped(skipped):
    assert studies(skip_groups=[skipped])[0].settings.fold_groups[0] == GROUPS[:5]


def test_datasets_with_other_shape_views_each_get_their_own_rows(several):
    paths = {name: str(several.data / name) for name in DOMAINS[:2]}
    datasets = {
        view: {"source": list(paths), "paths": paths, "settings": {"shape_view": view}}
        for view in ("edge", "bte")
    }
    settings = {"datasets": datasets, "compare": list(datasets), "variants": ["SGGV:image+shape"]}
    several.build("leave_one_out", "all", **settings, epoch_steps=1, epochs=1, lrs=0.0005)
    table = pd.read_csv(several.folder / "results/all/leave_one_out.csv")
    assert table.dropna(subset="accuracy")["method"].tolist() == [
        f"SGGV:image+{v}" for v in datasets
    ]
    with pytest.raises(ShiftcraftError, match="remove leave_one_out=false"):
        several.build("leave_one_out", **SEVERAL, leave_one_out=False)


def test_a_sketch_study_asks_for_its_weights_and_draws_each_image_once(several, monkeypatch):
    monkeypatch.setattr(sketch, "SIDE", 16)
    settings = SEVERAL | {"variants": ["SGGV:image+sketch", "Agr-Sum:image+sketch:unpaired"]}
    with pytest.raises(ShiftcraftError, match=r"drive\.google.* data/latest_net_G\.pth.*edge"):
        several.build(**settings)
    torch.save(sketch_weights(), several.folder / "data/latest_net_G.pth")
    assert several.build(**settings)["sketch"] == 3
    assert several.build(**settings | {"seeds": [1]}).keys() == {
        "train",
        "predict",
        "candidates",
        "table",
    }


def test_every_table_and_the_figure_of_the_second_paper(several, monkeypatch):
    monkeypatch.delitem(projects.TOY, "variants")
    settings = BRIEF | {"epochs": 1, "lrs": [0.0005], "targets": ["near"], "keep_epoch": "last"}
    settings |= {"datasets": {"toy": {"source": "home", "targets": DOMAINS[1:]}}}
    made = {
        name: several.build(name, **settings)["train"]
        for name in (*VOTING_TABLES, "voting_figure2")
    }
    assert list(made.values()) == [11 + 1, 0, 0, 2, 2, 3, 6, 0]
    tables = {name[-1]: several.table(name).set_index("method") for name in VOTING_TABLES}
    assert [len(table) for table in tables.values()] == [11, 2, 2, 3, 5, 6, 9]
    assert all(table["selected_for"].dropna().tolist() == ["near"] for table in tables.values())
    assert tables["1"]["near"]["SGGV:image+edge"] == tables["4"]["near"]["SGGV-4:image+edge"]
    assert tables["4"]["updated_most"].is_monotonic_increasing
    assert tables["3"]["kept_share"].between(1, 99).all()
    assert (several.results / "voting_figure2.png").stat().st_size > 10_000


def test_fit_takes_several_sources_and_leaves_each_out(several, tmp_path):
    settings = SMALL | BRIEF | {"lrs": [0.0005], "epochs": 1, "variants": ["SGGV:image+edge"]}
    settings["skip_groups"] = SMALL["skip_groups"]
    words = [f"{key}={value}" for key, value in settings.items()]
    sources = [several.data / name for name in ("home", "near")]
    command = ["shiftcraft", "fit", *sources, "--target", several.data / "away", "--out", "run"]
    run(*command, "--leave-one-out", "--config", *words, cwd=tmp_path)
    [row] = pd.read_csv(tmp_path / "run/leave_one_out.csv").to_dict("records")
    assert row["targets"] == "home, near" and "away" not in row
    assert row["accuracy"] == pytest.approx((row["home"] + row["near"]) / 2, abs=1e-3)
    model = shiftcraft.load(tmp_path / "run")
    assert (model.description["source"], model.description["run"]["tau"]) == ("home + near", 3)
    assert model.predict(sources[0] / "bar/0.png")[0][0] in ("bar", "box")
    assert "by the rule SGGV" in (tmp_path / "run/report.html").read_text()
