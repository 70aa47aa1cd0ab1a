"""The runs behind one point of the grid, and the logits that score it."""

from functools import cache
from typing import Any, NamedTuple

from shiftcraft.files import sha256
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.choices import backbone
from shiftcraft.study.configuration import Study
from shiftcraft.study.inputs import CLEAN, EvaluationSet, Inputs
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
        """The models that are tested and delivered: they train with every group, or with none."""
        own = variant(point.variant)
        groups = self._settings.groups if own.trains_with_shifts else ()
        return [
            self._run(point._replace(variant=name), groups, epochs or self._settings.epochs)
            for name in own.members or [point.variant]
        ]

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
        if not own.trains_with_shifts and "jitter" not in own.views:
            return self.validation_logits(point, epochs)
        logits, spent = [], settings.keep_weights == "final" and own.trains_with_shifts
        for number, held_out in enumerate(self._inputs.augmented, start=1):
            if own.trains_with_shifts:
                groups = tuple(name for name in settings.groups if name not in held_out.sections)
                run = self._run(point, groups, epochs, f"-without-fold{number}")
            else:
                unseeing = own if _is_unseen(held_out, own) else own.without_jitter()
                run = self._run(point._replace(variant=unseeing.spelling), (), epochs)
            logits.append(self._logits(run, [held_out], "validation", run.team, spent))
        return logits

    def _new_validation_logits(self, run: Artifact) -> list[Artifact]:
        """A rule's run may also be a fold's for one with jitter, so each set is scored apart."""
        sets = [self._inputs.standard, *self._inputs.augmented]
        together = [[each] for each in sets] if "rule" in run.params else [sets]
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
        label = f"{point.backbone}-{point.variant}-lr{point.lr}-seed{point.seed}"
        if own.weighs_losses:
            label += f"-lambda{point.shape_weight}" * (point.shape_weight != 1)
            label += f"-share{settings.bte_share}" * (settings.bte_share != 1)
        label += "-search" * (epochs != settings.epochs) + suffix
        inputs = {
            "images": [pack for name in (CLEAN, *groups) for pack in self._inputs.train[name]],
            "pretrained": self._pretrained(point.backbone),
        }
        if "sketch" in own.views:
            inputs["sketches"] = self._inputs.sketches
        if judges := self._judging_sets(own):
            inputs["judges"] = [each.images for each in judges]

        stepped = (settings.epoch_steps or 0) * settings.batch_size * sources
        views = 1 + settings.bte_share if own.weighs_losses else len(own.views)
        rows = (stepped or self._inputs.source.parts["train"].images) * views * epochs
        gflop = rows * backbone(point.backbone).training_gflop * (settings.size / 224) ** 2
        context = {"backbone": point.backbone, "gflop": gflop}
        params = self._params(point, own, sources) | {"epochs": epochs}
        return Artifact("train", label, params, inputs, context, team=f"{label}-{self._source}")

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

    def _judging_sets(self, own: Variant) -> list[EvaluationSet]:
        """What chooses the epoch that is kept. V_A can speak only by shifts that are unseen."""
        if self._settings.keep_epoch == "augmented":
            return [each for each in self._inputs.augmented if _is_unseen(each, own)]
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


def _is_unseen(fold: EvaluationSet, own: Variant) -> bool:
    """Whether the variant's final run has trained on nothing like this fold's shifts."""
    jittered = "jitter" in own.views and JITTER_GROUPS.intersection(fold.sections)
    return not (own.trains_with_shifts or jittered)
