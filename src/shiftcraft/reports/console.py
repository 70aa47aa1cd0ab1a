"""Results as they are printed."""

import csv
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table


def print_table4(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    first = rows[0]
    changed = f" with other {first['overrides'].replace(' ', ', ')}" if first["overrides"] else ""
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(
        f"\nTable 4 for {first['dataset']}: source {first['source']}, {first['split']} split, "
        f"budget {first['budget']}{changed}"
    )
    table = Table("backbone", "validation", "variant", "w", "rate", "accuracy", box=box.SIMPLE_HEAD)
    for row in rows:
        accuracy = " ± ".join(f"{float(row[key]):.2f}" for key in ("accuracy", "std") if row[key])
        cells = (row[key] for key in ("backbone", "validation", "variant", "w", "lr"))
        table.add_row(*cells, accuracy or "-")
    console.print(table, soft_wrap=False)
    for row in rows:
        if row["note"]:
            console.print(f"{row['backbone']}, {row['validation']}: {row['note']}.")
