"""The stage that writes the paper's tables."""

from typing import Any

import pandas as pd

from shiftcraft.files import write_json
from shiftcraft.jobs.results import all_candidates
from shiftcraft.jobs.task import Task
from shiftcraft.reports import comparisons, typeset
from shiftcraft.reports.rows import STUDY
from shiftcraft.reports.spreadsheet import rounded, write_csv
from shiftcraft.reports.table4 import table4
from shiftcraft.reports.table5 import table5

TITLES = {
    "table1": "Table 1. The variants' accuracy on the targets",
    "table2": "Table 2. Accuracy on the targets, and published results",
    "table3": "Table 3. Mean accuracy on the targets from each source",
    "table4": "Table 4. What each validation set selects, and its accuracy on the targets",
    "table5": "Table 5. The accuracy of IS on the targets when each validation set tunes it",
}


def table(task: Task) -> None:
    name = task.params["name"]
    computed = _computed(task, name, all_candidates(task))
    write_csv(rounded(computed), task.out / f"{name}.csv")
    if name in TITLES:
        sheet = typeset.sheet(TITLES[name], computed)
        (task.out / f"{name}.md").write_text(typeset.markdown(sheet), "utf-8", "backslashreplace")
        (task.out / f"{name}.tex").write_text(typeset.latex(sheet), "utf-8", "backslashreplace")
    if name == "table4":
        write_json(task.out / "metrics.json", _metrics(rounded(computed)))


def _computed(task: Task, name: str, candidates: pd.DataFrame) -> pd.DataFrame:
    match name:
        case "table1" | "table2":
            return comparisons.by_target(
                name, candidates, task.params["methods"], task.params["lrs"]
            )
        case "table3":
            return comparisons.by_source(candidates, task.params["methods"], task.params["lrs"])
        case "table4":
            return table4(candidates)
        case "table5":
            return table5(candidates, all_candidates(task, "lambdas"))
    return candidates


def _metrics(table: pd.DataFrame) -> dict[str, Any]:
    metrics = {"budget": table["budget"].iloc[0]}
    telling = [key for key in STUDY if key == "backbone" or table[key].nunique() > 1]
    for names, rows in table.groupby(telling, sort=False):
        figures = rows.set_index("validation")[["score", "accuracy"]]
        metrics[" ".join(map(str, names))] = {c: figures[c].dropna().to_dict() for c in figures}
    return metrics
