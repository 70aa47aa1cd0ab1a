"""What a network is shown of an image."""

import numpy as np

from shiftcraft.shapes.jitter import jitter


def picture(
    view: str, image: np.ndarray, rng: np.random.Generator | None = None, min_component: int = 0
) -> np.ndarray:
    """With `rng`, a view takes its random form.

    `shape` and `bte` are the BTE. `sobel` is the Sobel map, and `edge` is that with a fixed blur.
    """
    if view == "image":
        return image
    if view == "jitter":
        return jitter(image, rng) if rng else image
    if view == "styled":
        from shiftcraft.shapes.styles import styled  # Few callers need torch.

        return styled(image, rng)
    # Imported here, since Numba adds a second to the start of runs that draw no edges.
    from shiftcraft.shapes import edges

    if view in ("sobel", "edge"):
        return edges.sobel(image, rng if view == "sobel" else None)
    return edges.as_picture(edges.bte(image, rng, min_component=min_component))
