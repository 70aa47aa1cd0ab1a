"""From the user's configuration to a checked study: budget, then dataset, then overrides."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from shiftcraft.errors import ShiftcraftError, suggestion
from shiftcraft.study.settings import Dataset, Experiment, Settings

Model = TypeVar("Model", bound=BaseModel)

DATASET_NAME = r"\w[\w.-]*"
DEFAULT_BUDGET = "quick"
MAX_CANDIDATE_RUNS = 50_000


@dataclass(frozen=True)
class Study:
    name: str
    dataset: Dataset
    settings: Settings
    overrides: tuple[str, ...]

    @property
    def title(self) -> str:
        return "{dataset}, budget {budget}".format(**self.labels)

    @property
    def labels(self) -> dict[str, str]:
        """What every result says of itself."""
        budget = self.settings.budget
        return {
            "dataset": self.name,
            "source": self.dataset.source,
            "budget": "paper (modified)" if budget == "paper" and self.overrides else budget,
            "overrides": " ".join(self.overrides),
        }


class Configuration:
    def __init__(self, config_dir: Path, given: Mapping[str, Any]) -> None:
        self._given = {key: value for key, value in given.items() if key != "datasets"}
        self._budgets = read_yaml(config_dir / "budgets.yaml")
        described = {file.stem: read_yaml(file) for file in config_dir.glob("datasets/*.yaml")}
        for name, changes in _mapping(given.get("datasets") or {}, "datasets").items():
            if not re.fullmatch(DATASET_NAME, name := str(name)):
                raise ShiftcraftError(
                    f"datasets: {name!r} must be letters, digits, '.', '-' or '_'"
                )
            described[name] = described.get(name, {}) | _mapping(changes, f"datasets.{name}")
        self._datasets = {
            name: _checked(Dataset, description, "datasets", name)
            for name, description in sorted(described.items())
        }

    def study(self, name: str) -> Study:
        if name not in self._datasets:
            raise ShiftcraftError(
                f"there is no dataset {name!r}; {suggestion(name, self._datasets)}"
            )
        dataset = self._datasets[name]
        budget = str((dataset.settings | self._given).get("budget", DEFAULT_BUDGET))
        if budget not in self._budgets:
            raise ShiftcraftError(
                f"budget: {budget!r} is unknown; {suggestion(budget, self._budgets)}"
            )
        named = self._budgets[budget] | dataset.settings | {"budget": budget}
        settings = _checked(Settings, named | self._given)
        grids: tuple[list, ...] = (
            settings.backbones,
            settings.variants,
            settings.lrs,
            settings.seeds,
        )
        if (size := math.prod(len(grid) for grid in grids)) > MAX_CANDIDATE_RUNS:
            raise ShiftcraftError(
                f"the grid has {size:,} points, and the limit is {MAX_CANDIDATE_RUNS:,}; "
                "shorten lrs or seeds"
            )
        unchanged = _checked(Settings, self._budgets[budget] | {"budget": budget})
        overrides = tuple(
            key
            for key in Experiment.model_fields
            if getattr(settings, key) != getattr(unchanged, key)
        )
        return Study(name, dataset, settings, overrides)


def project_root() -> Path:
    """The folder of the Snakefile and config/. A checkout's come before a wheel's copies."""
    package = Path(__file__).parents[1]
    checkout = package.parents[1]
    is_checkout = package.parent.name == "src" and (checkout / "Snakefile").exists()
    return checkout if is_checkout else package / "bundled"


def parse_overrides(pairs: list[str]) -> dict[str, Any]:
    """Read `key=value` words as Snakemake's --config does."""
    overrides = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        try:
            overrides[key] = yaml.safe_load(value)
        except yaml.YAMLError:
            equals = ""
        if not equals:
            raise ShiftcraftError(
                f"cannot read {pair!r}; write it as in epochs=10 or lrs=[0.01,0.03]"
            )
    return overrides


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return _mapping(yaml.safe_load(path.read_bytes()) or {}, str(path))
    except yaml.YAMLError as error:
        raise ShiftcraftError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


def _mapping(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ShiftcraftError(f"{where} must hold `name: value` pairs, not {value!r}")
    return value


def _checked(model: type[Model], given: dict[str, Any], *within: str) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = ".".join(part for part in (*within, *error["loc"]) if isinstance(part, str))
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "is required; add it"
    elif error["type"] == "list_type":
        problem = f"should be a list, such as [{error['input']}]"
    else:
        problem = f"{error['msg'].removeprefix('Input ')}; got {error['input']!r}"
    raise ShiftcraftError(f"{key}: {problem}" if key else problem)
