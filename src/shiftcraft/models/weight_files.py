"""Weights that were saved elsewhere."""

import shlex
from pathlib import Path

from shiftcraft.errors import ShiftcraftError

# How torch.save began its files before PyTorch 1.6.
OLD_FORMAT = b"\x80\x02\x8a\x0a"
RESAVE = (
    "import sys, torch; torch.save(torch.load(sys.argv[1], 'cpu', weights_only=False), sys.argv[2])"
)


def check_format(file: Path) -> None:
    """PyTorch reads its old format only by running code from the file, which we never allow."""
    with file.open("rb") as opened:
        if opened.read(len(OLD_FORMAT)) == OLD_FORMAT:
            paths = shlex.join([str(file), str(file.with_name(f"new-{file.name}"))])
            raise ShiftcraftError(
                f"{file} has the format from before PyTorch 1.6, which cannot be read safely. If "
                f'you trust it, put in its place the copy made by: python -c "{RESAVE}" {paths}'
            )
