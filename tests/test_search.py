import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftcraft.files import read_json
from shiftcraft.jobs import results
from shiftcraft.study.ladder import MOST_BEYOND, Ladder
from shiftcraft.sweep.clean import unneeded
from shiftcraft.training import loop
from tests.project import Project

RATES = [float(f"{rate:.3g}") for rate in np.logspace(-5, 0, 33)]
CHEAP = {"variants": ["I"], "epochs": 1}


def climb(ladder, score):
    scores = {}
    while rungs := ladder.next_rungs(scores):
        assert scores.keys().isdisjoint(rungs)
        scores |= {rung: score(rung) for rung in rungs}
    return scores


@given(st.integers(2, 70), st.data(), st.floats(0.01, 0.5), st.floats(0.01, 0.5))
def test_a_single_peak_is_found_even_beyond_the_grid(count, data, rise, fall):
    ladder = Ladder(np.logspace(-4, -1, count).tolist())
    peak = data.draw(st.integers(-2 * ladder.stride, count - 1 + 2 * ladder.stride))
    scores = climb(ladder, lambda rung: 90 - max(rise * (peak - rung), fall * (rung - peak)))
    assert {peak - 1, peak, peak + 1} <= scores.keys()


@pytest.mark.parametrize("peak", range(4, 29))
def test_a_peak_inside_33_rates_takes_at_most_a_third_of_them(peak):
    assert len(climb(Ladder(RATES), lambda rung: 90 - abs(rung - peak))) <= 11


@given(st.lists(st.floats(1e-6, 10), min_size=2, max_size=40, unique=True), st.randoms())
def test_any_grid_and_any_scores_end_with_each_rate_tried_once(rates, rng):
    ladder = Ladder(sorted(rates))
    tried = [ladder.rate(rung) for rung in climb(ladder, lambda _: rng.choice([0, 30, 30, 60]))]
    assert len(set(tried)) == len(tried)
    assert min(tried) > 0


def test_divergence_sends_the_search_down_and_only_so_far():
    ladder = Ladder([0.003, 0.01, 0.03])
    assert sorted(climb(ladder, lambda _: 0)) == list(range(-MOST_BEYOND, 3))
    assert [ladder.rate(rung) for rung in (-1, 3, 4)] == [0.001, 0.09, 0.27]


@given(st.floats(-3.9, -1.1), st.floats(0.1, 9))
def test_no_rate_beats_the_ceiling_of_a_concave_curve(peak, steepness):
    ladder, scores = Ladder(RATES), {}

    def score(rung):
        return 95 - steepness * (math.log10(ladder.rate(rung)) - peak) ** 2

    while rungs := ladder.next_rungs(scores):
        scores |= {rung: score(rung) for rung in rungs}
        assert ladder.ceiling(scores) >= max(map(score, range(33))) - 1e-9
    assert ladder.ceiling(scores) < 96


@pytest.fixture
def curves(monkeypatch):
    """Gives I a low V_A that peaks at 0.003, and IS a high one that peaks at 0.03."""
    scored = results._scored

    def with_known_scores(task, points):
        table = scored(task, points)
        top, best = (
            table["variant"].map(d) for d in ({"I": 40, "IS": 80}, {"I": 3e-3, "IS": 3e-2})
        )
        return table.assign(augmented=top - np.log(table["lr"] / best).abs(), status="ok")

    monkeypatch.setattr(results, "_scored", with_known_scores)


def tried(project, variant):
    return sorted(set(project.table("candidates").query("variant == @variant")["lr"]))


def test_a_method_that_cannot_win_is_dropped_and_the_winner_refined(project, curves):
    settings = CHEAP | {"variants": ["I", "IS"], "lrs": RATES}
    made = project.build("candidates", search="adaptive", **settings)
    assert tried(project, "I") == [RATES[8], RATES[16], RATES[24]]
    assert set(RATES[21:24]) <= set(tried(project, "IS"))
    assert made["train"] == 3 + len(tried(project, "IS")) <= 2 * 33 / 3
    assert project.table("candidates")["overrides"][0].count("search") == 1
    assert project.build("model", **settings) == {"model": 1}
    assert read_json(project.results / "model/model.json")["run"]["lr"] == RATES[22]


def test_a_backbone_is_tuned_however_far_behind_another_it_is(project, monkeypatch):
    scored = results._scored

    def with_known_scores(task, points):
        table = scored(task, points)
        top = np.where(table["backbone"] == "lenet", 40, 80)
        return table.assign(augmented=top - np.log(table["lr"] / RATES[4]).abs(), status="ok")

    monkeypatch.setattr(results, "_scored", with_known_scores)
    settings = CHEAP | {"backbones": ["lenet", "resnet18_scratch"], "lrs": RATES[:7]}
    project.build(search="adaptive", **settings)
    assert set(project.table("table4").query("validation == 'augmented'")["lr"]) == {RATES[4]}


def test_a_table_of_every_method_drops_none(project, curves):
    project.build("table1", search="adaptive", **CHEAP | {"variants": ["I", "IS"], "lrs": RATES})
    rates = {run["params"]["lr"] for run in project.records("train") if "-I-" in run["label"]}
    assert set(RATES[15:18]) <= rates


def test_the_model_looks_beyond_the_grid_and_the_tables_do_not(project, curves):
    settings = CHEAP | {"lrs": [0.03, 0.09]}
    project.build("report", **settings)
    model = read_json(project.results / "model/model.json")
    assert (model["run"]["lr"], model["note"]) == (0.00333, "")
    assert tried(project, "I") == [0.03, 0.09]
    assert not unneeded(project.store)
    assert not project.build("report", **settings)


def test_a_search_whose_first_rates_all_diverge_goes_lower(project, monkeypatch):
    train = loop.train
    monkeypatch.setattr(
        loop,
        "train",
        lambda run, *a, **k: train(run, *a, **k) if run.lr < 1 else loop.Outcome(None, []),
    )
    project.build("model", **CHEAP, lrs=[1, 3])
    assert read_json(project.results / "model/model.json")["run"]["lr"] < 1


def test_a_search_picks_the_same_whatever_the_store_and_the_targets_hold(project, tmp_path):
    settings = {"variants": ["I"], "lrs": RATES[14:23], "seeds": [0, 1]}
    project.build(**settings)
    assert project.build("model", **settings)["train"] <= 2 * MOST_BEYOND * 2
    other = Project(tmp_path / "other").with_images()
    (other.data / "away/bar/0.png").write_text("reading this would stop the build")
    assert "search" in other.snakemake("results/toy/model", **settings)
    weights = "model/model.safetensors"
    assert (other.results / weights).read_bytes() == (project.results / weights).read_bytes()
    assert "Nothing to be done" in other.snakemake("results/toy/model", **settings)
