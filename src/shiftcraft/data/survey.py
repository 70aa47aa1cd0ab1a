"""What a study's domains hold: read from the raw data, or recalled when that is absent."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from shiftcraft.data.domains import BadData, DomainReader, lookalikes
from shiftcraft.data.layouts import Listing, list_domain
from shiftcraft.data.locate import NoRawData, only_domain_folder, origin
from shiftcraft.data.overlaps import apart
from shiftcraft.data.published import PublishedDomain
from shiftcraft.data.splits import official_entries
from shiftcraft.errors import ShiftcraftError, listing
from shiftcraft.files import read_json, write_json
from shiftcraft.progress import say
from shiftcraft.study.artifacts import Artifact, NotYetMade, digest
from shiftcraft.study.configuration import Study
from shiftcraft.study.sources import Domain, Part, all_classes
from shiftcraft.study.store import Store

# The folder, in the store's local and shared parts, that holds a summary of each domain seen.
SURVEYS = "surveys"
# The settings that change what is found.
OF_ANY_DOMAIN = {"images_per_class", "skip_unreadable", "check_counts", "test_share", "data_seed"}
OF_THE_SOURCE = {"validation_share"}


class NeverSeen(Exception):
    """The store has no record of a domain."""


class Survey:
    def __init__(self, study: Study, store: Store) -> None:
        self._study, self._store = study, store
        self._cache = store.work / "fingerprints" / study.name
        self._domains: dict[str, Domain] = {}
        # Why each recalled domain could not be read; raised if its images are needed after all.
        self.obstacles: dict[str, Exception] = {}
        self.unpacked: set[str] = set()

    def domain(self, name: str) -> Domain:
        return self._beside_the_others(name, self._alone)

    def last_seen(self, name: str) -> Domain:
        """The domain without a look at its images."""
        return self._beside_the_others(name, self._last_seen_alone)

    def _beside_the_others(self, name: str, look_at: Callable[[str], Domain]) -> Domain:
        if name not in (sources := self._study.dataset.sources) or len(sources) == 1:
            return look_at(name)
        folders = [self._store.local / SURVEYS, self._store.shared / SURVEYS]
        return apart(name, {each: look_at(each) for each in sources}, folders)

    def _alone(self, name: str) -> Domain:
        if name not in self._domains:
            self._domains[name] = self._survey(name, self._imposed_classes(name, self._alone))
        return self._domains[name]

    def __len__(self) -> int:
        return len(self._domains)

    @property
    def is_behind(self) -> bool:
        """Whether a domain that was only recalled has been unpacked since."""
        awaited = [
            each.artifact for each in self.obstacles.values() if isinstance(each, NotYetMade)
        ]
        return any(self._store.find(artifact.id) for artifact in awaited)

    def check(self, targets: list[str]) -> None:
        """Survey the sources and these targets, and report all their problems together."""
        sources, problems = self._study.dataset.sources, list[str]()
        classes = set[str]()
        for name in sources:
            try:
                classes.update(self._alone(name).classes)
            except BadData as bad:
                problems, classes = problems + bad.problems, classes.union(bad.classes)
        if problems:
            imposed = sorted(classes)
        else:
            imposed = all_classes(map(self._alone, sources))
            problems += lookalikes(imposed)
        for name in targets:
            try:
                if name not in self._domains:
                    self._domains[name] = self._survey(name, imposed)
            except BadData as bad:
                problems += bad.problems
            except ShiftcraftError as error:
                problems.append(str(error))
        if problems:
            raise BadData(problems, imposed)

    def _last_seen_alone(self, name: str) -> Domain:
        classes = self._imposed_classes(name, self._last_seen_alone)
        if domain := self._domains.get(name) or self._recorded(self._summary(name, classes)):
            return domain
        raise NeverSeen

    def _imposed_classes(self, name: str, look_at: Callable[[str], Domain]) -> list[str] | None:
        sources = self._study.dataset.sources
        return None if name in sources else all_classes(map(look_at, sources))

    def _summary(self, name: str, classes: list[str] | None) -> Path:
        dataset, options = (
            self._study.dataset,
            OF_ANY_DOMAIN if classes else OF_ANY_DOMAIN | OF_THE_SOURCE,
        )
        chosen = self._study.settings.model_dump(include=options)
        described = [str(dataset.paths.get(name)), repr(dataset.domains.get(name)), dataset.classes]
        return Path(
            SURVEYS, f"{self._study.name}-{digest([name, classes, chosen, described])}.json"
        )

    def _survey(self, name: str, classes: list[str] | None) -> Domain:
        """`classes` are the sources' for a target, and None for a source."""
        summary, raw = self._summary(name, classes), dict[Path, Artifact]()

        def opened(artifact: Artifact) -> Path:
            if "fetch" in artifact.params:
                # It only marks a download, and the files have gone since.
                self._store.remove(artifact.id)
            if not self._store.find(artifact.id):
                raise NotYetMade(artifact)
            raw[folder := self._store.open(artifact.id) / "raw"] = artifact
            return folder

        try:
            found, split = self._listing(name, classes is None, opened)
            domain = self._read(name, found, split, classes)
        except NoRawData as absent:
            return self._recall(name, summary, absent)
        except NotYetMade as awaited:
            # A download stands in for any copy; a file at hand must be the one surveyed.
            is_download = {"downloads", "fetch"} & awaited.artifact.params.keys()
            return self._recall(
                name, summary, awaited, None if is_download else awaited.artifact.id
            )
        except BadData as bad:
            # What is to be mended is the archive, and not the store's copy of it.
            for folder, artifact in raw.items():
                archive = artifact.context.get("archive", artifact.label)
                bad = BadData([p.replace(str(folder), archive) for p in bad.problems], bad.classes)
            raise bad from None
        self.unpacked.update(ids := [artifact.id for artifact in raw.values()])
        content = {"raw": ids, "domain": asdict(replace(domain, root=None, rows={}))}
        path = self._store.local / summary
        if not path.exists() or digest(read_json(path)) != digest(content):
            write_json(path, content)
            _mention_flaws(name, domain)
        return domain

    def _listing(
        self, name: str, is_source: bool, opened: Callable[[Artifact], Path]
    ) -> tuple[Listing, str]:
        """The domain's images, and what to call their split if they come with one."""
        is_own = name in self._study.dataset.paths
        if name in self._study.dataset.domains and not is_own:
            return PublishedDomain(self._study, name, self._cache, opened).listing(), "official"
        if isinstance(location := origin(self._study, name, self._cache), Artifact):
            location = opened(location) if is_own else only_domain_folder(opened(location), name)
        found = list_domain(location)
        if is_source and not is_own and not self._study.settings.test_share:
            near = [location.parent.parent, location.parent]
            folders = [each for folder in near for each in (folder, folder / "splits")]
            if official := official_entries(name, found.entries, folders):
                return Listing(found.root, official), "official"
        return found, "given"

    def _read(self, name: str, found: Listing, split: str, classes: list[str] | None) -> Domain:
        self._check_count(name, found)
        settings, cache = self._study.settings, self._cache / f"{digest(name)}.json"
        reader = DomainReader(found, cache, settings.skip_unreadable, settings.images_per_class)
        cut = settings.data_seed, settings.test_share
        if classes is None:
            return reader.source(
                self._study.dataset.classes, split, settings.validation_share, *cut
            )
        return reader.target(classes, *cut)

    def _check_count(self, name: str, found: Listing) -> None:
        dataset, count = self._study.dataset, len({entry.name for entry in found.entries})
        if name in dataset.paths or not self._study.settings.check_counts:
            return
        if abs(count - (expected := dataset.counts.get(name, count))) > dataset.count_slack:
            raise ShiftcraftError(
                f"{name} has {count:,} images in {found.root}, and {expected:,} are published; "
                "get a whole copy, or set check_counts=false, which the results will name"
            )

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
            if path.exists() and raw in (None, *(content := read_json(path))["raw"]):
                parts = {key: Part(*part) for key, part in content["domain"]["parts"].items()}
                return Domain(**content["domain"] | {"parts": parts})
        return None


def _mention_flaws(name: str, domain: Domain) -> None:
    if domain.skipped:
        say(listing(f"{name}: skipping unreadable images:", domain.skipped, 10))
    if domain.leaked:
        pairs = [" and ".join(pair) for pair in domain.leaked]
        say(listing(f"{name}: the {domain.split} split has one image on both sides:", pairs, 10))
