"""CSV files that are safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"[=+\-@\t\r](?!\d+(\.\d+)?$)")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    text = {name: table[name].map(_as_text) for name in table.select_dtypes(exclude="number")}
    safe = table.assign(**text).rename(columns=_as_text)
    safe.to_csv(path, index=False, encoding="utf-8", errors="backslashreplace")


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
