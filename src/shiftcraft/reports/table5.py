"""Table 5: IS's accuracy when each validation set tunes the rate, or lambda."""

import pandas as pd

from shiftcraft.reports.published import published
from shiftcraft.reports.rows import LABELS, as_table, std_of, studies, with_means
from shiftcraft.selection.choose import tuned

VALIDATIONS = ["standard", "augmented", "oracle"]
COLUMNS = [*LABELS, "tuned", "w"]
COLUMNS += [name for score in (*VALIDATIONS, "gain") for name in (score, std_of(score))]
COLUMNS += ["seeds", "note"]


def table5(rates: pd.DataFrame, lambdas: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for setting, sweep in (("lr", rates), ("lambda", lambdas)):
        for labels, own in studies(sweep):
            for w, method in own.groupby("w"):
                cells = {v: tuned(method, v).set_index("seed")["oracle"] for v in VALIDATIONS}
                cells["gain"] = cells["augmented"] - cells["standard"]
                note = "nothing was tuned: the grid has one value" * (own[setting].nunique() == 1)
                rows.append(labels | {"tuned": setting, "w": w, "note": note} | cells)
    rows = with_means(rows, ["tuned", "w"])
    paper = [published("table5", r).get("{tuned} w={w:g}".format(**r), {}) for r in rows]
    return as_table([ours | theirs for ours, theirs in zip(rows, paper, strict=True)], COLUMNS)
