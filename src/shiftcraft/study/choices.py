"""The variants, shift groups and backbones that a study can name."""

from typing import NamedTuple


class Variant(NamedTuple):
    views: tuple[str, ...]
    trains_with_shifts: bool


# Simplest first: this order breaks ties for the delivered model.
VARIANTS = {
    "I": Variant(("image",), trains_with_shifts=False),
    "IS": Variant(("image", "shape"), trains_with_shifts=False),
    "Ihat": Variant(("image",), trains_with_shifts=True),
    "IhatS": Variant(("image", "shape"), trains_with_shifts=True),
}

# Cut in half, these are the paper's two folds.
GROUPS = (
    *("arithmetic", "artistic", "blur", "color", "contrast"),
    *("convolutional", "edges", "geometric", "segmentation", "weather"),
)


class Backbone(NamedTuple):
    """The costs serve only to schedule and estimate. The first two are per image at 224 px."""

    timm_name: str | None
    training_gflop: float
    training_mb: float
    weights_mb: float


BACKBONES = {
    "resnet18": Backbone("resnet18.tv_in1k", 10.9, 32, 45),
    "vit_s": Backbone("vit_small_patch16_224.augreg_in21k_ft_in1k", 27.6, 70, 87),
    "lenet": Backbone(None, 7.8, 40, 18),
}


def backbone(name: str) -> Backbone:
    """Any other name is timm's, and is assumed to cost what a ResNet-50 does."""
    return BACKBONES.get(name, Backbone(name, 24.6, 110, 100))


def folds(groups: tuple[str, ...], count: int) -> list[tuple[str, ...]]:
    """Cut the groups, in order, into folds whose sizes differ by at most one."""
    cuts = [len(groups) * fold // count for fold in range(count + 1)]
    return [groups[cuts[fold] : cuts[fold + 1]] for fold in range(count)]
