"""The artifacts that hold a study's images: packs, shifted copies, validation sets and BTEs."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from shiftcraft.files import sha256
from shiftcraft.study.artifacts import STAGES, Artifact
from shiftcraft.study.configuration import Study
from shiftcraft.study.sources import Domain, pooled, together

# Images are stored at the size of PACS, or the network's if larger, so budgets share them.
STORED_SIDE = 227
# A few minutes of the slowest group: the most that a kill loses, and a fair job for a cluster.
SHARD_IMAGES = 2000
CLEAN, TARGET = "clean", "target"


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
    def sources(self) -> dict[str, Domain]:
        return together({name: self.survey(name) for name in self._study.dataset.sources})

    @cached_property
    def source(self) -> Domain:
        return pooled(list(self.sources.values()))

    @cached_property
    def train(self) -> dict[str, list[Artifact]]:
        """Each source's training images: CLEAN, and one copy for each group."""
        return self._with_shifted_copies("train")

    @cached_property
    def sketches(self) -> list[Artifact]:
        file = self._settings.weights_file("sketch")
        assert file
        params, context = {"file": sha256(file)}, {"file": str(file)}
        return [
            Artifact("sketch", pack.label, params, {"images": [pack]}, context)
            for pack in self.train[CLEAN]
        ]

    @cached_property
    def val(self) -> dict[str, Artifact]:
        """Likewise, with the sources joined."""
        label = f"{self._study.dataset.source}-val"
        return {
            name: Artifact("validation", f"{label}-{name}", inputs={"images": own})
            if len(own) > 1
            else own[0]
            for name, own in self._val_by_source.items()
        }

    @cached_property
    def _val_by_source(self) -> dict[str, list[Artifact]]:
        return self._with_shifted_copies("val")

    @cached_property
    def standard(self) -> EvaluationSet:
        return self._evaluation_set((CLEAN,), self.val[CLEAN])

    @cached_property
    def augmented(self) -> list[EvaluationSet]:
        """For each fold, the validation images under that fold's groups."""
        sets = []
        for number, groups in enumerate(self._settings.fold_groups, start=1):
            label = f"{self._study.dataset.source}-val-fold{number}"
            copies = {"images": [own for group in groups for own in self._val_by_source[group]]}
            sets.append(self._evaluation_set(groups, Artifact("validation", label, inputs=copies)))
        return sets

    @cached_property
    def targets(self) -> dict[str, EvaluationSet]:
        return {
            name: self._evaluation_set((TARGET,), self._pack(name, "test"))
            for name in self._study.dataset.targets
        }

    def _pack(self, name: str, part: str) -> Artifact:
        domain = self.sources[name] if part != "test" else self.survey(name)
        label = f"{name}-{part}"
        params = {"classes": domain.classes, **domain.parts[part]._asdict()}
        where = {"root": domain.root, "rows": domain.rows.get(part)}
        where |= {"dataset": self._study.name, "domain": name}
        manifest = Artifact("manifest", label, params, context=where)
        return Artifact("pack", label, {"side": self.side}, {"manifest": [manifest]}, where)

    def _with_shifted_copies(self, part: str) -> dict[str, list[Artifact]]:
        packs = {name: self._pack(name, part) for name in self.sources}
        return {CLEAN: list(packs.values())} | {
            group: [self._shifted(name, part, pack, group) for name, pack in packs.items()]
            for group in self._settings.groups
        }

    def _shifted(self, source: str, part: str, pack: Artifact, group: str) -> Artifact:
        images = self.sources[source].parts[part].images
        label, inputs = f"{pack.label}-{group}", {"images": [pack]}
        params = {"group": group, "seed": self._settings.data_seed}
        code = {}
        if script := self._settings.scripts.get(group):
            params["script"], code = script.digest, {"script": script.context}
        shards = []
        for start in range(0, images, SHARD_IMAGES) if images > SHARD_IMAGES else ():
            own = {
                "rows": [start, min(start + SHARD_IMAGES, images)],
                "of": STAGES["shift"].version,
            }
            shards.append(Artifact("shard", f"{label}-{start}", params | own, inputs, code))
        ids = [each.id for each in shards]
        context = {"shards": ids, "spends": ids} | code
        team = f"{source}-{group}"
        return Artifact("shift", label, params, inputs, context, team, pieces=shards)

    def _evaluation_set(self, sections: tuple[str, ...], images: Artifact) -> EvaluationSet:
        params = {"size": self._settings.size, "min_component": self._settings.min_component}
        edges = Artifact("bte", images.label, params, {"images": [images]})
        return EvaluationSet(sections, images, edges)
