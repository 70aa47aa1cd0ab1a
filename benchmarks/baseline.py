"""The plain way, as the authors' code does it: scikit-image Canny, Pillow per sample, float32.

The tests use `edges` as their oracle.
"""

import random

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from skimage import feature, filters
from torch.nn.functional import cross_entropy
from torchvision import transforms

THRESHOLDS = ("otsu", "yen", "isodata", "li", "mean")


def edges(image, sigma=1, threshold="otsu", noise=0.0, low=0.5, high=1.5):
    grey = image @ np.array([0.2989, 0.5870, 0.1140]) / 255
    blurred = filters.gaussian(grey, sigma, mode="constant")
    magnitude = np.hypot(ndimage.sobel(blurred, 0), ndimage.sobel(blurred, 1))
    level = getattr(filters, f"threshold_{threshold}")(magnitude)
    if magnitude.min() < level + noise < magnitude.max():
        level += noise
    found = feature.canny(grey, sigma, low * level, high * level)
    return found if found.any() else feature.canny(grey, sigma, 0.1, 0.2)


def random_edges(image):
    spread = random.gauss(0, 0.2)
    low, high = sorted((max(0.1, 0.5 - spread), min(2, 1.5 + spread)))
    return edges(
        image, random.randrange(3), random.choice(THRESHOLDS), random.gauss(0, 10), low, high
    )


class Pairs(torch.utils.data.Dataset):
    """An image file and its edge map, both made anew for each sample."""

    def __init__(self, paths, labels, size, training, shapes=True):
        self.paths, self.labels, self.shapes = paths, labels, shapes
        self.trace = random_edges if training else edges
        crop = [transforms.RandomResizedCrop(size, (0.8, 1)), transforms.RandomHorizontalFlip()]
        centre = [transforms.Resize(size), transforms.CenterCrop(size)]
        self.geometry = transforms.Compose(crop if training else centre)
        self.normalise = transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        image = np.array(self.geometry(Image.open(self.paths[index]).convert("RGB")))
        views = [image / 255, *([np.dstack([1.0 - self.trace(image)] * 3)] if self.shapes else [])]
        views = [torch.from_numpy(view).float().permute(2, 0, 1) for view in views]
        return *map(self.normalise, views), self.labels[index]


def train(network, pairs, epochs, device, workers):
    optimiser = torch.optim.SGD(network.to(device).train().parameters(), 0.001, momentum=0.9)
    loader = torch.utils.data.DataLoader(pairs, 64, shuffle=True, num_workers=workers)
    for _ in range(epochs):
        for *views, labels in loader:
            optimiser.zero_grad()
            logits = network(torch.cat([view.to(device) for view in views]))
            cross_entropy(logits, labels.to(device).repeat(len(views))).backward()
            if any(weight.grad.isnan().any() for weight in network.parameters()):
                return
            optimiser.step()


@torch.no_grad()
def predict(network, pairs, device, workers):
    network.to(device).eval()
    loader = torch.utils.data.DataLoader(pairs, 64, num_workers=workers)
    return [network(torch.cat([images, shapes]).to(device)).cpu() for images, shapes, _ in loader]
