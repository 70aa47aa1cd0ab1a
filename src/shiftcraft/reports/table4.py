"""Table 4: the method that each validation set selects, and its accuracy on the targets."""

import pandas as pd

from shiftcraft.reports.published import published
from shiftcraft.reports.rows import (
    LABELS,
    Row,
    as_table,
    method_name,
    rates_of,
    studies,
    with_means,
)
from shiftcraft.selection.choose import METHOD, edge_note, tuned, winners

COLUMNS = [*LABELS, "validation", "variant", "w", "lr", "lambda", "score", "accuracy", "std"]
COLUMNS += ["seeds", "note"]


def table4(candidates: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for labels, own in studies(candidates):
        if tuned(own, "augmented").empty and (candidates["status"] == "ok").any():
            rows.append(labels | {"validation": "augmented", "note": "every method diverged"})
            continue
        has_targets, by_seed = own["oracle"].notna().any(), {}
        for validation in ["oracle"] * int(has_targets) + ["standard", "augmented"]:
            chosen = winners(own, validation)
            by_seed[validation] = chosen.groupby("seed")["oracle"].mean()
            described = _described(chosen, own) | {"accuracy": by_seed[validation]}
            rows.append(labels | {"validation": validation} | described)
        if has_targets:
            gain = by_seed["augmented"] - by_seed["standard"]
            rows.append(labels | {"validation": "gain", "accuracy": gain})
    rows = with_means(rows, ["validation"])
    return as_table([r | published("table4", r).get(r["validation"], {}) for r in rows], COLUMNS)


def _described(chosen: pd.DataFrame, candidates: pd.DataFrame) -> Row:
    methods = chosen.drop_duplicates(METHOD)
    notes = [edge_note(chosen, candidates["lr"])]
    if len(methods) > 1:
        tied = ", ".join(map(method_name, methods["variant"], methods["w"]))
        notes.insert(0, f"{len(methods)} methods tie ({tied}), and the accuracy is their mean")
    return {
        "variant": " ".join(methods["variant"].unique()),
        "w": methods["w"].iloc[0] if methods["w"].nunique() == 1 else None,
        "lr": rates_of(chosen),
        "lambda": rates_of(chosen, "lambda"),
        "score": chosen["score"].iloc[0],
        "note": "; ".join(filter(None, notes)),
    }
