"""Finding a published domain's files: open in data_dir, inside an archive, or to download."""

from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from shiftcraft.data import benchmarks
from shiftcraft.data.fingerprints import fingerprint_file
from shiftcraft.data.layouts import Listing, list_domain
from shiftcraft.data.locate import (
    SEARCH_DEPTH,
    NoRawData,
    home,
    is_archive,
    named_archives,
    unpacked,
)
from shiftcraft.errors import ShiftcraftError, listing
from shiftcraft.study.artifacts import Artifact
from shiftcraft.study.configuration import Study
from shiftcraft.study.dataset import Published


class PublishedDomain:
    """`opened` gives the folder of a `dataset` artifact, or raises NotYetMade."""

    def __init__(
        self, study: Study, domain: str, cache: Path, opened: Callable[[Artifact], Path]
    ) -> None:
        self._study, self._domain, self._cache, self._opened = study, domain, cache, opened
        self._described: Published = study.dataset.domains[domain]
        self._layouts = {
            layout: [pattern.replace("{domain}", domain) for pattern in patterns]
            for layout, patterns in self._described.layouts.items()
        }
        self._roots = [home(study)]
        self._bundles = named_archives(study)

    def listing(self) -> Listing:
        for layout, patterns in self._layouts.items():
            if all(found := [self._find(pattern) for pattern in patterns]):
                return self._read(layout, [file for files in found for file in files])
        if self._bundles:
            self._roots.append(self._opened(unpacked(self._bundles.pop(), self._cache)))
        else:
            self._opened(self._download())
        return self.listing()

    def _find(self, pattern: str) -> list[Path]:
        """Unpack an archive only if it holds what is not lying open."""
        if found := self._lying_open(pattern):
            return found
        for name, download in self._study.dataset.downloads.items():
            for archive in self._find(name) if download.contains(pattern) else ():
                if is_archive(archive):
                    self._roots.append(self._opened(unpacked(archive, self._cache)))
        return self._lying_open(pattern)

    def _lying_open(self, pattern: str) -> list[Path]:
        """The shallowest matches."""
        for root in dict.fromkeys(self._roots):
            for depth in range(SEARCH_DEPTH + 1):
                found = [
                    path
                    for path in sorted(root.glob("[!._]*/" * depth + pattern))
                    if path.is_dir() == pattern.endswith("/")
                ]
                if len({path.parent for path in found}) > 1:
                    heading = f"{self._domain} could come from several places; keep one of"
                    raise ShiftcraftError(listing(heading, list(map(str, found))))
                if found:
                    return found
        return []

    def _read(self, layout: str, files: list[Path]) -> Listing:
        if layout in benchmarks.READERS:
            return benchmarks.READERS[layout](
                files, self._described, self._study.settings.data_seed
            )
        params = {
            "layout": layout,
            "files": [fingerprint_file(file, self._cache) for file in files],
            "classes": self._study.dataset.classes,
            **self._described.model_dump(include={"first", "centers"}),
        }
        context = {"files": list(map(str, files))}
        return list_domain(self._opened(Artifact("dataset", self._domain, params, context=context)))

    def _download(self) -> Artifact:
        """All that one layout lacks, or nothing: half a dataset is of no use."""
        offered = {
            name: download
            for name, download in self._study.dataset.downloads.items()
            if download.url and not self._lying_open(name)
        }
        lacking = [
            [pattern for pattern in patterns if not self._lying_open(pattern)]
            for patterns in self._layouts.values()
        ]
        for patterns in lacking:
            names = [
                next((n for n, d in offered.items() if d.contains(p) or fnmatch(n, p)), None)
                for p in patterns
            ]
            if all(names):
                files = {
                    name: [offered[name].url, offered[name].checksum] for name in names if name
                }
                context = {"home": str(self._roots[0])}
                return Artifact("dataset", self._domain, {"fetch": files}, context=context)
        advice = [self._described.by_hand or "Add it."]
        if self._domain in (targets := self._study.dataset.targets):
            others = ",".join(name for name in targets if name != self._domain)
            advice.append(f'To do without this target: --config "targets=[{others}]"')
        lacks = (
            f"{self._roots[0]} lacks {', '.join(lacking[0][:3])}, for the domain {self._domain}."
        )
        raise NoRawData(listing(lacks, advice))
