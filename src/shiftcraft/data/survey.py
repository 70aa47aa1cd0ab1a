"""What a study's domains hold: read from the raw data, or recalled when that is absent."""

from dataclasses import asdict, replace
from pathlib import Path

from shiftcraft.data.domains import BadData, DomainReader
from shiftcraft.data.layouts import Listing, list_domain
from shiftcraft.data.locate import NoRawData, only_domain_folder, origin
from shiftcraft.data.splits import official_entries
from shiftcraft.errors import ShiftcraftError, listing
from shiftcraft.files import read_json, write_json
from shiftcraft.progress import say
from shiftcraft.study.artifacts import Artifact, digest
from shiftcraft.study.configuration import Study
from shiftcraft.study.inputs import Domain, Part
from shiftcraft.study.store import Store

# The folder, in the store's local and shared parts, that holds a summary of each domain seen.
SURVEYS = "surveys"


class NotUnpacked(Exception):
    """Planning can go on once this artifact holds the raw images."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact


class Survey:
    def __init__(self, study: Study, store: Store) -> None:
        self._study, self._store = study, store
        self._cache = store.work / "fingerprints" / study.name
        self._domains: dict[str, Domain] = {}
        # Why each recalled domain could not be read; raised if its images are needed after all.
        self.obstacles: dict[str, Exception] = {}
        self.unpacked: set[str] = set()

    def domain(self, name: str) -> Domain:
        if name not in self._domains:
            is_source = name == self._study.dataset.source
            classes = None if is_source else self.domain(self._study.dataset.source).classes
            self._domains[name] = self._survey(name, classes)
        return self._domains[name]

    def check_all(self) -> None:
        """Survey every domain, and report all their problems together."""
        problems: list[str] = []
        classes = None
        for name in (self._study.dataset.source, *self._study.dataset.targets):
            try:
                if name not in self._domains:
                    self._domains[name] = self._survey(name, classes)
                classes = self._domains[name].classes
            except BadData as bad:
                problems, classes = problems + bad.problems, bad.classes
            except ShiftcraftError as error:
                if classes is None:
                    raise
                problems.append(str(error))
        if problems:
            raise BadData(problems, classes or [])

    def last_seen(self, name: str) -> Domain | None:
        """The domain without a look at its images, once the source has been surveyed."""
        classes = self._domains[self._study.dataset.source].classes
        return self._domains.get(name) or self._recorded(self._summary(name, classes))

    def _summary(self, name: str, classes: list[str] | None) -> Path:
        dataset, of_source = self._study.dataset, {"validation_share", "data_seed"}
        options = {"images_per_class", "skip_unreadable", *(of_source if classes is None else ())}
        chosen = self._study.settings.model_dump(include=options)
        key = digest([name, str(dataset.paths.get(name)), classes, dataset.classes, chosen])
        return Path(SURVEYS, f"{self._study.name}-{key}.json")

    def _survey(self, name: str, classes: list[str] | None) -> Domain:
        """`classes` are the source's for a target, and None for the source itself."""
        summary = self._summary(name, classes)
        try:
            found = origin(self._study, name, self._cache)
        except NoRawData as absent:
            return self._recall(name, summary, absent)
        if isinstance(found, Path):
            return self._read(name, found, classes, summary, None)
        if not self._store.find(found.id):
            # A download stands in for any copy; an archive at hand must be the one surveyed.
            expected = None if "downloads" in found.params else found.id
            return self._recall(name, summary, NotUnpacked(found), expected)
        self.unpacked.add(found.id)
        unpacked = self._store.open(found.id) / "raw"
        try:
            is_whole = name in self._study.dataset.paths
            location = unpacked if is_whole else only_domain_folder(unpacked, name)
            return self._read(name, location, classes, summary, found.id)
        except BadData as bad:
            # What is to be mended is the archive, and not the store's copy of it.
            archive = found.context.get("archive", found.label)
            problems = [problem.replace(str(unpacked), archive) for problem in bad.problems]
            raise BadData(problems, bad.classes) from None

    def _read(
        self, name: str, location: Path, classes: list[str] | None, summary: Path, raw: str | None
    ) -> Domain:
        found, split = list_domain(location), "given"
        if classes is None and name not in self._study.dataset.paths:
            near = [location.parent.parent, location.parent]
            folders = [each for folder in near for each in (folder, folder / "splits")]
            if official := official_entries(name, found.entries, folders):
                found, split = Listing(found.root, official), "official"
        settings, cache = self._study.settings, self._cache / f"{digest(name)}.json"
        reader = DomainReader(found, cache, settings.skip_unreadable, settings.images_per_class)
        if classes is None:
            domain = reader.source(
                self._study.dataset.classes, split, settings.validation_share, settings.data_seed
            )
        else:
            domain = reader.target(classes)
        content = {"raw": raw, "domain": asdict(replace(domain, root=None, rows={}))}
        path = self._store.local / summary
        if not path.exists() or digest(read_json(path)) != digest(content):
            write_json(path, content)
            _mention_flaws(name, domain)
        return domain

    def _recall(
        self, name: str, summary: Path, obstacle: Exception, raw: str | None = None
    ) -> Domain:
        if not (domain := self._recorded(summary, raw)):
            raise obstacle
        if raw is None:
            where = self._study.dataset.paths.get(name, self._study.settings.data_dir)
            say(f"{self._study.name}: no images of {name} at {where}; going by the store's record")
        self.obstacles[name] = obstacle
        return domain

    def _recorded(self, summary: Path, raw: str | None = None) -> Domain | None:
        for path in (self._store.local / summary, self._store.shared / summary):
            if path.exists() and raw in (None, (content := read_json(path))["raw"]):
                parts = {key: Part(*part) for key, part in content["domain"]["parts"].items()}
                return Domain(**content["domain"] | {"parts": parts})
        return None


def _mention_flaws(name: str, domain: Domain) -> None:
    if domain.skipped:
        say(listing(f"{name}: skipping unreadable images:", domain.skipped, 10))
    if domain.leaked:
        pairs = [" and ".join(pair) for pair in domain.leaked]
        say(listing(f"{name}: the {domain.split} split has one image on both sides:", pairs, 10))
