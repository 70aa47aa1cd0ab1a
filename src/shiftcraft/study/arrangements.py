"""Which domains of a dataset are the sources, and which the targets."""

from shiftcraft.errors import ShiftcraftError, suggestion
from shiftcraft.study.dataset import Dataset
from shiftcraft.study.fields import ALL
from shiftcraft.study.settings import Settings

# Sources, and targets.
Arrangement = tuple[list[str], list[str]]


def arrangements(name: str, dataset: Dataset, settings: Settings) -> list[Dataset]:
    """The dataset as each of its studies sees it."""
    sources = dataset.usual_domains if settings.source == [ALL] else settings.source
    targets = None if settings.targets == [ALL] else settings.targets
    for key, domains in (("source", sources), ("targets", targets)):
        for domain in domains or ():
            if domain not in dataset.all_domains:
                hint = suggestion(domain, dataset.all_domains)
                raise ShiftcraftError(f"{key}: {name} has no domain {domain!r}; {hint}")
    if settings.leave_one_out and settings.source not in (None, [ALL]):
        raise ShiftcraftError(
            "this leaves each domain out in turn, so it takes no source; "
            "name those to leave out in targets"
        )
    if settings.leave_one_out:
        found = _each_left_out(name, dataset, targets)
    else:
        found = _in_turn([[each] for each in sources or ()] or [dataset.sources], dataset, targets)
    return [dataset.model_copy(update={"sources": s, "targets": t}) for s, t in found]


def _in_turn(
    turns: list[list[str]], dataset: Dataset, named: list[str] | None
) -> list[Arrangement]:
    """Unless named, the other domains are the targets."""
    if len(turns) == 1 and (both := set(turns[0]).intersection(named or ())):
        raise ShiftcraftError(f"{min(both)!r} is both the source and a target; keep one")
    wanted = [
        d for d in dataset.all_domains if d in (dataset.usual_domains if named is None else named)
    ]
    found = [(sources, [d for d in wanted if d not in sources]) for sources in turns]
    return [(sources, targets) for sources, targets in found if targets or not named]


def _each_left_out(name: str, dataset: Dataset, named: list[str] | None) -> list[Arrangement]:
    """A dataset that has several sources keeps its targets out of this."""
    domains = dataset.sources if len(dataset.sources) > 1 else dataset.usual_domains
    if len(domains) < 2:
        raise ShiftcraftError(f"{name} has one domain, so none can be left out; add another")
    if named is not None and not (named and set(named) <= set(domains)):
        raise ShiftcraftError(f"targets: name some of {', '.join(domains)} to leave out")
    return [
        ([d for d in domains if d != out], [out]) for out in domains if out in (named or domains)
    ]
