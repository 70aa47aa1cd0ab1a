"""CSV files that are safe to open in a spreadsheet."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from shiftcraft.files import replacing

_FORMULA = re.compile(r"[=+\-@\t\r](?!\d+(\.\d+)?$)")


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Scores are rounded only where people read them; selection sees the exact ones."""
    return table.round({name: 4 for name in table if name not in ("w", "lr", "lambda")})


def write_csv(table: pd.DataFrame, path: Path | None) -> None:
    """Without a path, print it."""
    text = {str(name): table[name].map(_as_text) for name in table.select_dtypes(exclude="number")}
    safe = table.assign(**text).rename(columns=_as_text)
    with replacing(path) if path else nullcontext(sys.stdout) as file:
        safe.to_csv(file, index=False, errors="backslashreplace")


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
