"""What each file holds, remembered so that only new or changed files are read."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from shiftcraft.files import read_json, sha256, signature, write_json
from shiftcraft.parallel import prefetched
from shiftcraft.progress import say, tracked
from shiftcraft.study.artifacts import digest
from shiftcraft.study.inputs import STORED_SIDE


class Fingerprint(NamedTuple):
    """`pixels` is the same for the same picture, whatever its name and lossless format."""

    signature: str
    sha256: str
    pixels: str = ""
    problem: str = ""


def fingerprint_images(root: Path, names: list[str], cache: Path | None) -> dict[str, Fingerprint]:
    """A missing file gets no entry."""
    known = {name: Fingerprint(*row) for name, row in (_recall(cache) if cache else {}).items()}
    signatures = {name: sign for name in names if (sign := signature(os.path.join(root, name)))}  # noqa: PTH118
    changed = [n for n, sign in signatures.items() if n not in known or known[n].signature != sign]
    if changed:
        say(f"Checking {len(changed):,} images in {root}")
        by_content = {each.sha256: each for each in known.values()}

        def examine(name: str) -> Fingerprint:
            try:
                content = sha256(root / name)
            except OSError as error:
                return Fingerprint(
                    signatures[name], "", problem=f"cannot be read ({error.strerror})"
                )
            found = by_content.get(content) or _decoded(root / name, content)
            return found._replace(signature=signatures[name])

        examined = prefetched(examine, changed, min(8, os.cpu_count() or 1))
        known |= zip(changed, tracked(examined, len(changed), "Checking images"), strict=True)
    if changed and cache:
        write_json(cache, {name: known[name] for name in signatures})
    return {name: known[name] for name in signatures}


def fingerprint_file(path: Path, cache_folder: Path) -> str:
    sign, cache = signature(path), cache_folder / f"file-{digest(path.name)}.json"
    known = _recall(cache)
    if sign not in known:
        known = {sign: sha256(path)}
        write_json(cache, known)
    return known[sign]


def _decoded(path: Path, content: str) -> Fingerprint:
    # Imported here: a study with nothing to do should not wait for OpenCV.
    from shiftcraft.data.images import UnreadableImage, read_image

    try:
        image = read_image(path, STORED_SIDE)
    except UnreadableImage as error:
        return Fingerprint("", content, problem=error.reason)
    pixels = hashlib.sha256(str(image.shape).encode() + image.tobytes()).hexdigest()[:20]
    return Fingerprint("", content, pixels)


def _recall(cache: Path) -> dict:
    try:
        return read_json(cache)
    except (FileNotFoundError, ValueError):
        return {}
