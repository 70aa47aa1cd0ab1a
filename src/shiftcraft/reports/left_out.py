"""The second paper's tables: a row for each method, and a column for each domain left out."""

from collections import defaultdict

import pandas as pd

from shiftcraft.reports.comparisons import Methods, Rates, method_rows, score_columns
from shiftcraft.reports.published import published_left_out
from shiftcraft.reports.rows import Row, as_table, std_of, targets_of


def left_out(name: str, candidates: pd.DataFrame, methods: Methods, rates: Rates) -> pd.DataFrame:
    """Table 3 holds the share of gradient entries kept, and the others the accuracy."""
    shown = "kept_share" if name == "voting_table3" else "accuracy"
    alike = defaultdict(list)
    for row in method_rows(candidates, methods, rates):
        alike[row["dataset"], row["backbone"], row["method"]].append(row)
    rows = [_across_studies(own, shown) | _updated(own) for own in alike.values()]
    rows = [row | published_left_out(name, row) for row in rows]
    columns = score_columns(["method", "lr", "augmented", "selected_for"], targets_of(candidates))
    table = as_table(rows, [*columns, "updated_least", "updated_most"])
    table = table.drop(columns=[] if name == "voting_table4" else ["updated_least", "updated_most"])
    return table.rename(
        columns={"accuracy": shown, "std": std_of(shown), "paper_accuracy": f"paper_{shown}"}
    )


def _across_studies(rows: list[Row], shown: str) -> Row:
    first, cells = rows[0], {row["targets"]: row.get(shown) for row in rows}
    wide = {key: first[key] for key in ("dataset", "backbone", "budget", "overrides", "method")}
    wide |= {"source": "the other domains", "targets": ", ".join(cells)}
    for key, between in (("lr", " "), ("split", " and "), ("note", "; ")):
        texts = (part for row in rows for part in row.get(key, "").split(between) if part)
        wide[key] = between.join(dict.fromkeys(texts))
    wide["selected_for"] = ", ".join(row["targets"] for row in rows if row.get("selected"))
    if all(cell is not None for cell in cells.values()):
        wide["accuracy"] = sum(row[shown] for row in rows) / len(rows)
        wide["augmented"] = sum(row["augmented"] for row in rows) / len(rows)
    return wide | cells


def _updated(rows: list[Row]) -> Row:
    """The millions of weights that a step changes, from the study with fewest to that with most."""
    millions = pd.Series([row["kept"].mean() / 1e6 for row in rows if "kept" in row], dtype=float)
    return {"updated_least": millions.min(), "updated_most": millions.max()}
