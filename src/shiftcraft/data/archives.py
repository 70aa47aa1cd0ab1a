"""Unpacking zip, tar and Parquet files into folders of images."""

import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pyarrow.parquet

from shiftcraft.errors import ShiftcraftError, listing


def unpack(archive: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        (_unzip if archive.suffix.lower() == ".zip" else _untar)(archive, folder)
    except UnicodeDecodeError:
        raise ShiftcraftError(
            f"{archive} has names that are not UTF-8; unpack it yourself"
        ) from None
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, RuntimeError) as error:
        raise ShiftcraftError(f"{archive} cannot be unpacked ({error}); get a whole copy") from None


def unpack_parquet(table: Path, folder: Path, classes: list[str]) -> None:
    """Write a Hugging Face table of image, domain and label as domain/class/name."""
    for batch in pyarrow.parquet.ParquetFile(table).iter_batches(256):
        for row in batch.to_pylist():
            parent = folder / Path(row["domain"]).name / classes[row["label"]]
            parent.mkdir(parents=True, exist_ok=True)
            (parent / Path(row["image"]["path"]).name).write_bytes(row["image"]["bytes"])


def _unzip(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive, metadata_encoding="utf-8") as opened:
        members = opened.infolist()
        for member in members:
            member.filename = member.filename.replace("\\", "/")
        paths = [PurePosixPath(member.filename) for member in members]
        outside = [str(path) for path in paths if path.is_absolute() or ".." in path.parts]
        _refuse(archive, folder, outside, sum(member.file_size for member in members))
        opened.extractall(folder, members)


def _untar(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as opened:
        members, outside = opened.getmembers(), []
        for member in members:
            try:
                tarfile.data_filter(member, str(folder))
            except tarfile.FilterError:
                outside.append(member.name)
        _refuse(archive, folder, outside, sum(member.size for member in members))
        opened.extractall(folder, members, filter="data")


def _refuse(archive: Path, folder: Path, outside: list[str], size: int) -> None:
    if outside:
        raise ShiftcraftError(
            listing(f"{archive} has entries that point outside it; repack it without:", outside)
        )
    if size > shutil.disk_usage(folder).free:
        raise ShiftcraftError(f"{archive} unpacks to {size / 1e9:.1f} GB; make room for the store")
