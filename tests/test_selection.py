import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from shiftcraft.errors import ShiftcraftError
from shiftcraft.reports.table4 import table4
from shiftcraft.selection.choose import ranked, tuned
from shiftcraft.selection.fusion import combine
from shiftcraft.selection.scores import Logits, candidates, one_copy_each
from shiftcraft.selection.uncertainty import accuracy, interval

COLUMNS = ["variant", "w", "lr", "seed", "standard", "augmented", "oracle"]
LABELS = {"dataset": "d", "backbone": "net", "source": "s", "budget": "b", "overrides": ""}
LABELS |= {"targets": "t", "lambda": 1}


def table(*rows):
    """A row without scores diverged."""
    frame = pd.DataFrame([dict(zip(COLUMNS, row, strict=False)) for row in rows], columns=COLUMNS)
    status = np.where(frame["standard"].isna(), "diverged", "ok")
    return frame.assign(status=status, split="given", **LABELS)


def selections(*rows):
    return table4(table(*rows)).set_index("validation")


def test_each_validation_tunes_by_seed_and_chooses_by_the_mean():
    result = selections(
        ("I", 1, 0.01, 0, 99, 50, 30),
        ("I", 1, 0.1, 0, 95, 72, 40),
        ("I", 1, 0.01, 1, 90, 50, 33),
        ("I", 1, 0.1, 1, 97, 60, 36),
        ("IS", 0.5, 0.01, 0, 96, 70, 50),
        ("IS", 0.5, 0.1, 0, 90, 60, 58),
        ("IS", 0.5, 0.01, 1, 96, 66, 60),
        ("IS", 0.5, 0.1, 1, 90, 68, 54),
    )
    assert result["variant"].iloc[:3].tolist() == ["IS", "I", "IS"]
    assert result["score"].iloc[:3].tolist() == [59, 98, 69]
    assert result["accuracy"].to_dict() == {
        "oracle": 59, "standard": 33, "augmented": 52, "gain": 19,
    }  # fmt: skip
    assert result["std"].tolist() == pytest.approx(np.sqrt([2, 18, 8, 2]))


@pytest.mark.parametrize(
    ("scores", "chosen"),
    [([9, 9, 9, 1, 1], 2), ([9, 9, 9, 9, 1], 2), ([1, 1, 1, 9, 9], 4), ([9, 1, 1, 9, 9], 4)],
)
def test_of_tied_rates_the_lower_middle_one_is_taken(scores, chosen):
    rows = [("I", 1, rate, 0, score, 0, 0) for rate, score in enumerate(scores, start=1)]
    assert tuned(table(*reversed(rows)), "standard")["lr"].tolist() == [chosen]


def test_tied_methods_are_named_and_averaged_and_delivered_in_a_fixed_order():
    rows = [("IhatS", 0.5, 1, 0, 9, 7, 60), ("IS", 0.5, 1, 0, 9, 7, 50), ("IS", 1, 1, 0, 9, 7, 10)]
    standard = selections(*rows).loc["standard"]
    assert standard["accuracy"] == 40
    assert "3 methods tie (IS w=1, IS w=0.5, IhatS w=0.5)" in standard["note"]
    assert ranked(table(*rows), "augmented").iloc[0][["variant", "w"]].tolist() == ["IS", 1]


def test_means_that_differ_only_by_rounding_tie():
    scores = {"I": [0.1, 0.2, 0.3], "IS": [0.3, 0.3, 0.0]}
    rows = [(v, 1, 1, seed, s, s, 0) for v, own in scores.items() for seed, s in enumerate(own)]
    assert "2 methods tie" in selections(*rows).loc["standard", "note"]


def test_diverged_runs_are_never_selected():
    result = selections(
        *[("I", 1, 0.1, seed, 50, 50, 20) for seed in (0, 1)],
        *[("I", 1, 1.0, seed) for seed in (0, 1)],
        ("IS", 1, 0.1, 0, 99, 99, 99),
        ("IS", 1, 0.1, 1),
    )
    assert result.loc["augmented", ["variant", "lr", "accuracy"]].tolist() == ["I", "0.1", 20]
    with pytest.raises(ShiftcraftError, match="lower rates"):
        selections(("I", 1, 1.0, 0))


def test_a_backbone_that_always_diverges_does_not_take_the_others_rows():
    lost = table(("I", 1, 1.0, 0)).assign(backbone="other")
    result = table4(pd.concat([table(("I", 1, 1.0, 0, 9, 8, 7)), lost], ignore_index=True))
    assert result["accuracy"].tolist()[:4] == [7, 7, 7, 0]
    assert result.iloc[4][["backbone", "note"]].tolist() == ["other", "every method diverged"]


@pytest.mark.parametrize(("best", "note"), [(1, "lower edge"), (2, None), (3, "upper edge")])
def test_a_rate_at_the_edge_of_the_grid_is_pointed_out(best, note):
    rows = [("I", 1, rate, 0, 1, 5 if rate == best else 1, 1) for rate in (1, 2, 3)]
    found = selections(*rows).loc["augmented", "note"]
    assert note in found if note else not found


@given(st.integers(0, 2**32 - 1))
def test_the_choice_ignores_row_order_and_target_accuracies(seed):
    rng = np.random.default_rng(seed)
    rows = table(
        *[
            (variant, w, lr, run, *rng.integers(3, size=3))
            for variant in ("IS", "IhatS")
            for w in (0, 1)
            for lr in (1, 2, 3)
            for run in (0, 1)
        ]
    )
    other = rows.sample(frac=1, random_state=seed).assign(oracle=rng.random(len(rows)))
    assert ranked(rows, "augmented").index.tolist() == ranked(other, "augmented").index.tolist()


@given(st.integers(0, 2**32 - 1), st.floats(0, 1))
def test_combining_logits_is_the_weighted_geometric_mean(seed, w):
    image, shape = np.random.default_rng(seed).normal(0, 5, (2, 6, 4))
    expected = w * log_softmax(image, axis=1) + (1 - w) * log_softmax(shape, axis=1)
    found = combine(image, shape, w)
    np.testing.assert_allclose(log_softmax(found, axis=1), log_softmax(expected, axis=1), atol=1e-9)


def model(**right):
    """Logits of four images a section, of which the given number is right."""
    arrays = {}
    for section, count in right.items():
        arrays[f"{section}/labels"] = np.zeros(4, int)
        arrays[f"{section}/image"] = np.eye(2)[[0] * count + [1] * (4 - count)]
    return arrays


def scored(**changed):
    models = MODELS | changed
    return candidates([POINT], lambda ids: Logits.joined([models[i] for i in ids])).iloc[0]


POINT = {
    **{"backbone": "net", "variant": "Ihat", "lr": 1, "lambda": 1, "seed": 0, "ws": [1.0]},
    **{"held_out": ["first", "second"], "final": ["final"], "targets": {"a": ["a"], "b": ["b"]}},
}
MODELS = {
    "first": model(blur=1, color=2),
    "second": model(edges=0, weather=3),
    "final": model(clean=3, blur=4, color=4, edges=4, weather=4),
    "a": model(target=1),
    "b": model(target=4),
}


def test_va_comes_from_the_fold_models_and_the_rest_from_the_final_one():
    row = scored()
    columns = ["standard", "augmented", "augmented_no_tcv", "oracle", "a", "b"]
    assert row[columns].tolist() == [75, 37.5, 100, 62.5, 25, 100]


@pytest.mark.parametrize("diverged", ["first", "final"])
def test_one_diverged_run_rules_its_candidate_out(diverged):
    row = scored(**{diverged: {}})
    assert row["status"] == "diverged"
    assert np.isnan(row["augmented"])


def test_overflow_on_a_target_counts_as_wrong_and_rules_nothing_out():
    row = scored(b=MODELS["b"] | {"target/image": np.full((4, 2), np.nan)})
    assert row[["status", "augmented", "b"]].tolist() == ["ok", 37.5, 0]


@given(st.integers(2, 10), st.integers(0, 99))
def test_the_small_augmented_set_takes_each_image_once_from_an_evenly_drawn_group(groups, seed):
    group, image = np.indices((groups, 1000))
    assert one_copy_each(image, seed).tolist() == list(range(1000))
    assert np.bincount(one_copy_each(group, seed)).min() > 1000 / groups / 2


def test_intervals_have_the_binomial_width_and_pairing_finds_a_small_steady_lead():
    hits = np.tile([0.0, 1.0], 200)
    found = interval(hits)
    assert (found.mean, found.high - found.low) == (50, pytest.approx(2 * 1.96 * 2.5, rel=0.1))
    assert interval((0.9 * hits + 0.06) - 0.9 * hits).excludes_zero
    assert not interval(hits - hits[::-1]).excludes_zero


def test_a_perfect_score_on_few_images_is_not_certain():
    assert accuracy(np.ones(10)) == pytest.approx((100, 69.15, 100), abs=0.01)
    assert accuracy(np.zeros(10)) == pytest.approx((0, 0, 30.85), abs=0.01)
