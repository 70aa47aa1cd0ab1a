"""Where a domain's raw images are, or the artifact that will unpack, fetch or draw them."""

from pathlib import Path

from shiftcraft.data.fingerprints import fingerprint_file
from shiftcraft.data.layouts import children
from shiftcraft.errors import ShiftcraftError
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.configuration import Study

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
SEARCH_DEPTH = 3


class NoRawData(ShiftcraftError):
    pass


def origin(study: Study, domain: str, cache: Path) -> Path | Artifact:
    """The domain's folder or list, if it lies open on the disk."""
    dataset = study.dataset
    if path := dataset.paths.get(domain):
        if not path.exists():
            raise NoRawData(f"{path} does not exist; correct the path of {domain}")
        return unpacked(path, cache) if is_archive(path) else path
    if dataset.generator:
        return Artifact("dataset", study.name, {"generator": dataset.generator})
    folder = home(study)
    if folder.is_dir() and domain_folders(folder, dataset.sources[0]):
        return only_domain_folder(folder, domain)
    archives = named_archives(study) + [folder / name for name in _files(folder) if _stem(name)]
    if len(archives) > 1:
        raise ShiftcraftError(f"keep one archive of {study.name}: {', '.join(map(str, archives))}")
    if archives:
        return unpacked(archives[0], cache)
    if dataset.downloads:
        checksums = {name: file.checksum for name, file in dataset.downloads.items()}
        urls = {name: file.url for name, file in dataset.downloads.items()}
        params = {"downloads": checksums, "classes": dataset.classes}
        return Artifact("dataset", study.name, params, context={"urls": urls, "home": str(folder)})
    raise NoRawData(
        f"no folder or archive of {study.name} at {folder}; put it there or set data_dir"
    )


def home(study: Study) -> Path:
    """The dataset's folder in data_dir, which archives often spell in capitals."""
    data_dir = study.settings.data_dir
    folders = children(data_dir)[0] if data_dir.is_dir() else []
    alike = [name for name in folders if name.lower() == study.name.lower()]
    return data_dir / (alike[0] if alike and study.name not in alike else study.name)


def named_archives(study: Study) -> list[Path]:
    """Those in data_dir that bear the dataset's name."""
    data_dir = study.settings.data_dir
    return [data_dir / name for name in _files(data_dir) if _stem(name) == study.name.lower()]


def domain_folders(root: Path, domain: str) -> list[Path]:
    """The shallowest folders named after the domain."""
    level = [root]
    for _ in range(SEARCH_DEPTH):
        level = [folder / name for folder in level for name in children(folder)[0]]
        if found := [folder for folder in level if folder.name == domain]:
            return found
    return []


def only_domain_folder(root: Path, domain: str) -> Path:
    found = domain_folders(root, domain)
    if not found:
        raise NoRawData(f"{root} has no folder {domain!r}; add it, or take it out of the dataset")
    if len(found) > 1:
        raise ShiftcraftError(
            f"{domain!r} could be {' or '.join(map(str, found))}; choose one in the dataset's paths"
        )
    return found[0]


def is_archive(path: Path) -> bool:
    return path.is_file() and _stem(path.name) is not None


def unpacked(archive: Path, cache: Path) -> Artifact:
    content = fingerprint_file(archive, cache)
    return Artifact(
        "dataset", archive.name, {"archive": content}, context={"archive": str(archive)}
    )


def _stem(name: str) -> str | None:
    """An archive's name without its suffix, in lower case."""
    name = name.lower()
    return next((name.removesuffix(end) for end in ARCHIVE_SUFFIXES if name.endswith(end)), None)


def _files(folder: Path) -> list[str]:
    return children(folder)[1] if folder.is_dir() else []
