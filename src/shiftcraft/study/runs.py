"""The runs behind one point of the grid, and the logits that score it."""

from functools import cache
from typing import Any, NamedTuple

from shiftcraft.files import sha256
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.choices import backbone
from shiftcraft.study.configuration import Study
from shiftcraft.study.inputs import CLEAN, EvaluationSet, Inputs
from shiftcraft.study.settings import PLAIN
from shiftcraft.study.variants import JITTER_GROUPS, Variant, variant

# Settings that enter a run only where they are not these defaults.
RECIPE = {"optimiser": "sgd", "weight_decay": 0, "epoch_steps": None, "crop": True}


class Point(NamedTuple):
    """One point of the grid. With a w, it is a candidate."""

    backbone: str
    variant: str
    lr: float
    shape_weight: float
    seed: int


class Runs:
    """A point has one network, or one for each member of its variant; hence the lists."""

    def __init__(self, study: Study, inputs: Inputs) -> None:
        self._settings, self._source, self._inputs = study.settings, study.dataset.source, inputs
        self._run, self._pretrained = cache(self._new_run), cache(self._new_pretrained)
        self._validated = cache(self._new_validation_logits)

    def final(self, point: Point, epochs: int | None = None) -> list[Artifact]:
        """The models that are tested and delivered, from which no group is held out."""
        own, groups = variant(point.variant), self.seen_groups(point.variant)
        return [
            self._run(point._replace(variant=name), groups, epochs or self._settings.epochs)
            for name in own.members or [point.variant]
        ]

    def seen_groups(self, name: str) -> tuple[str, ...]:
        """The shift groups that the variant's final run trains with, or with the like of."""
        own, groups = variant(name), self._settings.groups
        like = JITTER_GROUPS if "jitter" in own.views else self._settings.declaration(name).overlaps
        return tuple(group for group in groups if own.trains_with_shifts or group in like)

    def validation_logits(self, point: Point, epochs: int | None = None) -> list[Artifact]:
        return [each for run in self.final(point, epochs) for each in self._validated(run)]

    def target_logits(self, point: Point) -> dict[str, list[Artifact]]:
        return {
            name: [
                self._logits(run, [images], name, f"{run.team}-targets")
                for run in self.final(point)
            ]
            for name, images in self._inputs.targets.items()
        }

    def held_out_logits(self, point: Point) -> list[Artifact]:
        """What gives V_A: each group scored by a model that did not train with it."""
        settings, own = self._settings, variant(point.variant)
        epochs = settings.search_epochs or settings.epochs
        if not (seen := self.seen_groups(point.variant)):
            return self.validation_logits(point, epochs)
        logits = []
        for number, held_out in enumerate(self._inputs.augmented, start=1):
            groups, spent = tuple(name for name in seen if name not in held_out.sections), False
            if groups == seen:
                [run] = self.final(point, epochs)
            elif own.rule:
                [run] = self.final(point._replace(variant=own.without_jitter().spelling), epochs)
            else:
                run = self._run(point, groups, epochs, f"-without-fold{number}")
                spent = settings.keep_weights == "final"
            logits.append(self._logits(run, [held_out], "validation", run.team, spent))
        return logits

    def _new_validation_logits(self, run: Artifact) -> list[Artifact]:
        """The final run of a rule or a method may also serve a fold, so its sets go apart."""
        sets = [self._inputs.standard, *self._inputs.augmented]
        together = [[each] for each in sets] if {"rule", "method"} & run.params.keys() else [sets]
        return [self._logits(run, own, "validation", run.team) for own in together]

    def _logits(
        self,
        run: Artifact,
        sets: list[EvaluationSet],
        name: str,
        team: str | None,
        spent: bool = False,
    ) -> Artifact:
        """With `spent`, the run's weights are not kept once they have been scored."""
        edges = [each.edges for each in sets if "shape" in run.params["views"]]
        inputs = {"run": [run], "images": [each.images for each in sets], "edges": edges}
        params = {"sections": [each.sections for each in sets]}
        context = {"spends": [run.id] if spent else []}
        return Artifact("predict", f"{run.label}-{name}", params, inputs, context, team)

    def _new_run(
        self, point: Point, groups: tuple[str, ...], epochs: int, suffix: str = ""
    ) -> Artifact:
        settings, own, sources = self._settings, variant(point.variant), len(self._inputs.sources)
        label = self._label(point, epochs) + suffix
        copies = CLEAN, *groups * own.trains_with_shifts
        inputs = {
            "images": [pack for name in copies for pack in self._inputs.train[name]],
            "pretrained": self._pretrained(point.backbone),
        }
        if "sketch" in own.views:
            inputs["sketches"] = self._inputs.sketches
        if judges := self._judging_sets(point.variant):
            inputs["judges"] = [each.images for each in judges]

        params = self._params(point, own, sources) | {"epochs": epochs}
        context: dict[str, Any] = {"backbone": point.backbone}
        if own.method:
            script, declared = settings.scripts[own.method], settings.declaration(point.variant)
            params |= {"method": own.method, "script": script.digest, "allowed": groups}
            params["batch_size"] = max(
                2, declared.batch_size * settings.batch_size // PLAIN.batch_size
            )
            params["embedding"], context["script"] = declared.embedding, script.context
        context["gflop"] = epochs * self._gflop_per_epoch(point, params["batch_size"] * sources)
        return Artifact("train", label, params, inputs, context, team=f"{label}-{self._source}")

    def _label(self, point: Point, epochs: int) -> str:
        settings = self._settings
        label = f"{point.backbone}-{point.variant}-lr{point.lr}-seed{point.seed}"
        if variant(point.variant).weighs_losses:
            label += f"-lambda{point.shape_weight}" * (point.shape_weight != 1)
            label += f"-share{settings.bte_share}" * (settings.bte_share != 1)
        return label + "-search" * (epochs != settings.epochs)

    def _gflop_per_epoch(self, point: Point, images_a_step: int) -> float:
        settings, own = self._settings, variant(point.variant)
        passes = settings.declaration(point.variant).passes
        views = 1 + settings.bte_share if own.weighs_losses else len(own.views) * passes
        stepped = (settings.epoch_steps or 0) * images_a_step
        rows = (stepped or self._inputs.source.parts["train"].images) * views
        return rows * backbone(point.backbone).training_gflop * (settings.size / 224) ** 2

    def _params(self, point: Point, own: Variant, sources: int) -> dict[str, Any]:
        """A setting enters only the runs that it changes, so that the others stay shared."""
        settings = self._settings
        params = {
            "timm_name": backbone(point.backbone).timm_name,
            "classes": len(self._inputs.source.classes),
            "views": own.views,
            "lr": point.lr,
            "seed": point.seed,
            **{key: getattr(settings, key) for key in ("size", "batch_size", "flip", "precision")},
            **{key: value for key in RECIPE if (value := getattr(settings, key)) != RECIPE[key]},
        }
        has_btes = own.bte_as_group or bool({"shape", "bte"}.intersection(own.views))
        optional = {
            "shape_weight": (own.weighs_losses, point.shape_weight),
            "bte_share": (own.weighs_losses and settings.bte_share != 1, settings.bte_share),
            "bte_as_group": (own.bte_as_group, True),
            "min_component": (has_btes, settings.min_component),
            "sources": (sources > 1, sources),
            "rule": (bool(own.rule), own.rule),
            "tau": (own.rule == "SGGV", own.threshold(sources)),
            "paired": (not own.paired, False),
            # A network from scratch has no statistics to keep.
            "freeze_norm": (settings.freeze_norm and backbone(point.backbone).pretrained, True),
        }
        return params | {key: value for key, (matters, value) in optional.items() if matters}

    def _judging_sets(self, name: str) -> list[EvaluationSet]:
        """What chooses the epoch that is kept. V_A can speak only by shifts that are unseen."""
        if self._settings.keep_epoch == "augmented":
            seen = set(self.seen_groups(name))
            return [each for each in self._inputs.augmented if seen.isdisjoint(each.sections)]
        return [self._inputs.standard] if self._settings.keep_epoch == "standard" else []

    def _new_pretrained(self, name: str) -> list[Artifact]:
        if not backbone(name).pretrained:
            return []
        file = self._settings.weights_file(name)
        params = {
            "timm_name": backbone(name).timm_name,
            "size": self._settings.size,
            "file": file and sha256(file),
        }
        return [Artifact("pretrained", name, params, context={"file": file and str(file)})]
