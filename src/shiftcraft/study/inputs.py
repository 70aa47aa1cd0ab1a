"""The artifacts that hold a study's images: packs, shifted copies, validation sets and BTEs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from shiftcraft.study.artifacts import STAGES, Artifact
from shiftcraft.study.configuration import Study

# Images are stored at the size of PACS, or the network's if larger, so budgets share them.
STORED_SIDE = 227
# A few minutes of the slowest group: the most that a kill loses, and a fair job for a cluster.
SHARD_IMAGES = 2000
CLEAN, TARGET = "clean", "target"


class Part(NamedTuple):
    """The train, val or test images of a domain."""

    digest: str
    images: int


@dataclass(frozen=True)
class Domain:
    classes: list[str]
    split: str
    parts: dict[str, Part]
    skipped: list[str]
    leaked: list[list[str]]
    # Where the images lie, and each part's (name, label, sha256). Unknown without the raw data.
    root: str | None = None
    rows: dict[str, list[tuple[str, int, str]]] = field(default_factory=dict)


class EvaluationSet(NamedTuple):
    """Images and their BTEs, made of equally long, named sections."""

    sections: tuple[str, ...]
    images: Artifact
    edges: Artifact


class Inputs:
    """All is worked out on first use, so that what needs no target never looks at one."""

    def __init__(self, study: Study, survey: Callable[[str], Domain]) -> None:
        self._study, self._settings, self.survey = study, study.settings, survey
        self.side = max(STORED_SIDE, study.settings.size)

    @cached_property
    def source(self) -> Domain:
        return self.survey(self._study.dataset.source)

    @cached_property
    def train(self) -> dict[str, Artifact]:
        """The training images: CLEAN, and one copy for each group."""
        return self._with_shifted_copies("train")

    @cached_property
    def val(self) -> dict[str, Artifact]:
        return self._with_shifted_copies("val")

    @cached_property
    def standard(self) -> EvaluationSet:
        return self._evaluation_set((CLEAN,), self.val[CLEAN])

    @cached_property
    def augmented(self) -> list[EvaluationSet]:
        """For each fold, the validation images under that fold's groups."""
        sets = []
        for number, groups in enumerate(self._settings.fold_groups, start=1):
            label = f"{self.val[CLEAN].label}-fold{number}"
            copies = {"images": [self.val[group] for group in groups]}
            sets.append(self._evaluation_set(groups, Artifact("validation", label, inputs=copies)))
        return sets

    @cached_property
    def targets(self) -> dict[str, EvaluationSet]:
        return {
            name: self._evaluation_set((TARGET,), self._pack(name, "test"))
            for name in self._study.dataset.targets
        }

    def _pack(self, name: str, part: str) -> Artifact:
        domain = self.source if part != "test" else self.survey(name)
        label = f"{name}-{part}"
        params = {"classes": domain.classes, **domain.parts[part]._asdict()}
        where = {"root": domain.root, "rows": domain.rows.get(part)}
        where |= {"dataset": self._study.name, "domain": name}
        manifest = Artifact("manifest", label, params, context=where)
        return Artifact("pack", label, {"side": self.side}, {"manifest": [manifest]}, where)

    def _with_shifted_copies(self, part: str) -> dict[str, Artifact]:
        pack, images = self._pack(self._study.dataset.source, part), self.source.parts[part].images
        shifted = {group: self._shifted(pack, images, group) for group in self._settings.groups}
        return {CLEAN: pack, **shifted}

    def _shifted(self, pack: Artifact, images: int, group: str) -> Artifact:
        label, inputs = f"{pack.label}-{group}", {"images": [pack]}
        params = {"group": group, "seed": self._settings.data_seed}
        shards = []
        for start in range(0, images, SHARD_IMAGES) if images > SHARD_IMAGES else ():
            own = {
                "rows": [start, min(start + SHARD_IMAGES, images)],
                "of": STAGES["shift"].version,
            }
            shards.append(Artifact("shard", f"{label}-{start}", params | own, inputs))
        ids = [each.id for each in shards]
        context = {"shards": ids, "spends": ids}
        team = f"{self._study.dataset.source}-{group}"
        return Artifact("shift", label, params, inputs, context, team, pieces=shards)

    def _evaluation_set(self, sections: tuple[str, ...], images: Artifact) -> EvaluationSet:
        params = {"size": self._settings.size, "min_component": self._settings.min_component}
        edges = Artifact("bte", images.label, params, {"images": [images]})
        return EvaluationSet(sections, images, edges)
