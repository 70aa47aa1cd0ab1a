"""The papers' own figures, which go into columns named paper_* and nowhere else."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from shiftcraft.reports.rows import COVERS, EACH_COVERS, Row


def published(table: str, row: Row) -> dict[str, Row]:
    """The paper's rows for this row's dataset and source: with its backbone, or else another."""
    blocks = [
        block
        for block in _paper("published")[table]
        if (block["dataset"], block["source"]) == (row["dataset"], row["source"])
    ]
    if not blocks:
        return {}
    block = next((each for each in blocks if each["backbone"] == row["backbone"]), blocks[0])
    domains = set(_paper("published")["domains"][row["dataset"]])
    # A mean over other targets than ours would only mislead.
    single = domains if row.get(EACH_COVERS, domains) == domains else ()
    shown = [c if row[COVERS] == domains or c in single else None for c in block["columns"]]
    return {
        name: {"paper_backbone": block["backbone"]}
        | {f"paper_{c}": value for c, value in zip(shown, values, strict=False) if c}
        for name, values in block["rows"].items()
        if any(shown)
    }


def published_left_out(table: str, row: Row) -> Row:
    """The second paper's row for this method, or for its twin with sketches instead of edges."""
    paper = _paper("published_voting")
    rows = paper.get(table, {}).get(row["dataset"], {})
    method = next(
        (m for m in (row["method"], row["method"].replace("edge", "sketch")) if m in rows), None
    )
    if not method:
        return {}
    domains = paper["domains"][row["dataset"]]
    overall = ["accuracy", "updated_least", "updated_most"]
    values = dict(zip([*domains, *overall], rows[method], strict=False))
    shown = [column for column in row if column in domains]
    # A mean over other targets than ours would only mislead.
    shown += overall * (len(shown) == len(domains))
    cells = {f"paper_{column}": values[column] for column in shown if column in values}
    return {"paper_backbone": "alexnet", "paper_method": method} | cells


@cache
def _paper(name: str) -> dict[str, Any]:
    return yaml.safe_load(files("shiftcraft.reports").joinpath(f"{name}.yaml").read_bytes())
