"""The ways to train that a study can name: the first paper's, a rule over views, or a file's."""

import math
import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from shiftcraft.errors import suggestion
from shiftcraft.study.fields import ALL

RULES = (
    *("Deep-All", "Agr-Sum", "Agr-Rand", "PCGrad", "SGGV"),
    *("IRM", "MLDG", "Mixup", "GroupDRO"),
)
RIVALS = ("SelfReg", "SagNet", "L2D", "ACVC", "RandConv")
# In a rule's views, `shape` stands for the one that the setting shape_view names.
VIEWS = ("image", "edge", "bte", "sketch", "jitter")
# The shift groups that a network has seen the like of once it has trained on jitter.
JITTER_GROUPS = {"color", "contrast"}
# The w that gives one view all the weight.
ONLY = {"image": 1.0, "shape": 0.0}

_NAME = re.compile(r"(?P<rule>[^:]*?)(-(?P<tau>\d+))?(:(?P<views>[^:]*))??(?P<unpaired>:unpaired)?")


class Variant(NamedTuple):
    """With `members`, it has no run of its own, and predicts with those variants' networks.

    With a `rule`, each source and view gives a gradient, and it predicts from the image alone.
    A `method` is the class of that name in a file, which says the rest.
    """

    views: tuple[str, ...]
    trains_with_shifts: bool = False
    bte_as_group: bool = False
    members: tuple[str, ...] = ()
    rule: str | None = None
    tau: int | None = None
    paired: bool = True
    method: str | None = None

    @property
    def weighs_losses(self) -> bool:
        """Whether one batch holds two views, so that lambda and the share of BTEs matter."""
        return len(self.views) == 2 and not self.members and not self.rule

    @property
    def spelling(self) -> str:
        """The name of a variant that has a rule."""
        views = "" if self.views == _usual_views(self.rule) else ":" + "+".join(self.views)
        return (
            f"{self.rule}{f'-{self.tau}' * bool(self.tau)}{views}{':unpaired' * (not self.paired)}"
        )

    def threshold(self, sources: int) -> int:
        """SGGV's tau."""
        return self.tau or math.ceil(2 * sources * len(self.views) / 3)

    def without_jitter(self) -> "Variant":
        """Its tau stays the same share of the gradients."""
        views = tuple(view for view in self.views if view != "jitter") or ("image",)
        tau = self.tau and math.ceil(self.tau * len(views) / len(self.views))
        return self._replace(views=views, tau=tau, paired=self.paired or len(views) == 1)


# Simplest first: this order breaks ties for the delivered model.
VARIANTS = {
    "I": Variant(("image",)),
    "S": Variant(("shape",)),
    "IS": Variant(("image", "shape")),
    "ISsob": Variant(("image", "sobel")),
    "ISx2": Variant(("image", "shape"), members=("I", "S")),
    "Ihat": Variant(("image",), trains_with_shifts=True),
    "IhatBTE": Variant(("image",), trains_with_shifts=True, bte_as_group=True),
    "IhatS": Variant(("image", "shape"), trains_with_shifts=True),
    "ISl2d": Variant(("image", "styled")),
}
# What `all` stands for. The ninth serves Figure 8 only.
EIGHT = list(VARIANTS)[:8]


@cache
def variant(name: str, shape_view: str = "bte") -> Variant:
    """One of VARIANTS; `rule[-tau][:view+view][:unpaired]`; or else a method's name."""
    if name in VARIANTS:
        return VARIANTS[name]
    parts = _NAME.fullmatch(name.replace(" ", ""))
    if not parts or (rule := parts["rule"]) not in RULES:
        return Variant(("image",), method=name)
    tau = int(parts["tau"]) if parts["tau"] else None
    if tau is not None and (rule != "SGGV" or tau < 1):
        raise ValueError(f"{name!r}: only SGGV takes a tau, of 1 or more, as in SGGV-5")
    typed = _usual_views(rule) if parts["views"] is None else parts["views"].split("+")
    named = {shape_view if view == "shape" else view for view in typed}
    for view in sorted(named - set(VIEWS)):
        raise ValueError(f"{name!r} has no view {view!r}; {suggestion(view, [*VIEWS, 'shape'])}")
    views = tuple(view for view in VIEWS if view in named)
    return Variant(views, rule=rule, tau=tau, paired=not parts["unpaired"] or len(views) == 1)


def spelt_out(
    names: list[str], shape_view: str, skip_groups: list[str], methods: Collection[str] = ()
) -> list[str]:
    """Each variant under its one name, simplest first. Jitter goes where its groups are skipped."""
    spelt, known = set[str](), [*VARIANTS, *RIVALS, *methods]
    for name in names:
        if name == ALL or name in known:
            spelt.update(EIGHT if name == ALL else [name])
        elif (own := variant(name, shape_view)).rule:
            spelt.add((own.without_jitter() if JITTER_GROUPS & {*skip_groups} else own).spelling)
        elif (word := re.split(r"[:+]", name)[0]) in (*known, *RULES):
            raise ValueError(f"cannot read {name!r}; write a rule's views as in SGGV:image+edge")
        else:
            raise ValueError(f"{name!r} is unknown; {suggestion(word, [*known, *RULES])}")
    return sorted(spelt, key=simplicity)


def simplicity(name: str) -> tuple:
    if (own := variant(name)).method:
        return len(VIEWS) + 1, RIVALS.index(name) if name in RIVALS else len(RIVALS), name
    if not own.rule:
        return 0, list(VARIANTS).index(name)
    views = list(map(VIEWS.index, own.views))
    return len(views), views, own.paired, RULES.index(own.rule), -(own.tau or 0)


def _usual_views(rule: str | None) -> tuple[str, ...]:
    return ("image", "shape", "jitter") if rule == "SGGV" else ("image",)
