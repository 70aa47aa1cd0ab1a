"""Weighing an image's prediction against its BTE's."""

import numpy as np


def combine(image: np.ndarray | None, shape: np.ndarray | None, w: float) -> np.ndarray:
    """Logits whose softmax is p_image^w * p_shape^(1 - w), normalised.

    A view without weight may be None.
    """
    terms = [weight * view for view, weight in ((image, w), (shape, 1 - w)) if weight]  # type: ignore[operator]
    return np.sum(terms, axis=0)
