"""Tables 1 to 3: methods side by side, each at the rates that V_A picked for it."""

from collections import defaultdict

import pandas as pd

from shiftcraft.reports.published import published
from shiftcraft.reports.rows import (
    COVERS,
    EACH_COVERS,
    LABELS,
    MEAN,
    Row,
    as_table,
    method_name,
    rates_of,
    std_of,
    studies,
    targets_of,
    with_means,
)
from shiftcraft.selection.choose import edge_note, ranked, tuned
from shiftcraft.study.tuning import Method

# By "<dataset> <backbone>".
Methods = dict[str, list[Method]]
# By "<dataset> <source>".
Rates = dict[str, list[float]]

# What a voting run tells of its gradients, where the candidates have it.
MEASURES = ["kept", "kept_share"]


def by_target(name: str, candidates: pd.DataFrame, methods: Methods, rates: Rates) -> pd.DataFrame:
    """Table 1, or with the paper's rivals Table 2."""
    rows = with_means(method_rows(candidates, methods, rates), ["method"])
    leading = ["method", "variant", "w", "lr", "selected", "augmented", "augmented_no_tcv"]
    columns = score_columns(leading, targets_of(candidates))
    return as_table(_beside_the_paper(name, rows, with_rivals=name == "table2"), columns)


def by_source(candidates: pd.DataFrame, methods: Methods, rates: Rates) -> pd.DataFrame:
    """Table 3."""
    alike = defaultdict[tuple[str, str], dict[str, Row]](dict)
    for row in with_means(method_rows(candidates, methods, rates), ["method"]):
        alike[row["backbone"], row["method"]][row["source"]] = row
    rows = _beside_the_paper("table3", list(map(_across_sources, alike.values())), with_rivals=True)
    columns = score_columns(["method"], list(candidates["source"].unique()))
    return as_table(rows, columns).drop(columns="source")


def _across_sources(rows: dict[str, Row]) -> Row:
    each = {source: row for source, row in rows.items() if source != MEAN}
    wide = next(iter(each.values())) | {"source": MEAN, COVERS: set()}
    wide[EACH_COVERS] = set.intersection(*(row[COVERS] for row in each.values()))
    if len(each) > 1:
        wide |= {"accuracy": None} | rows.get(MEAN, {})
    for key in ("targets", "split", "note"):
        texts = {source: row[key] for source, row in each.items()}
        by_source = "; ".join(f"{text} (from {source})" for source, text in texts.items() if text)
        wide[key] = by_source if len(set(texts.values())) > 1 else next(iter(texts.values()))
    if all(row[COVERS] == set(each) for row in each.values()):
        wide["targets"] = "the other domains"
    return wide | {source: row.get("accuracy") for source, row in each.items()}


def method_rows(candidates: pd.DataFrame, methods: Methods, rates: Rates) -> list[Row]:
    """A row for each method that was asked for or scored."""
    rows = []
    for labels, own in studies(candidates):
        usable = tuned(own, "augmented")
        best = None if usable.empty else tuple(ranked(own, "augmented").iloc[0][["variant", "w"]])
        scored = zip(own["variant"], own["w"], strict=True)
        for variant, w in dict.fromkeys(
            [*map(tuple, methods["{dataset} {backbone}".format(**labels)]), *scored]
        ):
            row = labels | {"method": method_name(variant, w), "variant": variant, "w": w}
            chosen = usable[(usable["variant"] == variant) & (usable["w"] == w)].set_index("seed")
            if chosen.empty:
                rows.append(row | {"note": "diverged for some seed"})
                continue
            row |= {
                "lr": rates_of(chosen),
                "note": edge_note(chosen, rates["{dataset} {source}".format(**labels)]),
            }
            row |= {
                "selected": "yes" * ((variant, w) == best),
                **chosen[["augmented", "augmented_no_tcv"]].mean().to_dict(),
            }
            row |= {name: chosen[name] for name in (*targets_of(own), *chosen.filter(MEASURES))}
            rows.append(row | {"accuracy": chosen["oracle"]})
    return rows


def _beside_the_paper(name: str, rows: list[Row], with_rivals: bool) -> list[Row]:
    """Rivals follow our rows, and have nothing in our columns."""
    ours, rivals, filled = [], {}, set()
    for row in rows:
        paper = published(name, row)
        ours.append(row | paper.get(row["method"], {}))
        for method, cells in paper.items():
            key = row["source"], cells["paper_backbone"], method
            rivals[key] = {
                "dataset": row["dataset"],
                "source": row["source"],
                "method": method,
            } | cells
            if method == row["method"]:
                filled.add(key)
    return ours + [row for key, row in rivals.items() if with_rivals and key not in filled]


def score_columns(leading: list[str], domains: list[str]) -> list[str]:
    scores = [name for score in (*domains, "accuracy") for name in (score, std_of(score))]
    return [*LABELS, *leading, *scores, "seeds", "note"]
