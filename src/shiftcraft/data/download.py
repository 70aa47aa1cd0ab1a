"""Fetching pinned files, without ever replacing one that is there."""

from pathlib import Path

import pooch

from shiftcraft.errors import ShiftcraftError, listing
from shiftcraft.files import sha256
from shiftcraft.progress import say


def fetch(home: Path, urls: dict[str, str], hashes: dict[str, str]) -> list[Path]:
    pooch.get_logger().setLevel("WARNING")
    failures = []
    for name, url in urls.items():
        path = home / name
        if not path.exists():
            say(f"Downloading {url}")
            try:
                pooch.retrieve(
                    url, f"sha256:{hashes[name]}", path.name, path.parent, progressbar=True
                )
            except (OSError, ValueError) as error:
                failures.append(f"{url}\n    failed: {error}\n    save it as {path}")
        elif sha256(path) != hashes[name]:
            failures.append(f"{url}\n    differs from {path}\n    replace or delete that file")
    if failures:
        heading = f"fetch these by hand and run again, or put your own copy of the data in {home}:"
        raise ShiftcraftError(listing(heading, failures))
    return [home / name for name in urls]
