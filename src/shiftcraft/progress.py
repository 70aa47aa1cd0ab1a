"""Progress as plain lines, since several jobs share one terminal and each has a log."""

import sys
import time
from collections.abc import Iterable, Iterator

SECONDS_BETWEEN_LINES = 15


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


def size(count: float) -> str:
    """Of bytes."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def tracked[Item](items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Yield the items; work that lasts says how far it is."""
    start = last_line = 0.0
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        if done == 1:
            start = last_line = now  # The first item pays for imports and compilation.
        elif now - last_line >= SECONDS_BETWEEN_LINES and done < total:
            left = (now - start) * (total - done) / (done - 1)
            say(f"{label}: {done} of {total}, {duration(left)} left")
            last_line = now
