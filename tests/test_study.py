"""What is built, what is built again, and what may not depend on what."""

import errno
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from shiftcraft.errors import ShiftcraftError, plain_errors
from shiftcraft.files import read_json
from shiftcraft.jobs import networks
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.store import LOGITS, WEIGHTS, read_record
from shiftcraft.sweep.clean import clean
from shiftcraft.sweep.status import status
from shiftcraft.training.loop import Outcome
from tests.pictures import figure, write_domain
from tests.project import Project

ONLY_SOURCE = {"datasets": {"toy": {"source": "home"}}}


def delivered(project):
    return [
        (project.results / f"model/model.{end}").read_bytes() for end in ("json", "safetensors")
    ]


def replace_image(project, part):
    """Alter one image of the part, in a way that leaves it on its side of the split."""
    [record] = [each for each in project.records("manifest") if each["label"] == part]
    name = read_json(project.store.open(record["id"]) / "manifest.json")["images"][0]["name"]
    path = project.data / part.partition("-")[0] / name
    before = path.read_bytes()
    path.write_bytes(before + b"\0")
    return path, before


def test_the_tables_have_the_promised_columns_and_name_their_budget(built):
    table, candidates = built.table("table4"), built.table("candidates")
    assert table["validation"].tolist() == ["oracle", "standard", "augmented", "gain"]
    assert {"backbone", "source", "budget", "variant", "w", "accuracy", "std"} <= set(table)
    assert {"lr", "lambda", "seed", "status", "standard", "augmented"} <= set(candidates)
    assert len(candidates) == 1 + 5
    assert candidates["oracle"].equals(candidates["away"])
    for each in (table, candidates):
        assert set(zip(each["budget"], each["split"], strict=True)) == {("quick", "seeded")}
        assert "epochs" in each["overrides"][0]


@pytest.mark.parametrize("folds", [2, 3])
def test_no_fold_model_is_scored_on_a_group_it_trained_with(project, folds):
    groups = {"color", "contrast", "convolutional", "edges"}
    project.build("candidates", folds=folds, skip_groups=list(set(GROUPS) - groups), epochs=1)
    store = project.store
    for point in project.records("candidates")[0]["params"]["points"]:
        scored = []
        for folder in map(store.open, point["held_out"]):
            copies = [
                read_record(store.open(c)) for c in read_record(folder)["run"]["inputs"]["images"]
            ]
            assert all("train" in copy["label"] for copy in copies)
            trained = {copy["params"].get("group") for copy in copies} - {None}
            sections = {name.partition("/")[0] for name in load_file(folder / LOGITS)} - {"clean"}
            assert trained == (groups - sections if point["variant"] == "IhatS" else set())
            scored += sections
        assert sorted(scored) == sorted(groups)


@pytest.mark.parametrize("fate", ["changed", "broken", "deleted"])
def test_the_targets_have_no_say_in_the_selection_or_the_weights(built, tmp_path, fate):
    other = Project(tmp_path / "other").with_images()
    shutil.rmtree(other.data / "away")
    if fate == "changed":
        write_domain(other.data / "away", seed=7, labels=["box", "bar"])
        shutil.move(other.data / "away/bar", other.data / "away/box/mislabelled")
        other.build()
        assert other.table("candidates")["augmented"].equals(built.table("candidates")["augmented"])
        assert not other.table("candidates")["oracle"].equals(built.table("candidates")["oracle"])
    if fate == "broken":
        (other.data / "away/bar").mkdir(parents=True)
        (other.data / "away/bar/0.png").write_text("reading this would stop the build")
    other.build("model")
    assert delivered(other) == delivered(built)


def test_the_model_alone_trains_the_folds_and_one_final_run(project):
    made = project.build("model", variants=["IhatS"], lrs=[0.01, 0.02], search="grid")
    assert made["train"] == 2 * 2 + 1
    assert not [each for each in project.records("pack") if "away" in each["label"]]
    assert project.build(variants=["IhatS"], lrs=[0.01, 0.02])["train"] == 1


def test_the_model_falls_back_when_its_final_run_diverges(project, lost):
    settings = {"variants": ["Ihat"], "lrs": [0.01, 0.02], "search": "grid"}
    project.build("model", **settings)
    assert {read_json(project.results / "model/model.json")["run"]["lr"], *lost} == {0.01, 0.02}


def test_a_diverged_run_does_not_stop_the_sweep(built):
    built.build("report", lrs=[0.02, 1e12], search="grid")
    assert built.table("candidates").groupby("lr")["status"].agg(set).tolist() == [
        {"ok"},
        {"diverged"},
    ]
    assert set(built.table("table4")["lr"].dropna()) == {0.02}
    assert "4 done, 4 diverged" in "\n".join(status(built.folder))


@pytest.mark.parametrize(
    ("change", "runs", "predictions"),
    [
        ({"lrs": [0.02, 0.01]}, 4, 6),
        ({"seeds": [0, 1]}, 4, 6),
        ({"variants": ["I", "IS", "IhatS"]}, 1, 2),
        ({"ws": [0.1, 0.9]}, 0, 0),
        ({"lambdas": [0.5, 1]}, 3, 4),
        ({"bte_share": 0.5}, 3, 4),
        ({"search_epochs": 1}, 3, 3),
        ({"variants": ["I", "S", "ISx2", "IhatS"]}, 1, 2),
        ({"lrs": ["2e-2"], "checkpoint_seconds": 5, "keep_weights": "final"}, 0, 0),
    ],
)
def test_a_change_makes_only_what_is_new_and_changing_back_nothing(
    built, change, runs, predictions
):
    before = (built.results / "candidates.csv").read_bytes()
    made = built.build(**change)
    assert (made["train"], made["predict"], made["shift"]) == (runs, predictions, 0)
    assert not built.build()
    assert (built.results / "candidates.csv").read_bytes() == before


def test_a_new_target_trains_nothing(built):
    write_domain(built.data / "beyond", seed=3)
    made = built.build(
        "report", datasets={"toy": {"source": "home", "targets": ["away", "beyond"]}}
    )
    assert (made["train"], made["model"], made["pack"], made["predict"]) == (0, 0, 1, 2)
    table = built.table("candidates")
    np.testing.assert_allclose(table["oracle"], (table["away"] + table["beyond"]) / 2, atol=1e-3)


@pytest.mark.parametrize(
    ("part", "rebuilt"),
    [
        ("away-test", {"train": 0, "shift": 0, "bte": 1, "predict": 2}),
        ("home-val", {"train": 0, "shift": 2, "bte": 3, "predict": 4}),
        ("home-train", {"train": 4, "shift": 2, "bte": 0, "predict": 6}),
    ],
)
def test_a_changed_image_rebuilds_exactly_what_depends_on_it(built, part, rebuilt):
    path, before = replace_image(built, part)
    made = built.build()
    assert {stage: made[stage] for stage in rebuilt} == rebuilt
    path.write_bytes(before)
    assert not built.build()


def test_a_change_that_keeps_a_files_size_and_time_is_seen(built):
    path = built.data / "away/bar/extra.bmp"
    for seed in (1, 2):
        Image.fromarray(figure("bar", seed)).save(path)
        os.utime(path, (0, 0))
        assert built.build()["pack"] == 1


def test_moving_renaming_or_touching_files_or_losing_the_raw_images_rebuilds_nothing(built):
    for path in built.folder.rglob("*"):
        path.touch()
    (built.data / "home/bar/0.png").rename(built.data / "home/bar/renamed.png")
    assert not built.build("report")
    shutil.rmtree(built.data)
    assert not built.build("report")
    assert built.build(lrs=[0.01])["train"] == 4
    with pytest.raises(ShiftcraftError, match="put it there or set data_dir"):
        built.build(data_seed=1)


@pytest.mark.parametrize(("stage", "file"), [("predict", LOGITS), ("predict", "artifact.json")])
def test_a_truncated_artifact_is_named_and_never_makes_a_table(built, stage, file):
    folder = built.store.open(built.records(stage)[0]["id"])
    before = (built.results / "table4.csv").read_bytes()
    os.truncate(folder / file, 50)
    with pytest.raises(ShiftcraftError, match=f"{folder.name} is damaged.*Delete that folder"):
        built.build(ws=[0.3])
    assert (built.results / "table4.csv").read_bytes() == before
    shutil.rmtree(folder)
    assert built.build(ws=[0.3])["train"] == 0


def test_a_full_disk_gets_a_message_and_leaves_no_artifact(project, monkeypatch, capsys):
    def write_part(_, file):
        file.write_bytes(b"part")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patched:
        patched.setattr(networks, "save_weights", write_part)
        with pytest.raises(SystemExit), plain_errors():
            project.build()
    assert "the disk is full" in capsys.readouterr().err
    assert not project.records("train")
    lines = "\n".join(status(project.folder))
    assert "runs: 2 failed, 2 pending" in lines
    assert "logs/train/lenet-" in lines
    assert "left: about" in lines
    assert project.build()["train"] == 4


@pytest.mark.parametrize(("keep", "kept"), [("all", 4), ("final", 2)])
def test_a_setting_chooses_the_weights_to_keep(project, built_once, keep, kept):
    project.build(keep_weights=keep)
    assert len(list(project.store.root.rglob("*.safetensors"))) == kept + 6
    assert len(list(project.store.root.rglob(WEIGHTS))) == kept
    assert not project.build(keep_weights=keep)
    assert "runs: 4 done" in "\n".join(status(project.folder))
    project.build("model", keep_weights=keep)
    assert delivered(project) == delivered(built_once)


def test_clean_lists_and_then_removes_what_no_result_needs(built):
    assert list(clean(built.folder, remove=False)) == ["0.0 MB serve no current result."]
    built.build(lrs=[0.01])
    assert not [line for line in clean(built.folder, remove=True) if "train/" in line]
    built.build("report", lrs=[0.01])
    listed = [line for line in clean(built.folder, remove=False) if "train/" in line]
    assert len(listed) == 4
    assert all("lr0.02" in line for line in listed)
    assert len(built.records("train")) == 8
    list(clean(built.folder, remove=True))
    assert len(built.records("train")) == 4
    assert built.build("report", lrs=[0.01], ws=[0.4]).keys() == {
        "candidates",
        "table",
        "model",
        "report",
    }


def test_a_trial_at_another_budget_does_not_disown_the_sweep(built):
    built.build("report", budget="smoke")
    assert list(clean(built.folder, remove=False)) == ["0.0 MB serve no current result."]


@pytest.mark.parametrize(
    ("result", "change", "left"),
    [
        ("candidates", {"lrs": [0.01]}, {"candidates.csv"}),
        ("model", {"epochs": 1}, {"model.json", "model.safetensors"}),
        ("candidates", ONLY_SOURCE, {"candidates.csv", "model.json", "model.safetensors"}),
    ],
)
def test_results_of_other_settings_are_moved_aside(built, result, change, left):
    table = (built.results / "table4.csv").read_text()
    built.build(result, **change)
    assert {f.name for f in built.results.rglob("*.*") if "outdated" not in f.parts} == left
    assert (built.results / "outdated/table4.csv").read_text() == table


def test_publishing_the_model_leaves_current_tables_in_place(built):
    shutil.rmtree(built.results / "model")
    built.build("model")
    assert not (built.results / "outdated").exists()


def test_a_mistyped_path_is_not_mistaken_for_absent_data(built):
    with pytest.raises(ShiftcraftError, match="typo does not exist"):
        built.build(datasets={"toy": {"source": "home", "paths": {"home": "typo"}}})


def test_the_report_bears_a_final_run_that_diverges_for_a_later_seed(project, monkeypatch):
    train = networks.loop.train

    def sabotaged(run, copies, *rest, **options):
        if len(copies) == 3 and run.seed == 1:
            return Outcome(None, [])
        return train(replace(run, lr=run.lr * (len(copies) > 1)), copies, *rest, **options)

    monkeypatch.setattr(networks.loop, "train", sabotaged)
    project.build("report", variants=["I", "Ihat"], seeds=[0, 1], epochs=12, lrs=[0.05])
    assert project.table("table4")["variant"].dropna().tolist() == ["I"] * 3
    assert "<b>lenet Ihat, w = 1</b>" in (project.results / "report.html").read_text()


def test_artifacts_say_what_made_them_and_none_is_a_pickle(built):
    record = built.records("train")[0]
    assert (record["format"], record["params"]["lr"]) == (1, 0.02)
    assert record["device"].startswith("cpu")
    assert record["precision"] in ("float32", "bfloat16")
    assert {"torch", "numpy", "shiftcraft"} <= record["libraries"].keys()
    files = [file for file in built.store.local.rglob("*") if file.is_file()]
    safe = {".json", ".safetensors", ".parquet", ".npy", ".bin", ".csv", ".html", ".md", ".tex"}
    assert {file.suffix for file in files} <= safe
    assert all(
        np.load(f, allow_pickle=False).dtype == np.int64 for f in files if f.suffix == ".npy"
    )
