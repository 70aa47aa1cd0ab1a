"""Fetching files, without ever replacing one that is there."""

from pathlib import Path

import pooch

from shiftcraft.errors import ShiftcraftError, listing
from shiftcraft.progress import say


def fetch(home: Path, files: dict[str, tuple[str, str | None]]) -> list[Path]:
    """`files` has each name's address, and its checksum where one is published."""
    pooch.get_logger().setLevel("WARNING")
    failures = []
    for name, (url, checksum) in files.items():
        path = home / name
        if not path.exists():
            say(f"Downloading {url}")
            try:
                pooch.retrieve(url, checksum, path.name, path.parent, progressbar=True)
            except (OSError, ValueError) as error:
                failures.append(f"{url}\n    failed: {error}\n    save it as {path}")
        elif not pooch.hashes.hash_matches(path, checksum):
            failures.append(f"{url}\n    differs from {path}\n    replace or delete that file")
    if failures:
        heading = f"fetch these by hand and run again, or put your own copy of the data in {home}:"
        raise ShiftcraftError(listing(heading, failures))
    return [home / name for name in files]
