"""The error that users are meant to read."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class ShiftcraftError(Exception):
    """Names a cause and its fix, and is shown without a traceback."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with a message, and no traceback, for what the user can mend."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if not (message := _explained(error)):
            raise
        # Not sys.exit(message): Snakemake's scheduler would swallow the text.
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(1)


def _explained(error: Exception) -> str | None:
    if isinstance(error, ShiftcraftError):
        return str(error)
    if isinstance(error, PermissionError):
        return f"no permission for {error.filename}; grant it, or choose another place"
    if isinstance(error, ImportError) and "libGL" in str(error):
        return (
            "imaug installed the desktop build of OpenCV, which needs libGL. Run: pip uninstall -y "
            "opencv-python opencv-python-headless && pip install 'opencv-python-headless<4.13'"
        )
    # By its text, because safetensors passes on nothing else of the system's error.
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
        return (
            "the disk is full. Finished work is kept: make room (`shiftcraft clean` lists what "
            "can go) and run the same command again."
        )
    return None


def brief(error: Exception) -> str:
    """A library's message on one line, to quote in ours."""
    return " ".join(str(error).split())[:300]


def suggestion(word: object, known: Iterable[str], otherwise: str = "") -> str:
    """How to mend a word that is not among the known ones."""
    by_lower_case = {name.lower(): name for name in known}
    if close := get_close_matches(str(word).lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[close[0]]!r}?"
    return otherwise or f"choose from {', '.join(by_lower_case.values())}"


def listing(heading: str, items: list[str], most: int = 100) -> str:
    """A heading over one item a line."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "\n  ".join([heading, *items[:most], *rest])
