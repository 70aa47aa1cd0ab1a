"""The types that settings and descriptions of datasets are built from."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from shiftcraft.errors import suggestion

ALL = "all"


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def subset_of(known: Iterable[str]) -> Callable[[list[str]], list[str]]:
    def in_known_order(names: list[str]) -> list[str]:
        if names == [ALL]:
            return list(known)
        for name in names:
            if name not in known:
                raise ValueError(f"{name!r} is unknown; {suggestion(name, known)}")
        return [name for name in known if name in names]

    return in_known_order


Names = Annotated[
    list[str], BeforeValidator(as_list), AfterValidator(lambda names: list(dict.fromkeys(names)))
]
# Sorted, so that the order of typing changes no key and no tie.
type Grid[Item] = Annotated[
    list[Item], Field(min_length=1), AfterValidator(lambda grid: sorted(set(grid)))
]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, le=1)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"there is no setting {key!r}; {suggestion(key, known)}")
        return given
