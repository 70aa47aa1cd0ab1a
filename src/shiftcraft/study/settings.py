"""Every setting, with its type and its limits. `config/config.yaml` says how to choose them."""

import ast
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.choices import BACKBONES, FETCHED_BY_HAND, GROUPS, backbone, folds
from shiftcraft.study.declarations import Declaration, Script, declared
from shiftcraft.study.fields import (
    ALL,
    Count,
    Grid,
    Names,
    Seed,
    Share,
    Strict,
    UserPath,
    as_list,
    subset_of,
)
from shiftcraft.study.variants import RIVALS, RULES, VARIANTS, spelt_out

RIVALS_FOLDER = Path(__file__).parents[1] / "methods/rivals"
PLAIN = Declaration()
# Those that give a file for each of some names.
FILE_SETTINGS = ("weights", "methods", "shift_groups")

Epochs = Annotated[int, Field(ge=1, le=100_000)]
Shares = Annotated[Grid[Share], BeforeValidator(as_list)]


class Experiment(Strict):
    """What decides the results. A budget is one choice of these."""

    backbones: Annotated[Names, Field(min_length=1)]
    # These come before the variants, whose names they complete.
    methods: dict[str, UserPath] = {}
    shift_groups: dict[str, UserPath] = {}
    shape_view: Literal["edge", "bte", "sketch"] = "bte"
    skip_groups: Names = []
    variants: Annotated[Names, Field(min_length=1)]
    size: Annotated[int, Field(ge=16, le=1024)]
    epochs: Epochs
    lrs: Annotated[Grid[Annotated[float, Field(gt=0)]], BeforeValidator(as_list)]
    seeds: Grid[Seed]
    search: Literal["grid", "adaptive"] = "grid"
    search_epochs: Epochs | None = None
    ws: Shares = [0.0, 0.25, 0.5, 0.75, 1.0]
    lambdas: Annotated[Grid[Annotated[float, Field(ge=0)]], BeforeValidator(as_list)] = [1.0]
    bte_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    bte_shares: Shares = [0.0, 0.125, 0.25, 0.375, 0.5, 0.75, 1.0]
    batch_size: Annotated[int, Field(ge=2, le=4096)] = 64
    epoch_steps: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    optimiser: Literal["sgd", "adam"] = "sgd"
    weight_decay: Annotated[float, Field(ge=0, le=1)] = 0.0
    freeze_norm: bool = False
    keep_epoch: Literal["last", "standard", "augmented"] = "last"
    crop: bool = True
    flip: bool = True
    min_component: Annotated[int, Field(ge=0)] = 0
    folds: Annotated[int, Field(ge=2)] = 2
    data_seed: Seed = 0
    validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    test_share: Annotated[float, Field(ge=0, lt=0.5)] = 0.0
    images_per_class: Count | None = None
    check_counts: bool = True
    weights: dict[str, UserPath] = {}

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(
            group for group in _all_groups(self.shift_groups) if group not in self.skip_groups
        )

    @property
    def fold_groups(self) -> list[tuple[str, ...]]:
        return folds(self.groups, self.folds)

    @cached_property
    def scripts(self) -> dict[str, Script]:
        """The file of each of the user's shift groups and methods, and of each rival in use."""
        rivals = {n: RIVALS_FOLDER / f"{n.lower()}.py" for n in RIVALS if n in self.variants}
        files = rivals | self.methods | self.shift_groups
        return {name: Script.read(file) for name, file in files.items()}

    @cached_property
    def declarations(self) -> dict[str, Declaration]:
        methods, groups = self.scripts.keys() - self.shift_groups, _all_groups(self.shift_groups)
        return {name: declared(self.scripts[name], name, groups) for name in methods}

    def declaration(self, variant: str) -> Declaration:
        return self.declarations.get(variant, PLAIN)

    def suits(self, variant: str, backbone: str) -> bool:
        return not self.declaration(variant).needs_resnet or "resnet" in backbone

    @field_validator("methods", "shift_groups")
    @classmethod
    def _names_are_free(cls, files: dict[str, Path], earlier: ValidationInfo) -> dict[str, Path]:
        taken = {*VARIANTS, *RULES, *RIVALS, *GROUPS, *earlier.data.get("methods", ())}
        for name in files:
            if name in taken | {ALL, "clean", "target"} or not name.isidentifier():
                raise ValueError(f"{name!r} is taken, or not a Python name; choose another")
        return dict(sorted(files.items()))

    @field_validator("skip_groups")
    @classmethod
    def _are_groups(cls, names: list[str], earlier: ValidationInfo) -> list[str]:
        return subset_of(_all_groups(earlier.data.get("shift_groups", ())))(names)

    @field_validator("variants")
    @classmethod
    def _spelt_out(cls, names: list[str], earlier: ValidationInfo) -> list[str]:
        given: dict[str, Any] = {"shape_view": "bte", "skip_groups": [], "methods": {}}
        given |= earlier.data
        return spelt_out(names, given["shape_view"], given["skip_groups"], given["methods"])

    @model_validator(mode="after")
    def _files_are_usable(self) -> Self:
        for name in self.shift_groups:
            self.scripts[name].definition(ast.FunctionDef, "shift")
        _ = self.declarations
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.folds > len(self.groups):
            raise ValueError(
                f"folds={self.folds} needs as many shift groups, and {len(self.groups)} are on; "
                "lower folds or shorten skip_groups"
            )
        for name in self.backbones:
            if self.size not in (sizes := backbone(name).sizes):
                kind = f"a multiple of {sizes.step}" if sizes.step > 1 else "one"
                raise ValueError(
                    f"size={self.size} does not suit {name}; "
                    f"use {kind} from {sizes[0]} to {sizes[-1]}"
                )
        for name, file in self.weights.items():
            if name not in (*BACKBONES, *self.backbones, "sketch") or not backbone(name).pretrained:
                raise ValueError(f"weights names {name!r}, which is no pretrained backbone here")
            if not file.is_file():
                raise ValueError(f"weights of {name}: there is no file {file}; correct the path")
        return self


class Settings(Experiment):
    """An experiment, and where and how it is carried out."""

    budget: str
    dataset: str = "pacs"
    source: Annotated[Names, Field(min_length=1)] | None = None
    targets: Names | None = None
    leave_one_out: bool = False
    compare: Annotated[Names, Field(min_length=1)] = [
        "pacs", "mini_domainnet", "nico", "digits", "camelyon17"
    ]  # fmt: skip
    data_dir: UserPath = Path("data")
    store_dir: UserPath = Path("store")
    skip_unreadable: bool = False
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Count | None = None
    jobs_per_gpu: Count = 1
    keep_weights: Literal["all", "final"] = "all"
    checkpoint_seconds: Annotated[float, Field(ge=0)] = 60

    def weights_file(self, name: str) -> Path | None:
        """None for weights that are downloaded."""
        if name in self.weights or name not in FETCHED_BY_HAND:
            return self.weights.get(name)
        wanted = FETCHED_BY_HAND[name]
        if not (file := self.data_dir / wanted.file).is_file():
            raise ShiftcraftError(
                f"{name} needs its weights: fetch {wanted.page} in a browser and save "
                f"{wanted.file} as {file}; or {wanted.otherwise}"
            )
        return file

    @property
    def experiment(self) -> dict[str, Any]:
        """The settings that decide the results, without any path of this machine."""
        values = self.model_dump(include=set(Experiment.model_fields))
        return values | {key: [file.name for file in values[key].values()] for key in FILE_SETTINGS}


def _all_groups(own: Iterable[str]) -> tuple[str, ...]:
    return (*GROUPS, *own)
