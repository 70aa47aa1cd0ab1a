"""The runs behind one point of the grid, and the logits that score it."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import sha256
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.choices import CAFFENET_FILE, CAFFENET_PAGE, VARIANTS, backbone
from shiftcraft.study.configuration import Study
from shiftcraft.study.inputs import CLEAN, EvaluationSet, Inputs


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
        variant = VARIANTS[point.variant]
        groups = self._settings.groups if variant.trains_with_shifts else ()
        return [
            self._run(point._replace(variant=name), groups, epochs or self._settings.epochs)
            for name in variant.members or [point.variant]
        ]

    def validation_logits(self, point: Point) -> list[Artifact]:
        return [self._validated(run) for run in self.final(point)]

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
        settings = self._settings
        epochs = settings.search_epochs or settings.epochs
        if not VARIANTS[point.variant].trains_with_shifts:
            return [self._validated(run) for run in self.final(point, epochs)]
        logits, spent = [], settings.keep_weights == "final"
        for number, held_out in enumerate(self._inputs.augmented, start=1):
            groups = tuple(name for name in settings.groups if name not in held_out.sections)
            run = self._run(point, groups, epochs, f"-without-fold{number}")
            logits.append(self._logits(run, [held_out], "validation", run.team, spent))
        return logits

    def _new_validation_logits(self, run: Artifact) -> Artifact:
        sets = [self._inputs.standard, *self._inputs.augmented]
        return self._logits(run, sets, "validation", run.team)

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
        settings, variant = self._settings, VARIANTS[point.variant]
        # A setting enters only the runs that it changes, so that the others stay shared.
        params: dict[str, Any] = {
            "timm_name": backbone(point.backbone).timm_name,
            "classes": len(self._inputs.source.classes),
            "views": variant.views,
            "lr": point.lr,
            "seed": point.seed,
            "epochs": epochs,
            **{key: getattr(settings, key) for key in ("size", "batch_size", "flip", "precision")},
        }
        label = f"{point.backbone}-{point.variant}-lr{point.lr}-seed{point.seed}"
        if variant.weighs_losses:
            params["shape_weight"] = point.shape_weight
            label += f"-lambda{point.shape_weight}" * (point.shape_weight != 1)
        if variant.weighs_losses and settings.bte_share != 1:
            params["bte_share"] = settings.bte_share
            label += f"-share{settings.bte_share}"
        if variant.bte_as_group:
            params["bte_as_group"] = True
        if variant.bte_as_group or "shape" in variant.views:
            params["min_component"] = settings.min_component
        label += "-search" * (epochs != settings.epochs) + suffix
        inputs = {
            "images": [self._inputs.train[name] for name in (CLEAN, *groups)],
            "pretrained": self._pretrained(point.backbone),
        }
        views = 1 + settings.bte_share * variant.weighs_losses
        rows = self._inputs.source.parts["train"].images * views * epochs
        gflop = rows * backbone(point.backbone).training_gflop * (settings.size / 224) ** 2
        context = {"backbone": point.backbone, "gflop": gflop}
        return Artifact("train", label, params, inputs, context, team=f"{label}-{self._source}")

    def _new_pretrained(self, name: str) -> list[Artifact]:
        if not backbone(name).pretrained:
            return []
        file = self._weights_file(name)
        params = {
            "timm_name": backbone(name).timm_name,
            "size": self._settings.size,
            "file": file and sha256(file),
        }
        return [Artifact("pretrained", name, params, context={"file": file and str(file)})]

    def _weights_file(self, name: str) -> Path | None:
        if name in self._settings.weights or name != "caffenet":
            return self._settings.weights.get(name)
        if not (file := self._settings.data_dir / CAFFENET_FILE).is_file():
            raise ShiftcraftError(
                f"caffenet needs its weights: fetch {CAFFENET_PAGE} in a browser and save it as "
                f"{file}, or choose another backbone"
            )
        return file
