"""The tables' arithmetic and typesetting, on candidates written by hand."""

from collections import defaultdict

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from shiftcraft.reports import comparisons, figures, typeset
from shiftcraft.reports.published import _paper
from shiftcraft.reports.table4 import table4
from shiftcraft.reports.table5 import table5

PACS = {"dataset": "pacs", "backbone": "resnet18", "source": "photo", "targets": "some"}
PACS |= {"budget": "quick", "overrides": "", "split": "official", "status": "ok"}
COLUMNS = ["variant", "w", "lr", "lambda", "seed", "standard", "augmented", "oracle"]


def candidates(*rows, targets=("art_painting", "cartoon", "sketch")):
    table = pd.DataFrame(rows, columns=COLUMNS).assign(**PACS, augmented_no_tcv=99)
    return table.assign(**dict.fromkeys(targets, table["oracle"]))


TWO_METHODS = [
    ("I", 1, 0.1, 1, 0, 99, 50, 30),
    ("I", 1, 0.1, 1, 1, 99, 50, 34),
    ("IhatS", 0.75, 0.1, 1, 0, 90, 70, 48),
    ("IhatS", 0.75, 0.1, 1, 1, 90, 70, 52),
]


def asked(*methods):
    return defaultdict(lambda: methods), defaultdict(lambda: [0.1])


def test_published_values_keep_to_their_own_columns():
    table = comparisons.by_target("table2", candidates(*TWO_METHODS), *asked()).set_index("method")
    columns = ["accuracy", "paper_accuracy", "selected"]
    assert table.loc["I w=1", columns].tolist() == [32, 38.9, ""]
    assert table.loc["IhatS w=0.75", columns].tolist() == [50, 65.85, "yes"]
    assert table.loc["SagNet"].dropna().index.tolist() == [
        *("dataset", "source", "paper_backbone"),
        *("paper_art_painting", "paper_cartoon", "paper_sketch", "paper_accuracy"),
    ]


def test_the_papers_mean_is_left_out_beside_a_mean_over_other_targets():
    some = candidates(*TWO_METHODS, targets=["sketch"])
    table = comparisons.by_target("table1", some, *asked(("S", 0))).set_index("method")
    assert table.loc["I w=1", ["paper_backbone", "paper_sketch"]].tolist() == ["caffenet", 38.8]
    assert table.loc["S w=0", "note"] == "diverged for some seed"
    assert "paper_accuracy" not in [*table, *table4(some)]
    assert "paper_photo" not in comparisons.by_source(some, *asked())
    assert comparisons.by_source(candidates(*TWO_METHODS), *asked())["paper_photo"][0] == 38.9


def test_the_published_rows_agree_with_their_own_means_and_gains():
    for name in ("table1", "table2", "table3"):
        for block in _paper("published")[name]:
            for *domains, mean in block["rows"].values():
                assert None in domains or sum(domains) / len(domains) == pytest.approx(
                    mean, abs=0.06
                )
    for block in _paper("published")["table4"]:
        _, standard, augmented, gain = (row[0] for row in block["rows"].values())
        assert augmented - standard == pytest.approx(gain)
    for block in _paper("published")["table5"]:
        for standard, augmented, _, gain in block["rows"].values():
            assert standard is None or augmented - standard == pytest.approx(gain, abs=0.11)


def test_table5_and_figure7_tune_one_setting_at_a_time():
    scores = [(9, 1, 40), (1, 9, 45), (1, 1, 50)]
    rates = candidates(*[("IS", 0.75, n, 1, 0, *own) for n, own in enumerate(scores)])
    lambdas = candidates(*[("IS", 0.75, 1, n, 0, a, s, o) for n, (s, a, o) in enumerate(scores)])
    table = table5(rates, lambdas)
    columns = ["tuned", "standard", "augmented", "oracle", "gain", "paper_gain"]
    assert table[columns].to_numpy().tolist() == [
        ["lr", 40, 45, 50, 5, 2.5],
        ["lambda", 45, 40, 50, -5, 8.5],
    ]
    assert figures.tuning_shares(table)[1]["augmented"].tolist() == [90, 80]


def test_figures_1_and_4_show_the_share_of_the_oracle_and_the_rank_correlation():
    table = candidates(*TWO_METHODS)
    shares = figures.selection_shares(table4(table))[1].iloc[0]
    assert shares[["standard", "augmented"]].tolist() == [64, 100]
    assert shares["paper_augmented"] == pytest.approx(100 * 65.85 / 66.19)
    other = figures.selection_shares(table4(table.assign(backbone="resnet50")))[1]
    assert other["paper_augmented"].isna().all()
    rhos = figures.correlations("", table, ["standard", "augmented"])[1]["rho"]
    assert rhos.tolist() == pytest.approx([-(0.8**0.5), 0.8**0.5])


def test_a_caption_holds_only_what_every_row_shares():
    table = pd.DataFrame({"budget": "quick", "overrides": ["size", ""], "accuracy": 1.0})
    sheet = typeset.sheet("Table", table)
    assert sheet.caption == "Table, in percent. Budget: quick."
    assert sheet.rows == [["overrides", "accuracy"], ["size", "1.00"], ["", "1.00"]]


@given(st.text("ab_*|\\`<>[]()&$#~! ", min_size=1).filter(str.strip))
def test_a_name_stays_text_in_markdown(name):
    sheet = typeset.Sheet("Table", [["target", "x"], [name, "1"]], [])
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(typeset.markdown(sheet))
    )
    cell = [token for token in tokens if token.type == "inline"][3]
    assert [(each.type, each.content) for each in cell.children] == [
        ("text", " ".join(name.split()))
    ]


def test_a_name_stays_text_in_latex():
    table = pd.DataFrame({"source": "50%", r"\input{a_b}": [1.0], r"\input{a_b}_std": [0.5]})
    text = typeset.latex(typeset.sheet("Table", table))
    for part in (r"Source: 50\%", r"\textbackslash{}input\{a\_b\}", r"1.00 $\pm$ 0.50"):
        assert part in text
