"""The two AlexNets, which timm lacks. Importing this registers them with it."""

from collections import OrderedDict
from typing import Any

import torchvision
from timm.models import build_model_with_cfg, generate_default_cfgs, register_model
from torch import Tensor, nn

# timm looks this name up. Mean and deviation default to ImageNet's.
default_cfgs = generate_default_cfgs(
    {
        "alexnet": {
            "url": torchvision.models.AlexNet_Weights.IMAGENET1K_V1.url,
            "classifier": "classifier.6",
        },
        "caffenet": {"classifier": "classifier.fc8"},
    }
)


def _head(classes: int) -> nn.Module:
    return nn.Linear(4096, classes) if classes else nn.Identity()


class AlexNet(torchvision.models.AlexNet):
    def __init__(self, num_classes: int, **_: Any) -> None:
        super().__init__()
        self.classifier[6] = _head(num_classes)


class CaffeNet(nn.Module):
    """Caffe's reference network, with the layer names of its published PyTorch weights."""

    def __init__(self, num_classes: int, **_: Any) -> None:
        super().__init__()
        pool, norm = nn.MaxPool2d(3, 2, ceil_mode=True), nn.LocalResponseNorm(5, 1e-4, 0.75)
        relu, dropout = nn.ReLU(inplace=True), nn.Dropout()
        self.features = _named(
            conv1=[nn.Conv2d(3, 96, 11, stride=4), relu, pool, norm],
            conv2=[nn.Conv2d(96, 256, 5, padding=2, groups=2), relu, pool, norm],
            conv3=[nn.Conv2d(256, 384, 3, padding=1), relu],
            conv4=[nn.Conv2d(384, 384, 3, padding=1, groups=2), relu],
            # The last step changes nothing at 224 px, and lets other sizes through.
            conv5=[
                nn.Conv2d(384, 256, 3, padding=1, groups=2),
                relu,
                pool,
                nn.AdaptiveAvgPool2d(6),
            ],
        )
        self.classifier = _named(
            fc6=[nn.Linear(256 * 6 * 6, 4096), relu, dropout],
            fc7=[nn.Linear(4096, 4096), relu, dropout],
            fc8=[_head(num_classes)],
        )

    def forward(self, images: Tensor) -> Tensor:
        # Caffe trained on pixels that were centred but not scaled.
        return self.classifier(self.features(57.6 * images).flatten(1))


def _named(**stages: list[nn.Module]) -> nn.Sequential:
    """Each stage's first layer bears the stage's name."""
    layers = [
        (f"{name}_{place}" if place else name, layer)
        for name, stage in stages.items()
        for place, layer in enumerate(stage)
    ]
    return nn.Sequential(OrderedDict(layers))


@register_model
def alexnet(pretrained: bool = False, **options: Any) -> nn.Module:
    return build_model_with_cfg(AlexNet, "alexnet", pretrained, **options)


@register_model
def caffenet(pretrained: bool = False, **options: Any) -> nn.Module:
    return build_model_with_cfg(CaffeNet, "caffenet", pretrained, **options)
