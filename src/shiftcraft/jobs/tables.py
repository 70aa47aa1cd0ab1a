"""The stage that writes the paper's tables."""

from typing import Any

import pandas as pd

from shiftcraft.files import write_json
from shiftcraft.jobs.results import all_candidates, candidates_and_histories
from shiftcraft.jobs.task import Task
from shiftcraft.reports import comparisons, typeset
from shiftcraft.reports.left_out import left_out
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
    "voting_table1": "Gradient voting, Table 1. Accuracy by rule and views",
    "voting_table2": "Gradient voting, Table 2. Accuracy without shape guidance",
    "voting_table3": "Gradient voting, Table 3. The gradient's entries that the vote keeps",
    "voting_table4": "Gradient voting, Table 4. Millions of weights updated by tau, and accuracy",
    "voting_table5": "Gradient voting, Table 5. Accuracy with paired and unpaired views",
    "voting_table6": "Gradient voting, Table 6. Accuracy by tau",
    "voting_table7": "Gradient voting, Table 7. Accuracy beside the other methods",
    "leave_one_out": "Accuracy on each domain when it is left out",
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
        case "candidates":
            return candidates
    tables = [rows.join(_kept(runs)) for rows, runs in candidates_and_histories(task)]
    candidates = pd.concat(tables, ignore_index=True)
    return left_out(name, candidates, task.params["methods"], task.params["lrs"])


def _kept(histories: list[pd.DataFrame]) -> pd.DataFrame:
    means = pd.DataFrame([each.reindex(columns=comparisons.MEASURES).mean() for each in histories])
    return means.assign(kept_share=100 * means["kept_share"])


def _metrics(table: pd.DataFrame) -> dict[str, Any]:
    metrics = {"budget": table["budget"].iloc[0]}
    telling = [key for key in STUDY if key == "backbone" or table[key].nunique() > 1]
    for names, rows in table.groupby(telling, sort=False):
        figures = rows.set_index("validation")[["score", "accuracy"]]
        metrics[" ".join(map(str, names))] = {c: figures[c].dropna().to_dict() for c in figures}
    return metrics
