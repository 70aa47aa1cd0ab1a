"""Every setting, with its type and its limits. `config/config.yaml` says how to choose them."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from shiftcraft.errors import suggestion
from shiftcraft.study.choices import GROUPS, VARIANTS, folds

Item = TypeVar("Item")

# Targets become columns of candidates.csv, beside these.
RESERVED_NAMES = {
    *("dataset", "backbone", "source", "budget", "overrides", "split", "variant", "w", "lr"),
    *("lambda", "seed", "status", "standard", "augmented", "augmented_no_tcv", "oracle"),
    "score",
}


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _subset_of(known: Iterable[str]) -> Callable[[list[str]], list[str]]:
    def in_known_order(names: list[str]) -> list[str]:
        for name in names:
            if name not in known:
                raise ValueError(f"{name!r} is unknown; {suggestion(name, known)}")
        return [name for name in known if name in names]

    return in_known_order


Names = Annotated[
    list[str], BeforeValidator(_as_list), AfterValidator(lambda names: list(dict.fromkeys(names)))
]
# Sorted, so that the order of typing changes no key and no tie.
Grid = Annotated[list[Item], Field(min_length=1), AfterValidator(lambda grid: sorted(set(grid)))]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(
                    f"there is no setting {key!r}; {suggestion(key, cls.model_fields)}"
                )
        return given


class Download(Strict):
    url: str
    sha256: str


class Dataset(Strict):
    """A description of data. `config/datasets/` holds the built-in ones."""

    source: str
    targets: Names = []
    classes: Names | None = None
    paths: dict[str, UserPath] = {}
    downloads: dict[str, Download] = {}
    generator: Literal["demo"] | None = None
    settings: dict[str, Any] = {}

    @model_validator(mode="after")
    def _names_are_usable(self) -> Self:
        if self.source in self.targets:
            raise ValueError(f"{self.source!r} is both the source and a target; keep one")
        if taken := RESERVED_NAMES.intersection(self.targets):
            raise ValueError(f"a target cannot be called {min(taken)!r}; rename it")
        for domain in self.paths:
            if domain not in (domains := [self.source, *self.targets]):
                raise ValueError(
                    f"paths names no domain in {domain!r}; {suggestion(domain, domains)}"
                )
        return self


class Experiment(Strict):
    """What decides the results. A budget is one choice of these."""

    backbones: Annotated[Names, Field(min_length=1)]
    variants: Annotated[Names, Field(min_length=1), AfterValidator(_subset_of(VARIANTS))]
    size: Annotated[int, Field(ge=16, le=1024)]
    epochs: Annotated[int, Field(ge=1, le=100_000)]
    lrs: Annotated[Grid[Annotated[float, Field(gt=0)]], BeforeValidator(_as_list)]
    seeds: Grid[Seed]
    ws: Annotated[Grid[Annotated[float, Field(ge=0, le=1)]], BeforeValidator(_as_list)] = [
        0.0, 0.25, 0.5, 0.75, 1.0
    ]  # fmt: skip
    shape_weight: Annotated[float, Field(ge=0)] = 1.0
    batch_size: Annotated[int, Field(ge=2, le=4096)] = 64
    flip: bool = True
    min_component: Annotated[int, Field(ge=0)] = 0
    skip_groups: Annotated[Names, AfterValidator(_subset_of(GROUPS))] = []
    folds: Annotated[int, Field(ge=2)] = 2
    data_seed: Seed = 0
    validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    images_per_class: Count | None = None
    weights: dict[str, UserPath] = {}

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(group for group in GROUPS if group not in self.skip_groups)

    @property
    def fold_groups(self) -> list[tuple[str, ...]]:
        return folds(self.groups, self.folds)

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.folds > len(self.groups):
            raise ValueError(
                f"folds={self.folds} needs as many shift groups, and {len(self.groups)} are on; "
                "lower folds or shorten skip_groups"
            )
        if "vit_s" in self.backbones and self.size % 16:
            raise ValueError(f"size={self.size} does not suit vit_s; use a multiple of 16")
        if "lenet" in self.backbones and self.size > 128:
            raise ValueError(f"size={self.size} is too large for lenet; use at most 128")
        for name, file in self.weights.items():
            if name not in self.backbones or name == "lenet":
                raise ValueError(f"weights names {name!r}, which is no pretrained backbone here")
            if not file.is_file():
                raise ValueError(f"weights of {name}: there is no file {file}; correct the path")
        return self


class Settings(Experiment):
    """An experiment, and where and how it is carried out."""

    budget: str
    dataset: str = "pacs"
    data_dir: UserPath = Path("data")
    store_dir: UserPath = Path("store")
    skip_unreadable: bool = False
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Count | None = None
    jobs_per_gpu: Count = 1
    keep_weights: Literal["all", "final"] = "all"
    checkpoint_seconds: Annotated[float, Field(ge=0)] = 60

    @property
    def experiment(self) -> dict[str, Any]:
        """The settings that decide the results, without any path of this machine."""
        values = self.model_dump(include=set(Experiment.model_fields))
        return values | {"weights": [file.name for file in self.weights.values()]}
