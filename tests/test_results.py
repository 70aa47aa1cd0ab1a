"""The paper's tables and figures, built from toy images."""

import shutil
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from scipy.special import log_softmax

import shiftcraft
from shiftcraft.data.pack import Pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.jobs import images, networks
from shiftcraft.jobs.results import read_logits
from shiftcraft.selection.fusion import combine
from shiftcraft.study import inputs
from shiftcraft.study.results import RESULTS
from shiftcraft.study.variants import EIGHT
from shiftcraft.sweep.clean import clean
from shiftcraft.sweep.status import status
from tests.pictures import write_domain
from tests.project import TOY, Project, build

CUES = {"toy": {"source": "home", "targets": ["shape", "texture"]}}
EVERYTHING = {"budget": "smoke", "datasets": CUES, "variants": "all", "lrs": [0.02, 0.05]}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("everything"))
    for seed, domain in enumerate(("home", "shape", "texture")):
        write_domain(project.data / domain, seed=seed)
    for result in RESULTS:
        project.build(result, **EVERYTHING | ({"variants": ["I"]} if result == "table3" else {}))
        (project.folder / "kept").mkdir(exist_ok=True)
        shutil.copytree(project.results, project.folder / "kept", dirs_exist_ok=True)
    project.results = project.folder / "kept"
    return project


@pytest.mark.parametrize("result", [name for name in RESULTS if name.startswith("figure")])
def test_each_figure_comes_as_png_and_pdf(everything, result):
    assert Image.open(everything.results / f"{result}.png").entropy() > 2
    assert (everything.results / f"{result}.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("number", range(1, 6))
def test_each_table_names_its_budget_and_targets_in_three_formats(everything, number):
    assert set(everything.table(f"table{number}")["budget"]) == {"smoke"}
    for end in ("md", "tex"):
        text = (everything.results / f"table{number}.{end}").read_text()
        assert "budget: smoke" in text
        assert ("the other domains" if number == 3 else "shape, texture") in text


def test_table1_shows_the_candidates_at_the_rates_that_va_picks(everything):
    candidates, table = everything.table("candidates"), everything.table("table1")
    assert set(table["variant"]) == set(EIGHT)
    for row in table.itertuples():
        own = candidates[(candidates["variant"] == row.variant) & (candidates["w"] == row.w)]
        best = own.loc[own["augmented"].idxmax()]
        assert (row.lr, row.shape, row.accuracy) == tuple(best[["lr", "shape", "oracle"]])


def test_the_ensemble_has_no_run_of_its_own_and_repeats_no_method(everything):
    assert not [each for each in everything.records("train") if "ISx2" in each["label"]]
    ws = everything.table("candidates").groupby("variant")["w"].agg(set)
    assert (ws["I"], ws["S"], ws["ISx2"]) == ({1}, {0}, {0.25, 0.5, 0.75})


def test_figure12_leaves_out_what_trains_with_shifts(everything):
    counts = [everything.table(name)["candidates"][0] for name in ("figure4", "figure12")]
    assert counts == [2 * (4 + 3 * 5 + 3), 2 * (2 + 2 * 5 + 3)]


def test_figure11_times_each_share(everything):
    table = everything.table("figure11")
    assert table["bte_share"].tolist() == [0, 0.5, 1]
    assert (table["seconds"] > 0).all()


def test_a_table_at_tuned_rates_trains_no_other_final_run_and_may_search_briefly(project):
    settings = {"variants": ["IhatS"], "ws": [0.75], "lrs": [0.01, 0.02, 0.04], "search_epochs": 1}
    project.build("table2", **settings)
    assert sorted(each["params"]["epochs"] for each in project.records("train")) == [1] * 6 + [2]
    assert project.build("model", **settings) == {"search": 1, "model": 1}
    assert (
        read_json(project.results / "model/model.json")["run"]["lr"]
        == project.table("table2")["lr"][0]
    )
    assert list(clean(project.folder, remove=False)) == ["0.0 MB serve no current result."]
    assert "runs: 7 done" in "\n".join(status(project.folder))


def test_a_table_falls_back_as_table4_does_when_a_final_run_diverges(project, lost):
    settings = {"variants": ["Ihat"], "lrs": [0.01, 0.02]}
    project.build("table2", **settings)
    assert project.build(**settings)["train"] == 0
    assert {project.table("table2")["lr"][0], *lost} == {0.01, 0.02}
    assert project.table("table2")["accuracy"][0] == project.table("table4")["accuracy"][2]


def test_an_interrupted_search_does_not_disown_the_final_runs(project, monkeypatch):
    project.build("table2")
    monkeypatch.setattr(networks.loop, "train", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        project.build("table2", seeds=[0, 1])
    assert list(clean(project.folder, remove=False)) == ["0.0 MB serve no current result."]


def test_results_asked_for_together_do_not_move_each_other_aside(built):
    built.build("table2")
    with built.planner(lrs=[0.01]) as planner:
        for result in ("table4", "table2", "table3"):
            build(planner, "toy", result)
    assert {"table2.csv", "table3.csv", "table4.csv"} <= {f.name for f in built.results.iterdir()}


def test_lambda_is_swept_at_one_rate(project):
    project.build("table5", lrs=[0.01, 0.02], lambdas=[0, 0.5, 1])
    runs = pd.DataFrame(each["params"] for each in project.records("train"))
    assert sorted(runs["shape_weight"]) == [0, 0.5, 1, 1]
    assert runs[runs["shape_weight"] < 1]["lr"].nunique() == 1


def test_each_source_is_a_study_of_its_own_and_the_tables_add_their_mean(project):
    project.build(source="all", variants=["I"])
    table = project.table("table4").query("validation == 'augmented'").set_index("source")
    assert table["targets"][:2].to_dict() == {"home": "away", "away": "home"}
    assert table["accuracy"]["mean"] == pytest.approx(table["accuracy"][:2].mean(), abs=1e-3)
    assert project.table("candidates")["source"].tolist() == ["home", "away"]
    assert project.build("table3", variants=["I"])["train"] == 0
    assert (
        project.table("table3")[["home", "away", "accuracy"]].iloc[0].tolist()
        == table["accuracy"].tolist()
    )
    with pytest.raises(ShiftcraftError, match="model is for one source"):
        project.build("model", source="all")


def test_snakemake_plans_in_two_steps_across_datasets_and_is_then_done(built):
    shutil.copytree(built.data, built.data.with_name("twin"))
    datasets = TOY["datasets"] | {"twin": {"source": "away", "targets": ["home"]}}
    settings = {
        "datasets": datasets,
        "compare": ["toy", "twin"],
        "lambdas": [0.5, 1],
        "variants": ["I"],
    }
    output = built.snakemake("results/all/table5.csv", **settings)
    assert "More may follow" in output
    assert "Table 5" in output
    assert set(pd.read_csv(built.folder / "results/all/table5.csv")["dataset"]) == {"toy", "twin"}
    assert "Nothing to be done" in built.snakemake("results/all/table5.tex", **settings)
    with pytest.raises(ShiftcraftError, match="table1 is for one dataset"):
        built.build("table1", "all", **settings)


def test_a_table_that_cannot_be_planned_yet_is_outdated_too(built):
    built.build("table2")
    assert not (built.results / "outdated").exists()
    built.build("model", variants=["I"], epochs=1)
    assert (built.results / "outdated/table2.tex").exists()


@pytest.mark.parametrize("variant", ["S", "ISsob", "ISx2", "IhatBTE"])
def test_a_delivered_model_of_any_variant_predicts_as_it_was_scored(built, variant):
    built.build("report", variants=[variant], ws=[0.5], epochs=4)
    model = shiftcraft.load(built.results / "model")
    [point] = [
        p
        for r in built.records("candidates")
        for p in r["params"]["points"]
        if p["variant"] == variant
    ]
    stored = read_logits(built.store, point["targets"]["away"]).arrays
    expected = combine(stored.get("target/image"), stored.get("target/shape"), model.w)
    [pack] = [each for each in built.records("pack") if each["label"] == "away-test"]
    pictures = torch.from_numpy(np.stack(list(Pack(built.store.open(pack["id"]))))).permute(
        0, 3, 1, 2
    )
    np.testing.assert_allclose(model(pictures), log_softmax(expected, axis=1), atol=1e-2)


def test_shards_give_the_same_bytes_resume_and_are_then_dropped(project, built_once, monkeypatch):
    monkeypatch.setattr(inputs, "SHARD_IMAGES", 3)
    render, rendered = images._render, []

    def fails_once(task, rows):
        rendered.append(task.recipe.id)
        if len(rendered) == 3:
            raise KeyboardInterrupt
        render(task, rows)

    monkeypatch.setattr(images, "_render", fails_once)
    with pytest.raises(KeyboardInterrupt):
        project.build("datasets")
    assert list(clean(project.folder, remove=False)) == ["0.0 MB serve no current result."]
    project.build("datasets")
    assert (len(rendered), len(set(rendered))) == (11, 10)
    assert not project.records("shard")
    assert "pending" not in "\n".join(status(project.folder))
    for record in built_once.records("shift"):
        for name in ("images.bin", "labels.npy", "offsets.npy"):
            ours, theirs = (each.store.open(record["id"]) / name for each in (project, built_once))
            assert ours.read_bytes() == theirs.read_bytes()
