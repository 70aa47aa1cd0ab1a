"""From the configuration to checked studies: budget, dataset, result, then overrides."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from shiftcraft.errors import ShiftcraftError, suggestion
from shiftcraft.study.arrangements import arrangements
from shiftcraft.study.dataset import Dataset
from shiftcraft.study.fields import ALL, as_list
from shiftcraft.study.grid import check_grid
from shiftcraft.study.settings import Experiment, Settings

DATASET_NAME = r"\w[\w.-]*"
DEFAULT_BUDGET = "quick"
# The block of a layer that holds for studies with several sources.
SEVERAL = "several_sources"


@dataclass(frozen=True)
class Study:
    """`dataset` names the sources and the targets of this study."""

    name: str
    dataset: Dataset
    settings: Settings
    overrides: tuple[str, ...]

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
        self._results = read_yaml(config_dir / "results.yaml")
        self._built_in = {file.stem: read_yaml(file) for file in config_dir.glob("datasets/*.yaml")}
        described = dict(self._built_in)
        for name, changes in _mapping(given.get("datasets") or {}, "datasets").items():
            if not re.fullmatch(DATASET_NAME, name := str(name)) or name == ALL:
                raise ShiftcraftError(
                    f"datasets: {name!r} must be letters, digits, '.', '-' or '_', and not {ALL!r}"
                )
            described[name] = described.get(name, {}) | _mapping(changes, f"datasets.{name}")
        self._datasets = {
            name: _checked(Dataset, description, "datasets", name)
            for name, description in sorted(described.items())
        }

    def study(self, name: str, result: str = "") -> Study:
        """That of the first source."""
        return self.studies(name, result)[0]

    def studies(self, name: str, result: str = "") -> list[Study]:
        """One for each source; under the name `all`, of each dataset that is compared."""
        if name == ALL:
            if self._given.get("source") or self._given.get("targets"):
                raise ShiftcraftError(
                    f"for results/{ALL}/, name a source or targets within their dataset, as in "
                    '"datasets={digits: {targets: [usps]}}"'
                )
            given = self._protocol({}, DEFAULT_BUDGET, result) | self._given
            compared = _checked(Settings, given).compare
            return [study for each in compared for study in self._studies(each, result)]
        return self._studies(name, result)

    def _studies(self, name: str, result: str) -> list[Study]:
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
        own = dataset.model_dump(include={"settings", "budgets"})
        settings = self._with_given(self._protocol(own, budget, result))
        if several := settings.leave_one_out or (not settings.source and len(dataset.sources) > 1):
            settings = self._with_given(self._protocol(own, budget, result, several))
        unchanged = self._protocol(self._built_in.get(name, {}), budget, result, several)
        overrides = _differences(settings, _checked(Settings, unchanged))
        views = arrangements(name, dataset, settings)
        check_grid(settings, views, result, "variants" in self._given)
        return [Study(name, view, settings, overrides) for view in views]

    def _with_given(self, protocol: dict[str, Any]) -> Settings:
        """A user's methods are candidates, unless the user lists the variants."""
        methods = _mapping((protocol | self._given).get("methods", {}), "methods")
        joined = {"variants": [*as_list(protocol["variants"]), *methods]}
        return _checked(Settings, protocol | joined | self._given)

    def _protocol(
        self, dataset: dict[str, Any], budget: str, result: str, several: bool = False
    ) -> dict[str, Any]:
        """What a budget means for this dataset and result. Later layers override earlier ones."""
        layers = [self._budgets[budget], dataset.get("settings", {})]
        layers.append(dataset.get("budgets", {}).get(budget, {}))
        layers = [layer | layer.get(SEVERAL, {}) if several else layer for layer in layers]
        for_result = [self._results, *(layer.get("results", {}) for layer in layers)]
        layers += [layer.get(result, {}) for layer in for_result]
        merged = reduce(or_, layers) | {"budget": budget}
        return {key: value for key, value in merged.items() if key not in ("results", SEVERAL)}


def _differences(settings: Settings, unchanged: Settings) -> tuple[str, ...]:
    # CaffeNet has no weights but those of a file, so naming that changes no protocol.
    replaced = settings.weights.keys() & set(settings.backbones) - {"caffenet"}
    return tuple(
        key
        for key in Experiment.model_fields
        if (replaced if key == "weights" else getattr(settings, key) != getattr(unchanged, key))
    )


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


def _checked[Model: BaseModel](model: type[Model], given: dict[str, Any], *within: str) -> Model:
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
