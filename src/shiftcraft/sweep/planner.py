"""Answers Snakemake's one question: what does this result still need?"""

from pathlib import Path

from shiftcraft.data.survey import NotUnpacked, Survey
from shiftcraft.errors import ShiftcraftError, suggestion
from shiftcraft.progress import say, size
from shiftcraft.study.artifacts import Artifact, digest
from shiftcraft.study.choices import BACKBONES
from shiftcraft.study.configuration import Configuration
from shiftcraft.study.inputs import Inputs
from shiftcraft.study.plan import Plan
from shiftcraft.study.store import Store
from shiftcraft.sweep import estimates, pending
from shiftcraft.sweep.folder import remember_store
from shiftcraft.sweep.publish import COMPANIONS, FILES, is_current, outputs, published_files
from shiftcraft.sweep.requests import record_request, request_file
from shiftcraft.sweep.schedule import Mode, Schedule


class AwaitsRawData(Exception):
    """Ask again once the `dataset` job of this name has run."""

    def __init__(self, job: str) -> None:
        self.job = job


class Planner:
    def __init__(self, configuration: Configuration, mode: Mode) -> None:
        self._configuration, self._mode = configuration, mode
        self.schedule = Schedule(mode)
        self._plans: dict[str, tuple[Plan, Survey]] = {}
        self._answers: dict[tuple[str, str], list[str] | None] = {}

    def needs(self, dataset: str, result: str) -> list[str] | None:
        """The files to wait for before publishing the result; None if it is current."""
        own = self._own_needs(dataset, result)
        stale = [c for c in COMPANIONS.get(result, ()) if self.needs(dataset, c) is not None]
        beside = [path for companion in stale for path in outputs(companion, dataset)]
        return [*(own or []), *beside] if stale else own

    def _own_needs(self, dataset: str, result: str) -> list[str] | None:
        if (dataset, result) not in self._answers:
            if dataset not in self._plans:
                study = self._configuration.study(dataset)
                survey = Survey(study, Store(study.settings.store_dir))
                self._plans[dataset] = Plan(study, Inputs(study, survey.domain)), survey
            plan, survey = self._plans[dataset]
            store = Store(plan.settings.store_dir)
            if self._mode.executes:
                remember_store(store)
            try:
                self._answers[dataset, result] = self._request(plan, survey, store, result)
            except NotUnpacked as raw:
                del self._plans[dataset]
                self.schedule.add([raw.artifact], plan.settings, store)
                raise AwaitsRawData(self.schedule.name(raw.artifact.id)) from None
        return self._answers[dataset, result]

    def _request(self, plan: Plan, survey: Survey, store: Store, result: str) -> list[str] | None:
        if result != "model":
            survey.check_all()
        artifact: Artifact = getattr(plan, result)
        missing = pending.missing(artifact, store)
        for each in missing:
            if each.stage in ("manifest", "pack") and not each.context["root"]:
                raise survey.obstacles[each.context["domain"]]
            if each.stage == "pretrained":
                _check_backbone(each.label)
        self._announce(self.schedule.add(missing, plan.settings, store), plan, store)

        request = request_file(store, plan.study, result, artifact)
        if self._mode.executes and (missing or not request.exists()):
            details = {
                "title": plan.study.title,
                "study": digest([plan.inputs.source.parts, plan.settings.experiment]),
                "raw": sorted(survey.unpacked),
                "logs": {each.id: self.schedule.log(each.id) for each in missing},
                "pace": self.schedule.pace(plan.settings),
            }
            record_request(request, artifact, details)

        current = is_current(store, artifact.id, published_files(result, plan.study.name))
        if self._mode.executes:
            ids = ({} if current else _published_ids(plan, survey)) | {result: artifact.id}
            order = {"store": str(store.root), "dataset": plan.study.name, "result": result}
            self.schedule.write("publish", f"{plan.study.name}.{result}", order | {"ids": ids})
        if missing:
            return [self.schedule.receipt(artifact.id)]
        return None if current else []

    def _announce(self, new: list[Artifact], plan: Plan, store: Store) -> None:
        if runs := [each.context for each in new if each.stage == "train"]:
            time = estimates.training_time(runs, store, self.schedule.pace(plan.settings))
            disk = size(1e6 * estimates.disk_mb(new))
            say(f"{plan.study.title}: {len(runs):,} runs to go, {time}, about {disk} of disk.")


def _published_ids(plan: Plan, survey: Survey) -> dict[str, str | None]:
    """What each result that lies in results/ ought to be, without a look at any target."""
    present = [r for r in FILES if any(map(Path.exists, published_files(r, plan.study.name)))]
    dataset = plan.study.dataset
    domains = {name: survey.last_seen(name) for name in (dataset.source, *dataset.targets)}
    seen = {name: domain for name, domain in domains.items() if domain}
    recalled = Plan(plan.study, Inputs(plan.study, seen.__getitem__))
    return {
        r: getattr(recalled, r).id if r == "model" or seen == domains else None for r in present
    }


def _check_backbone(name: str) -> None:
    if name not in BACKBONES:
        import timm  # Slow, but only a new name gets here.

        known = [*BACKBONES, *timm.list_models(), *timm.list_pretrained()]
        if name not in known:
            hint = suggestion(name, known, otherwise="see timm.list_pretrained() for the names")
            raise ShiftcraftError(f"backbones: {name!r} is unknown; {hint}")
