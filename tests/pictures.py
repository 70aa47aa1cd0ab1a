"""Generated images and datasets."""

import cv2
import numpy as np
from PIL import Image


def scene(seed, height, width):
    """Shapes over a noisy background. The noise keeps gradients from tying exactly."""
    rng = np.random.default_rng(seed)
    image = cv2.resize(rng.integers(60, 200, (3, 3, 3), np.uint8), (width, height))
    for _ in range(5):
        centre = int(rng.integers(width)), int(rng.integers(height))
        radius = int(rng.integers(1, 2 + min(height, width) // 3))
        cv2.circle(image, centre, radius, rng.integers(256, size=3).tolist(), -1)
    return (image + rng.normal(0, 6, image.shape)).clip(0, 255).astype(np.uint8)


def figure(label, seed, side=20):
    """An image whose class shows in its shape."""
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 40, (side, side, 3), np.uint8)
    ink, near, far = rng.integers(160, 256, 3).tolist(), side // 5, side - side // 5
    if label == "bar":
        cv2.line(image, (side // 2, near), (side // 2, far), ink, 2)
    elif label == "box":
        cv2.rectangle(image, (near, near), (far, far), ink, 2)
    else:
        cv2.line(image, (near, near), (far, far), ink, 2)
    return image


def write_domain(folder, seed=0, count=6, labels=("bar", "box")):
    for index, label in enumerate(labels):
        (folder / label).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            image = figure(label, [seed, index, number])
            Image.fromarray(image).save(folder / label / f"{number}.png")
    return folder
