"""What a network is shown of an image."""

import numpy as np


def picture(
    view: str, image: np.ndarray, rng: np.random.Generator | None = None, min_component: int = 0
) -> np.ndarray:
    """`view` is image, shape or sobel. With `rng`, an edge map takes its random form."""
    if view == "image":
        return image
    # Imported here, since Numba adds a second to the start of runs that draw no edges.
    from shiftcraft.shapes import edges

    if view == "sobel":
        return edges.sobel(image, rng)
    return edges.as_picture(edges.bte(image, rng, min_component=min_component))
