"""The paper's own figures, which go into columns named paper_* and nowhere else."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from shiftcraft.reports.rows import COVERS, EACH_COVERS, Row


def published(table: str, row: Row) -> dict[str, Row]:
    """The paper's rows for this row's dataset and source: with its backbone, or else another."""
    blocks = [
        block
        for block in _paper()[table]
        if (block["dataset"], block["source"]) == (row["dataset"], row["source"])
    ]
    if not blocks:
        return {}
    block = next((each for each in blocks if each["backbone"] == row["backbone"]), blocks[0])
    domains = set(_paper()["domains"][row["dataset"]])
    # A mean over other targets than ours would only mislead.
    single = domains if row.get(EACH_COVERS, domains) == domains else ()
    shown = [c if row[COVERS] == domains or c in single else None for c in block["columns"]]
    return {
        name: {"paper_backbone": block["backbone"]}
        | {f"paper_{c}": value for c, value in zip(shown, values, strict=False) if c}
        for name, values in block["rows"].items()
        if any(shown)
    }


@cache
def _paper() -> dict[str, Any]:
    return yaml.safe_load(files("shiftcraft.reports").joinpath("published.yaml").read_bytes())
