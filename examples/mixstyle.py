"""MixStyle (Zhou, Yang, Qiao and Xiang, 2021), as a method of one's own.

snakemake --cores 8 results/pacs/table4.csv --config "methods={MixStyle: examples/mixstyle.py}"
"""

import torch

from shiftcraft import Method


class MixStyle(Method):
    # The statistics of early layers are mostly colour and contrast.
    overlaps = ("color", "contrast")
    needs_resnet = True

    def setup(self):
        if self.allows("color") and self.allows("contrast"):
            for layer in (self.network.backbone.layer1, self.network.backbone.layer2):
                layer.register_forward_hook(mix)


def mix(layer, inputs, maps):
    """Half of the time, blend each image's mean and deviation with another image's."""
    if not layer.training or torch.rand(()) < 0.5:
        return maps
    variance, mean = torch.var_mean(maps.detach().float(), (2, 3), keepdim=True)
    deviation = (variance + 1e-6).sqrt()
    others = torch.randperm(len(maps), device=maps.device)
    shares = torch.distributions.Beta(0.1, 0.1).sample([len(maps), 1, 1, 1]).to(maps.device)
    new_mean, new_deviation = (torch.lerp(own[others], own, shares) for own in (mean, deviation))
    return ((maps - mean) / deviation * new_deviation + new_mean).to(maps.dtype)
