"""The shift groups and backbones that a study can name."""

from typing import NamedTuple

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
    pretrained: bool = True
    sizes: range = range(16, 1025)


class ByHand(NamedTuple):
    file: str
    page: str
    otherwise: str


BACKBONES = {
    "resnet18": Backbone("resnet18.tv_in1k", 10.9, 48, 45),
    "resnet18_scratch": Backbone("resnet18", 10.9, 48, 45, pretrained=False),
    "resnet50": Backbone("resnet50.tv_in1k", 24.6, 130, 95),
    "vit_s": Backbone(
        "vit_small_patch16_224.augreg_in21k_ft_in1k", 27.6, 70, 87, sizes=range(16, 1025, 16)
    ),
    "dinov2_s": Backbone(
        "vit_small_patch14_dinov2.lvd142m", 36.7, 100, 87, sizes=range(28, 1025, 14)
    ),
    "alexnet": Backbone("alexnet", 4.3, 12, 228, sizes=range(64, 1025)),
    "caffenet": Backbone("caffenet", 4.3, 20, 228, sizes=range(64, 1025)),
    "lenet": Backbone(None, 7.8, 40, 18, pretrained=False, sizes=range(16, 129)),
}
# No host serves these weights to a program, so they are looked for in data_dir.
FETCHED_BY_HAND = {
    "caffenet": ByHand(
        "alexnet_caffe.pth.tar",
        "https://drive.google.com/uc?id=1wUJTH1Joq2KAgrUDeKJghP1Wf7Q9w4z-",
        "choose another backbone",
    ),
    "sketch": ByHand(
        "latest_net_G.pth",
        "https://drive.google.com/uc?id=1TQf-LyS8rRDDapdcTnEgWzYJllPgiXdj",
        "use the view edge instead (shape_view=edge)",
    ),
}


def backbone(name: str) -> Backbone:
    """Any other name is timm's, and is assumed to cost what a ResNet-50 does."""
    return BACKBONES.get(name, Backbone(name, 24.6, 110, 100))


def folds(groups: tuple[str, ...], count: int) -> list[tuple[str, ...]]:
    """Cut the groups, in order, into nearly equal folds.

    Colour jitter resembles both color and contrast. Apart, they would leave it no unseen fold.
    """
    cuts = [len(groups) * fold // count for fold in range(count + 1)]
    for fold in range(1, count):
        if groups[cuts[fold] - 1 : cuts[fold] + 1] == ("color", "contrast"):
            free = [cut for cut in (cuts[fold] + 1, cuts[fold] - 1) if cut not in cuts]
            cuts[fold] = free[0] if free else cuts[fold]
    return [groups[cuts[fold] : cuts[fold + 1]] for fold in range(count)]
