"""A table for people to read, in Markdown and in LaTeX."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
from tabulate import LATEX_ESCAPE_RULES, tabulate

from shiftcraft.reports.rows import LABELS, std_of

_MARKUP = re.compile(r"[\\`*<>\[\]|&$~]|(?<![^\W_])_|_(?![^\W_])")
_SETTINGS = ("w", "seeds")


class Sheet(NamedTuple):
    caption: str
    # The first row is the header.
    rows: list[list[str]]
    notes: list[str]


def sheet(title: str, table: pd.DataFrame) -> Sheet:
    """What all rows share goes into the caption, and notes go below."""
    alike = [
        c for c in (*LABELS, "seeds", "paper_backbone") if c in table and table[c].nunique() == 1
    ]
    table = table.mask(table.eq("").fillna(False)).dropna(axis="columns", how="all")
    shared = [column for column in alike if column in table]
    facts = "; ".join(f"{_heading(c)}: {table[c].dropna().iloc[0]}" for c in shared)
    caption = f"{title}, in percent. {facts[0].upper()}{facts[1:]}."
    if any(str(column).startswith("paper_") for column in table):
        caption += " Columns marked paper's hold published values, and all others Shiftcraft's."
    notes = list(table["note"].dropna().unique()) if "note" in table else []
    hidden = {
        *shared,
        *map(std_of, map(str, table)),
        *(("variant", "w") if "method" in table else ()),
    }
    columns = [str(column) for column in table if column not in hidden]
    rows = [[_cell(row, column, notes) for column in columns] for _, row in table.iterrows()]
    numbered = [f"({number}) {note}." for number, note in enumerate(notes, start=1)]
    return Sheet(caption, [list(map(_heading, columns)), *rows], numbered)


def markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

    parts = [escaped(sheet.caption), _grid(sheet, escaped, "github"), *map(escaped, sheet.notes)]
    return "\n\n".join(parts) + "\n"


def latex(sheet: Sheet) -> str:
    rules = str.maketrans(
        LATEX_ESCAPE_RULES | {"±": r"$\pm$", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    )

    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(rules)

    lines = [
        r"% Needs the package graphicx.",
        r"\begin{table}",
        rf"\caption{{{escaped(' '.join([sheet.caption, *sheet.notes]))}}}",
        r"\resizebox{\linewidth}{!}{%",
        _grid(sheet, escaped, "latex_raw") + "}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _grid(sheet: Sheet, escaped: Callable[[str], str], style: str) -> str:
    header, *rows = [list(map(escaped, row)) for row in sheet.rows]
    return tabulate(rows, header, style, disable_numparse=True)


def _heading(column: str) -> str:
    return re.sub("^paper_", "paper's ", column)


def _cell(row: pd.Series, column: str, notes: list[str]) -> str:
    value: Any = row[column]
    if pd.isna(value):
        return ""
    if column == "note":
        return f"({notes.index(value) + 1})"
    if isinstance(value, str):
        return value
    if column in _SETTINGS:
        return f"{value:g}"
    return " ± ".join(f"{each:.2f}" for each in (value, row.get(std_of(column))) if pd.notna(each))
