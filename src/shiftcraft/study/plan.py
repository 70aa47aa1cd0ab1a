"""The grid of a study, and the artifacts that lead from its runs to scores and a model."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain, product
from typing import Any

from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.configuration import Study
from shiftcraft.study.inputs import Inputs
from shiftcraft.study.runs import Point, Runs
from shiftcraft.study.variants import ONLY, variant


class Plan:
    def __init__(self, study: Study, inputs: Inputs) -> None:
        self.study, self.settings, self.inputs = study, study.settings, inputs
        self.runs = Runs(study, inputs)
        # Those of the search that chose the points. They are inputs of what is made from them.
        self.rounds: list[Artifact] = []

    def changed(self, **settings: Any) -> "Plan":
        """The same images under another grid."""
        study = replace(self.study, settings=self.settings.model_copy(update=settings))
        return Plan(study, self.inputs)

    def only(self, points: list[Point], rounds: Iterable[Artifact] = ()) -> "Plan":
        """The same runs at these points, in place of the grid's."""
        plan = Plan(self.study, self.inputs)
        plan.runs, plan.points, plan.rounds = self.runs, points, list(rounds)
        return plan

    @cached_property
    def points(self) -> list[Point]:
        grid = self.settings
        return [
            Point(net, name, lr, weight, seed)
            for net, name, seed, lr in product(grid.backbones, grid.variants, grid.seeds, grid.lrs)
            if grid.suits(name, net)
            for weight in (grid.lambdas if variant(name).weighs_losses else [1.0])
        ]

    def ws(self, name: str) -> list[float]:
        """An ensemble skips each w at which it is a variant that the study has anyway."""
        own = variant(name)
        if own.rule or len(own.views) == 1:
            return [ONLY["image" if own.rule else own.views[0]]]
        alone = [self.ws(each)[0] for each in own.members if each in self.settings.variants]
        return [w for w in self.settings.ws if w not in alone]

    @cached_property
    def labels(self) -> dict[str, str]:
        return self.study.labels | {"split": self.inputs.source.split}

    @cached_property
    def datasets(self) -> Artifact:
        """Every image that the study's runs read."""
        sets = [self.inputs.standard, *self.inputs.augmented, *self.inputs.targets.values()]
        runs = chain.from_iterable(map(self.runs.final, self.points))
        packs = list(dict.fromkeys(pack for run in runs for pack in run.inputs["images"]))
        packs += [each.images for each in sets]
        inputs = {"images": packs, "edges": [each.edges for each in sets]}
        return Artifact("inventory", self.study.name, self.labels, inputs)

    @cached_property
    def held_out(self) -> tuple[list[dict[str, Any]], list[Artifact]]:
        """Each point as far as V_A needs it, and those logits. No target is among them."""
        logits = [self.runs.held_out_logits(point) for point in self.points]
        points = [
            _described(point, self.ws(point.variant), own)
            for point, own in zip(self.points, logits, strict=True)
        ]
        return points, list(chain(*logits))

    def unproven(self, points: Iterable[Point]) -> dict[Point, list[Artifact]]:
        """The final logits of those points whose final run has no part in their V_A."""
        finals = {point: self.runs.validation_logits(point) for point in points}
        return {p: own for p, own in finals.items() if own != self.runs.held_out_logits(p)}

    @cached_property
    def candidates(self) -> Artifact:
        return self.scored({point: self.ws(point.variant) for point in self.points})

    def scored(self, ws: dict[Point, list[float]]) -> Artifact:
        """Every accuracy of these points, each at its ws."""
        points, logits = [], list[Artifact]()
        for point in ws:
            held_out, final = self.runs.held_out_logits(point), self.runs.validation_logits(point)
            targets = self.runs.target_logits(point)
            logits += chain(held_out, final, *targets.values())
            scored = {"final": _ids(final), "targets": {n: _ids(own) for n, own in targets.items()}}
            points.append(_described(point, ws[point], held_out) | scored)
        labels = self.labels | {"targets": ", ".join(self.study.dataset.targets)}
        params = {"labels": labels, "points": points, "data_seed": self.settings.data_seed}
        inputs = {"logits": logits, "search": self.rounds}
        return Artifact("candidates", self.study.name, params, inputs)

    @cached_property
    def model(self) -> Artifact:
        """Which final run it needs is known only once the folds are scored."""
        points, logits = self.held_out
        finals = {point: self.runs.final(point) for point in self.points}
        params = {
            "labels": self.labels,
            "classes": self.inputs.source.classes,
            "side": self.inputs.side,
            "points": [
                point | {"runs": _ids(runs)}
                for point, runs in zip(points, finals.values(), strict=True)
            ],
        }
        first = [run for p in finals if p.seed == self.settings.seeds[0] for run in finals[p]]
        inputs = {"logits": logits, "search": self.rounds}
        return Artifact("model", self.study.name, params, inputs, on_demand=first)

    @cached_property
    def report(self) -> Artifact:
        source, targets = self.inputs.source, self.study.dataset.targets
        domains = self.inputs.sources | {name: self.inputs.survey(name) for name in targets}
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


def _described(point: Point, ws: list[float], held_out: list[Artifact]) -> dict[str, Any]:
    described = point._asdict() | {"ws": ws, "held_out": _ids(held_out)}
    described["lambda"] = described.pop("shape_weight")
    return described


def _ids(artifacts: Iterable[Artifact]) -> list[str]:
    return [each.id for each in artifacts]
