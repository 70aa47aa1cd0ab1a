"""The description of a dataset. `config/datasets/` holds the built-in ones."""

from fnmatch import fnmatch
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from shiftcraft.errors import suggestion
from shiftcraft.study.fields import ALL, Count, Names, Strict, UserPath

# Domains become columns of the tables, beside these.
RESERVED_NAMES = {
    *("dataset", "backbone", "source", "targets", "budget", "overrides", "split", "variant", "w"),
    *("lr", "lambda", "seed", "status", "standard", "augmented", "augmented_no_tcv", "oracle"),
    *("augmented_once", "score", "seconds", "method", "selected", "accuracy", "std", "seeds"),
    *(
        "note",
        "mean",
        "bte_share",
        "kept",
        "kept_share",
        "selected_for",
        "updated_least",
        "updated_most",
        ALL,
    ),
}

Layout = Literal[
    "folders", "numbered", "labels", "lists", "wilds", "names", "stimuli",
    "idx", "mat", "libsvm", "parquet",
]  # fmt: skip


class Download(Strict):
    """A file as it is published. Without a `url`, it is used if the user has fetched it."""

    url: str | None = None
    sha256: str | None = None
    md5: str | None = None
    # What an archive unpacks to, as the layouts name it.
    holds: list[str] = []

    def contains(self, pattern: str) -> bool:
        return any(fnmatch(pattern, held) for held in self.holds)

    @property
    def checksum(self) -> str | None:
        return (self.sha256 and f"sha256:{self.sha256}") or (self.md5 and f"md5:{self.md5}")


class Published(Strict):
    """A domain that does not come as class folders."""

    # For each form that it comes in, the patterns of the files that make it; folders end in /.
    layouts: dict[Layout, list[str]]
    by_hand: str = ""
    # The rest is for the layouts' readers.
    first: Count | None = None
    per_class: Count | None = None
    parts: list[Literal["train", "val", "test"]] = ["train", "test"]
    centers: list[int] | None = None
    numbered: list[str] = []
    cue: Literal["shape", "texture"] = "shape"


class Dataset(Strict):
    # Several are trained on together.
    sources: Names = Field(alias="source", min_length=1)
    targets: Names = []
    classes: Names | None = None
    paths: dict[str, UserPath] = {}
    domains: dict[str, Published] = {}
    counts: dict[str, Count] = {}
    count_slack: int = 0
    downloads: dict[str, Download] = {}
    generator: Literal["demo"] | None = None
    settings: dict[str, Any] = {}
    budgets: dict[str, dict[str, Any]] = {}

    @property
    def source(self) -> str:
        return " + ".join(self.sources)

    @property
    def usual_domains(self) -> list[str]:
        return [*self.sources, *self.targets]

    @property
    def all_domains(self) -> list[str]:
        return list(dict.fromkeys([*self.usual_domains, *self.domains, *self.counts]))

    @model_validator(mode="after")
    def _names_are_usable(self) -> Self:
        if both := set(self.sources).intersection(self.targets):
            raise ValueError(f"{min(both)!r} is both the source and a target; keep one")
        if taken := RESERVED_NAMES.intersection(self.usual_domains):
            raise ValueError(f"a domain cannot be called {min(taken)!r}; rename it")
        for domain in self.paths:
            if domain not in self.all_domains:
                hint = suggestion(domain, self.all_domains)
                raise ValueError(f"paths names no domain in {domain!r}; {hint}")
        return self
