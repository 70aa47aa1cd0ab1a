"""An artifact is named by a hash of all that decides its content."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple


class Stage(NamedTuple):
    # Raise the version when a change of code changes the output: no key sees code otherwise.
    version: int
    # What DVC shares it with. Unpacked raw data and shards are not shared.
    kind: str | None


STAGES = {
    "dataset": Stage(1, None),
    "manifest": Stage(1, "data"),
    "pack": Stage(1, "data"),
    "shard": Stage(1, None),
    "shift": Stage(1, "data"),
    "validation": Stage(1, "data"),
    "bte": Stage(1, "data"),
    "sketch": Stage(1, "data"),
    "inventory": Stage(1, "data"),
    "pretrained": Stage(1, "weights"),
    "train": Stage(1, "weights"),
    "predict": Stage(1, "logits"),
    "search": Stage(1, "logits"),
    "tuning": Stage(1, "logits"),
    "candidates": Stage(1, "logits"),
    "table": Stage(2, "logits"),
    "figure": Stage(1, "logits"),
    "saliency": Stage(1, "data"),
    "gallery": Stage(1, "data"),
    "model": Stage(2, "weights"),
    "report": Stage(1, "logits"),
}
# Once one of these is made, its result may turn out to need more runs.
DECISIONS = ("search", "tuning")

_canonical = json.JSONEncoder(sort_keys=True).encode


def digest(content: Any) -> str:
    return hashlib.sha256(_canonical(content).encode()).hexdigest()[:20]


def stage_of(artifact_id: str) -> str:
    return artifact_id.partition("/")[0]


class Recipe(NamedTuple):
    """An artifact as a job receives it: plain data, with its inputs named by id."""

    id: str
    label: str
    params: dict[str, Any]
    inputs: dict[str, list[str]]
    context: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Artifact:
    """Only the stage, the params and the inputs count in the id.

    `context` tells the job what cannot change the content, such as where files lie.
    Missing artifacts of the same `team` are made by one job, which imports its libraries once.
    `on_demand` are artifacts that the job makes itself, if it turns out to need them.
    `pieces` are made first, by jobs of their own, and say how the work is divided.
    """

    stage: str
    label: str
    params: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, list["Artifact"]] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict)
    team: str | None = None
    on_demand: list["Artifact"] = field(default_factory=list)
    pieces: list["Artifact"] = field(default_factory=list)

    @cached_property
    def _input_ids(self) -> dict[str, list[str]]:
        return {name: [each.id for each in group] for name, group in self.inputs.items()}

    @cached_property
    def id(self) -> str:
        return f"{self.stage}/{digest([STAGES[self.stage].version, self.params, self._input_ids])}"

    @property
    def needs(self) -> list["Artifact"]:
        return [each for group in self.inputs.values() for each in group] + self.pieces

    @property
    def recipe(self) -> Recipe:
        context = self.context
        if self.on_demand:
            context = context | {"on_demand": {each.id: each.recipe for each in self.on_demand}}
        return Recipe(self.id, self.label, self.params, self._input_ids, context)


class NotYetMade(Exception):
    """Planning can go on once this artifact is in the store."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
