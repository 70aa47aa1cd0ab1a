"""Writing out, as class folders, the datasets that are published as arrays or tables."""

import bz2
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow.parquet
from PIL import Image
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from shiftcraft.errors import ShiftcraftError

# The part's folder, if the layout has parts; the class's number; the image's file.
Row = tuple[str, int, bytes]


def write_classes(
    layout: str,
    files: list[Path],
    folder: Path,
    classes: list[str],
    first: int | None,
    centers: list[int] | None,
) -> None:
    rows = _checked(layout, files, centers, len(classes))
    for number, (part, label, image) in enumerate(islice(rows, first)):
        (parent := folder / part / classes[label]).mkdir(parents=True, exist_ok=True)
        (parent / f"{number}.png").write_bytes(image)


def _checked(
    layout: str, files: list[Path], centers: list[int] | None, classes: int
) -> Iterator[Row]:
    readers = {"idx": _idx, "mat": _mat, "libsvm": _libsvm}
    try:
        for row in readers[layout](files) if layout in readers else _parquet(files, centers):
            if row[1] not in range(classes):
                raise ValueError(f"it has the label {row[1]}")
            yield row
    except (OSError, EOFError, LookupError, ValueError, zlib.error, MatReadError) as error:
        raise ShiftcraftError(
            f"{' and '.join(map(str, files))} cannot be read as {layout} ({error!r}); "
            "replace with a whole copy as it is published"
        ) from None


def _idx(files: list[Path]) -> Iterator[Row]:
    """MNIST. torchvision keeps each file both packed and unpacked."""
    images, labels = _content(files[0]), _content(files[-1])
    _, *shape = np.frombuffer(images, ">u4", 4).tolist()
    pixels: np.ndarray = np.frombuffer(images, np.uint8, offset=16).reshape(shape)
    for image, label in zip(pixels, labels[8:], strict=True):
        yield "", label, _png(image)


def _mat(files: list[Path]) -> Iterator[Row]:
    """SVHN and SYN. SVHN writes the digit 0 as 10."""
    arrays = loadmat(files[0])
    for image, label in zip(np.moveaxis(arrays["X"], 3, 0), arrays["y"].ravel(), strict=True):
        yield "", int(label) % 10, _png(image)


def _libsvm(files: list[Path]) -> Iterator[Row]:
    """USPS. Labels are the digit plus one, pixels lie in [-1, 1], and zeros may be left out."""
    for line in filter(bytes.strip, _content(files[0]).splitlines()):
        label, *pairs = line.split()
        pixels = np.zeros(256)
        for index, value in (pair.split(b":") for pair in pairs):
            pixels[int(index) - 1] = float(value)
        image = np.rint((pixels + 1) * 127.5).astype(np.uint8).reshape(16, 16)
        yield "", int(label) - 1, _png(image)


def _parquet(files: list[Path], centers: list[int] | None) -> Iterator[Row]:
    """Hugging Face's tables. Camelyon17's `validation` mixes the source with a target."""
    for file in files:
        for batch in pyarrow.parquet.ParquetFile(file).iter_batches(256):
            for row in batch.to_pylist():
                if centers is None or row["center"] in centers:
                    yield file.name.partition("-")[0], row["label"], row["image"]["bytes"]


def _content(file: Path) -> bytes:
    unpack = {".gz": gzip.decompress, ".bz2": bz2.decompress}.get(file.suffix, bytes)
    return unpack(file.read_bytes())


def _png(image: np.ndarray) -> bytes:
    Image.fromarray(image).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()
