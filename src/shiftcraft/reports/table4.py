"""Table 4: the method that each validation set selects, and its accuracy on the targets."""

import pandas as pd

from shiftcraft.selection.choose import METHOD, edge_note, tuned, winners

LABELS = ["dataset", "backbone", "source", "budget", "overrides", "split"]
COLUMNS = [*LABELS, "validation", "variant", "w", "lr", "score", "accuracy", "std", "seeds", "note"]


def table4(candidates: pd.DataFrame) -> pd.DataFrame:
    rows = []
    has_targets = candidates["oracle"].notna().any()
    for _, own in candidates.groupby("backbone", sort=False):
        labels = own.iloc[0][LABELS].to_dict()
        if tuned(own, "augmented").empty and not tuned(candidates, "augmented").empty:
            rows.append(labels | {"validation": "augmented", "note": "every method diverged"})
            continue
        by_seed = {}
        for validation in ["oracle"] * int(has_targets) + ["standard", "augmented"]:
            chosen = winners(own, validation)
            by_seed[validation] = chosen.groupby("seed")["oracle"].mean()
            described = _described(chosen, own) | _over_seeds(by_seed[validation])
            rows.append(labels | {"validation": validation} | described)
        if has_targets:
            gain = by_seed["augmented"] - by_seed["standard"]
            rows.append(labels | {"validation": "gain"} | _over_seeds(gain))
    return pd.DataFrame(rows, columns=COLUMNS)


def _over_seeds(accuracies: pd.Series) -> dict[str, float]:
    return {"accuracy": accuracies.mean(), "std": accuracies.std(), "seeds": len(accuracies)}


def _described(chosen: pd.DataFrame, candidates: pd.DataFrame) -> dict[str, object]:
    methods = chosen.drop_duplicates(METHOD)
    notes = [edge_note(chosen, candidates)]
    if len(methods) > 1:
        tied = ", ".join(f"{row.variant} w={row.w:g}" for row in methods.itertuples())
        notes.insert(0, f"{len(methods)} methods tie ({tied}), and the accuracy is their mean")
    return {
        "variant": " ".join(methods["variant"].unique()),
        "w": methods["w"].iloc[0] if methods["w"].nunique() == 1 else None,
        "lr": " ".join(f"{rate:g}" for rate in sorted(chosen["lr"].unique())),
        "score": chosen["score"].iloc[0],
        "note": "; ".join(filter(None, notes)),
    }
