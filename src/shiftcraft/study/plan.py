"""The runs of a study, and the artifacts that lead from them to each result."""

from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from shiftcraft.files import sha256
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.choices import VARIANTS, backbone
from shiftcraft.study.configuration import Study
from shiftcraft.study.inputs import CLEAN, EvaluationSet, Inputs


class Point(NamedTuple):
    """One point of the grid. With a w, it is a candidate."""

    backbone: str
    variant: str
    lr: float
    seed: int


class Plan:
    def __init__(self, study: Study, inputs: Inputs) -> None:
        self.study, self.inputs = study, inputs
        self.settings = settings = study.settings
        grids = (settings.backbones, settings.variants, settings.seeds, settings.lrs)
        self.points = [Point(net, variant, lr, seed) for net, variant, seed, lr in product(*grids)]

    @cached_property
    def datasets(self) -> Artifact:
        """Every image that the study's runs read."""
        sets = [self.inputs.standard, *self.inputs.augmented, *self.inputs.targets.values()]
        trained_on = [run.inputs["images"] for run in self._final_runs.values()]
        packs = list(dict.fromkeys(pack for packs in trained_on for pack in packs))
        packs += [each.images for each in sets]
        inputs = {"images": packs, "edges": [each.edges for each in sets]}
        return Artifact("inventory", self.study.name, self._labels, inputs)

    @cached_property
    def candidates(self) -> Artifact:
        points, logits = [], []
        for point in self.points:
            run, final = self._final_runs[point], self._final_logits[point]
            targets = {
                name: self._logits(run, [images], name, f"{run.label}-targets")
                for name, images in self.inputs.targets.items()
            }
            logits += [*self._held_out_logits[point], final, *targets.values()]
            scored = {name: artifact.id for name, artifact in targets.items()}
            points.append(self._described(point) | {"final": final.id, "targets": scored})
        params = {"labels": self._labels, "points": points}
        return Artifact("candidates", self.study.name, params, {"logits": logits})

    @cached_property
    def table4(self) -> Artifact:
        return Artifact("table4", self.study.name, inputs={"candidates": [self.candidates]})

    @cached_property
    def model(self) -> Artifact:
        """Which final run it needs is known only once the folds are scored."""
        first_seed = self.settings.seeds[0]
        params = {
            "labels": self._labels,
            "classes": self.inputs.source.classes,
            "side": self.inputs.side,
            "points": [
                self._described(point) | {"run": self._final_runs[point].id}
                for point in self.points
            ],
        }
        logits = [each for point in self.points for each in self._held_out_logits[point]]
        finals = [run for point, run in self._final_runs.items() if point.seed == first_seed]
        return Artifact("model", self.study.name, params, {"logits": logits}, on_demand=finals)

    @cached_property
    def report(self) -> Artifact:
        source, targets = self.inputs.source, self.study.dataset.targets
        domains = {name: self.inputs.survey(name) for name in (self.study.dataset.source, *targets)}
        params = {
            "settings": self.settings.experiment,
            "shifts": self.settings.groups,
            "targets": targets,
            "counts": {name: part.images for name, part in source.parts.items()},
            "skipped": [f"{name}: {why}" for name, d in domains.items() for why in d.skipped],
            "leaked": source.leaked,
        }
        inputs = {"candidates": [self.candidates], "model": [self.model]}
        inputs |= {"logits": self.candidates.needs, "images": list(self.inputs.val.values())}
        return Artifact("report", self.study.name, params, inputs)

    @property
    def _labels(self) -> dict[str, str]:
        return self.study.labels | {"split": self.inputs.source.split}

    def _described(self, point: Point) -> dict[str, Any]:
        return point._asdict() | {
            "lambda": self.settings.shape_weight,
            "ws": self.settings.ws if "shape" in VARIANTS[point.variant].views else [1.0],
            "held_out": [logits.id for logits in self._held_out_logits[point]],
        }

    @cached_property
    def _final_runs(self) -> dict[Point, Artifact]:
        """The models that are tested and delivered: they train with every group, or with none."""
        return {
            point: self._run(
                point, self.settings.groups if VARIANTS[point.variant].trains_with_shifts else ()
            )
            for point in self.points
        }

    @cached_property
    def _final_logits(self) -> dict[Point, Artifact]:
        sets = [self.inputs.standard, *self.inputs.augmented]
        return {
            point: self._logits(run, sets, "validation", run.team)
            for point, run in self._final_runs.items()
        }

    @cached_property
    def _held_out_logits(self) -> dict[Point, list[Artifact]]:
        """What gives V_A: each group scored by a model that did not train with it."""
        return {
            point: self._cross_validated(point)
            if VARIANTS[point.variant].trains_with_shifts
            else [self._final_logits[point]]
            for point in self.points
        }

    def _cross_validated(self, point: Point) -> list[Artifact]:
        logits, spent = [], self.settings.keep_weights == "final"
        for number, held_out in enumerate(self.inputs.augmented, start=1):
            groups = tuple(name for name in self.settings.groups if name not in held_out.sections)
            run = self._run(point, groups, f"-without-fold{number}")
            logits.append(self._logits(run, [held_out], "validation", run.team, spent))
        return logits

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
        context = {"spends_weights": spent}
        return Artifact("predict", f"{run.label}-{name}", params, inputs, context, team)

    def _run(self, point: Point, groups: tuple[str, ...], suffix: str = "") -> Artifact:
        settings, views = self.settings, VARIANTS[point.variant].views
        params = {
            "timm_name": backbone(point.backbone).timm_name,
            "classes": len(self.inputs.source.classes),
            "views": views,
            "lr": point.lr,
            "seed": point.seed,
            **{key: getattr(settings, key) for key in ("size", "epochs", "batch_size", "flip")},
            "precision": settings.precision,
        }
        if "shape" in views:
            params |= {
                "shape_weight": settings.shape_weight,
                "min_component": settings.min_component,
            }
        inputs = {
            "images": [self.inputs.train[name] for name in (CLEAN, *groups)],
            "pretrained": self._pretrained[point.backbone],
        }
        label = f"{point.backbone}-{point.variant}-lr{point.lr}-seed{point.seed}{suffix}"
        rows = self.inputs.source.parts["train"].images * len(views) * settings.epochs
        gflop = rows * backbone(point.backbone).training_gflop * (settings.size / 224) ** 2
        context = {"backbone": point.backbone, "gflop": gflop}
        return Artifact("train", label, params, inputs, context, team=label)

    @cached_property
    def _pretrained(self) -> dict[str, list[Artifact]]:
        found: dict[str, list[Artifact]] = {name: [] for name in self.settings.backbones}
        for name in found:
            if timm_name := backbone(name).timm_name:
                file = self.settings.weights.get(name)
                params = {"timm_name": timm_name, "size": self.settings.size}
                params["file"] = file and sha256(file)
                context = {"file": file and str(file)}
                found[name].append(Artifact("pretrained", name, params, context=context))
        return found
