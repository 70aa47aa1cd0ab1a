"""What an audit's worker processes run. Apart from the audit, so that they import no torch."""

from pathlib import Path

import numpy as np

from shiftcraft.data.images import read_image
from shiftcraft.data.pack import decode, encode_compactly
from shiftcraft.shifts.catalogue import shifted
from shiftcraft.study.inputs import STORED_SIDE


def with_shifted_copies(path: Path, groups: list[str], seed: int, size: int) -> list[np.ndarray]:
    """The image and its copies, with the very pixels that the workflow would store."""
    image = read_image(path, max(STORED_SIDE, size))
    return [image, *(decode(encode_compactly(shifted(image, group, seed))) for group in groups)]
