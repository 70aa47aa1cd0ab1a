"""A set of labelled images as one file of encoded bytes with an index, read one at a time."""

import os
from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import cv2
import numpy as np

from shiftcraft.parallel import prefetched

# JPEG's blocks would be a shift of their own on images this small.
LOSSLESS_UP_TO = 64


class Pack:
    """Random access from any thread. Memory holds only the index."""

    def __init__(self, folder: Path) -> None:
        self.labels: np.ndarray = np.load(folder / "labels.npy")
        self._offsets: np.ndarray = np.load(folder / "offsets.npy")
        self._descriptor = os.open(folder / "images.bin", os.O_RDONLY)

    def __del__(self) -> None:
        if hasattr(self, "_descriptor"):
            os.close(self._descriptor)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> np.ndarray:
        return decode(self.encoded(index))

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))

    def encoded(self, index: int) -> bytes:
        start, end = self._offsets[index : index + 2]
        return os.pread(self._descriptor, end - start, start)


class Decoded:
    """The packs' first images, up to a limit. Decoded up front, they are shared by later forks."""

    def __init__(self, packs: Iterable[Pack], most_mb: int, threads: int) -> None:
        self._images: dict[tuple[Pack, int], np.ndarray] = {}
        places, room = ((pack, row) for pack in packs for row in range(len(pack))), most_mb * 2**20
        for images in prefetched(self._decode, batched(places, 16), threads):
            if (room := room - sum(image.nbytes for image in images.values())) < 0:
                break
            self._images |= images

    def image(self, pack: Pack, row: int) -> np.ndarray:
        """It is shared, and must not be changed."""
        return self._images[pack, row] if (pack, row) in self._images else pack[row]

    @staticmethod
    def _decode(places: Iterable[tuple[Pack, int]]) -> dict[tuple[Pack, int], np.ndarray]:
        return {(pack, row): pack[row] for pack, row in places}


def write_pack(folder: Path, images: Iterable[bytes], labels: Iterable[int]) -> None:
    with (folder / "images.bin").open("wb") as file:
        lengths = [file.write(image) for image in images]
    np.save(folder / "offsets.npy", np.cumsum([0, *lengths], dtype=np.int64))
    np.save(folder / "labels.npy", np.fromiter(labels, np.int64))


def decode(encoded: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR_RGB))


def encode_exactly(image: np.ndarray, original: Path | None = None) -> bytes:
    """Lossless. A JPEG file that decodes to these very pixels is kept: it is far smaller."""
    if original and original.stat().st_size < image.nbytes:
        content = original.read_bytes()
        if content.startswith(b"\xff\xd8") and np.array_equal(decode(content), image):
            return content
    return _encode(".png", image, ())


def encode_compactly(image: np.ndarray) -> bytes:
    """For shifted copies, which outnumber the originals ten to one."""
    if min(image.shape[:2]) <= LOSSLESS_UP_TO:
        return encode_exactly(image)
    full_colour = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
    return _encode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 95, *full_colour))


def encode_edges(edges: np.ndarray) -> bytes:
    """One bit a pixel. It decodes to what a network sees: black edges on white."""
    white = np.where(edges, np.uint8(0), np.uint8(255))
    return cv2.imencode(".png", white, (cv2.IMWRITE_PNG_BILEVEL, 1))[1].tobytes()


def _encode(extension: str, image: np.ndarray, options: tuple[int, ...]) -> bytes:
    return cv2.imencode(extension, cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)[1].tobytes()
