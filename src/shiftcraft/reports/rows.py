"""What the tables have in common. Until a row is printed, each accuracy is a Series by seed."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from shiftcraft.study.dataset import RESERVED_NAMES
from shiftcraft.study.variants import VARIANTS

LABELS = ["dataset", "backbone", "source", "targets", "budget", "overrides", "split"]
STUDY = ["dataset", "backbone", "source"]
# The `source` of a row that averages over the sources.
MEAN = "mean"
# Not printed: the domains that a row covers, to tell whether the paper's mean compares with it.
COVERS = "_covers"
# Likewise for each of its columns, where those are sources and so are means too.
EACH_COVERS = "_each_covers"

Row = dict[Any, Any]


def studies(candidates: pd.DataFrame) -> Iterator[tuple[Row, pd.DataFrame]]:
    """Nothing is chosen across sources: one source's validation images are another's target."""
    for _, own in candidates.groupby(STUDY, sort=False):
        labels = own.iloc[0][LABELS].to_dict()
        yield labels | {COVERS: {labels["source"], *targets_of(own)}}, own


def targets_of(candidates: pd.DataFrame) -> list[str]:
    return [str(n) for n in candidates if n not in RESERVED_NAMES and candidates[n].notna().any()]


def method_name(variant: str, w: float) -> str:
    return f"{variant} w={w:g}" if variant in VARIANTS else variant


def rates_of(chosen: pd.DataFrame, column: str = "lr") -> str:
    return " ".join(f"{value:g}" for value in sorted(chosen[column].unique()))


def with_means(rows: list[Row], keys: list[str]) -> list[Row]:
    """Where a dataset has several sources, add the mean of the rows that agree in `keys`."""
    sources, alike = defaultdict(set), defaultdict(list)
    for row in rows:
        sources[row["dataset"]].add(row["source"])
        alike[tuple(row[key] for key in ("dataset", "backbone", *keys))].append(row)
    return rows + [
        _mean(own, keys)
        for own in alike.values()
        if len(own) == len(sources[own[0]["dataset"]]) > 1
    ]


def _mean(rows: list[Row], keys: list[str]) -> Row:
    names = [row["source"] for row in rows]
    mean = {key: rows[0][key] for key in ("dataset", "backbone", "budget", "overrides", *keys)}
    mean |= {"source": MEAN, "note": f"the mean over the sources {', '.join(names)}"}
    mean |= {COVERS: set(names).intersection(*(row[COVERS] for row in rows))}
    for column in rows[0]:
        if all(isinstance(row.get(column), pd.Series) for row in rows):
            mean[column] = sum(row[column] for row in rows) / len(rows)
    return mean


def as_table(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    """Ours first, in the order of `columns`; then the paper's."""
    table = pd.DataFrame(map(_over_seeds, rows))
    table = table.reindex(columns=[*columns, *(c for c in table if str(c).startswith("paper_"))])
    return table.astype({"seeds": "Int64"})


def std_of(column: str) -> str:
    return "std" if column == "accuracy" else f"{column}_std"


def _over_seeds(row: Row) -> Row:
    cells = dict(row)
    for column, cell in row.items():
        if isinstance(cell, pd.Series):
            cells |= {column: cell.mean(), std_of(column): cell.std(), "seeds": len(cell)}
    return cells
