"""Refusing a grid that is too large, or holds a variant that its study cannot train."""

import math

from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.dataset import Dataset
from shiftcraft.study.settings import Settings
from shiftcraft.study.variants import variant

MAX_POINTS = 50_000


def check_grid(settings: Settings, studies: list[Dataset], result: str, is_own_list: bool) -> None:
    """A rival that does not suit is passed over, unless the variants are the user's own list."""
    for name in settings.variants:
        is_chosen = is_own_list or name in settings.methods
        if is_chosen and not any(settings.suits(name, each) for each in settings.backbones):
            raise ShiftcraftError(f"{name} needs a ResNet; add one to backbones, or leave it out")
    if "ISl2d" in settings.variants and result != "figure8":
        raise ShiftcraftError("variants: V_A would overrate ISl2d, so it is for figure8 only")
    _check_rules(settings, len(studies[0].sources))
    grids: list[list] = [settings.backbones, settings.variants, settings.lrs, settings.seeds]
    if (size := math.prod(map(len, [studies, *grids, settings.lambdas]))) > MAX_POINTS:
        raise ShiftcraftError(
            f"the grid has {size:,} points, and the limit is {MAX_POINTS:,}; "
            "shorten lrs, lambdas or seeds"
        )


def _check_rules(settings: Settings, sources: int) -> None:
    for name in settings.variants:
        own = variant(name)
        if own.threshold(sources) > (gradients := sources * len(own.views)):
            raise ShiftcraftError(
                f"variants: {name} can never win a vote, since {sources} source(s) give it "
                f"{gradients} gradients; lower its tau"
            )
        if gradients == 1 and own.rule not in (None, "Deep-All"):
            raise ShiftcraftError(
                f"variants: {name} has one source and one view, and so nothing to combine; "
                f"add a view, as in {own.rule}:image+edge"
            )
