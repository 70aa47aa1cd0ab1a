"""Answers Snakemake's one question: what does this result still need?"""

from contextlib import suppress

from shiftcraft.data.survey import OF_ANY_DOMAIN, OF_THE_SOURCE, NeverSeen, Survey
from shiftcraft.errors import ShiftcraftError, suggestion
from shiftcraft.progress import say, size
from shiftcraft.study import results
from shiftcraft.study.artifacts import DECISIONS, Artifact, NotYetMade, digest
from shiftcraft.study.choices import BACKBONES
from shiftcraft.study.configuration import Configuration, Study
from shiftcraft.study.fields import ALL
from shiftcraft.study.inputs import Inputs
from shiftcraft.study.plan import Plan
from shiftcraft.study.results import RESULTS
from shiftcraft.study.settings import Settings
from shiftcraft.study.store import Store
from shiftcraft.sweep import estimates, pending
from shiftcraft.sweep.folder import remember_store
from shiftcraft.sweep.machine import network_mb
from shiftcraft.sweep.publish import COMPANIONS, is_current, outputs, published_files, stale_files
from shiftcraft.sweep.requests import record_request, request_file
from shiftcraft.sweep.schedule import Mode, Schedule


class AwaitsJob(Exception):
    """Ask again once this job of a checkpoint rule has run."""

    def __init__(self, rule: str, job: str) -> None:
        self.rule, self.job = rule, job


class Planner:
    def __init__(self, configuration: Configuration, mode: Mode) -> None:
        self._configuration, self._mode = configuration, mode
        self.schedule = Schedule(mode)
        self._surveys: dict[tuple[str, str, str], Survey] = {}
        self._answers: dict[tuple[str, str], list[str] | None] = {}
        self._recalled: dict[tuple[str, str, int], str] = {}

    def needs(self, dataset: str, result: str) -> list[str] | None:
        """The files to wait for before publishing the result; None if it is current."""
        if (dataset, result) not in self._answers:
            self._answers[dataset, result] = self._request(dataset, result)
        own = self._answers[dataset, result]
        stale = [c for c in COMPANIONS.get(result, ()) if self.needs(dataset, c) is not None]
        beside = [path for companion in stale for path in outputs(companion, dataset)]
        return [*(own or []), *beside] if stale else own

    def _request(self, dataset: str, result: str) -> list[str] | None:
        if dataset == ALL and not RESULTS[result].across_datasets:
            offered = ", ".join(name for name in RESULTS if RESULTS[name].across_datasets)
            raise ShiftcraftError(f"{result} is for one dataset; results/{ALL}/ has {offered}")
        for key in [key for key, survey in self._surveys.items() if survey.is_behind]:
            del self._surveys[key]
            self._recalled.clear()
        studies = self._configuration.studies(dataset, result)
        store = Store(studies[0].settings.store_dir)
        if self._mode.executes:
            remember_store(store)
        plans = [Plan(study, Inputs(study, self._survey(study).domain)) for study in studies]
        try:
            for study in studies:
                targets = study.dataset.targets if RESULTS[result].reads_targets else []
                self._survey(study).check(targets)
            try:
                artifact = results.artifact(result, plans, store)
            except NotYetMade as first_step:
                self._arrange(first_step.artifact, plans, store, dataset, result)
                raise
            missing = self._arrange(artifact, plans, store, dataset, result)
        except NotYetMade as awaited:
            if awaited.artifact.stage == "dataset":
                self.schedule.add([awaited.artifact], studies[0].settings, store)
            job = self.schedule.name(awaited.artifact.id)
            raise AwaitsJob(awaited.artifact.stage, job) from None

        current = is_current(store, artifact.id, published_files(result, dataset))
        if self._mode.executes:
            others = [] if current else [name for name in RESULTS if name != result]
            stale = stale_files(store, dataset, others, lambda o: self._recalled_id(dataset, o))
            order = {"store": str(store.root), "dataset": dataset, "result": result}
            order |= {"artifact_id": artifact.id}
            self.schedule.write("publish", f"{dataset}.{result}", order | {"stale": stale})
        if missing:
            return [self.schedule.receipt(artifact.id)]
        return None if current else []

    def _survey(self, study: Study) -> Survey:
        reading = digest(study.settings.model_dump(include=OF_ANY_DOMAIN | OF_THE_SOURCE))
        if (key := (study.name, study.dataset.source, reading)) not in self._surveys:
            self._surveys[key] = Survey(study, Store(study.settings.store_dir))
        return self._surveys[key]

    def _arrange(
        self, artifact: Artifact, plans: list[Plan], store: Store, dataset: str, result: str
    ) -> list[Artifact]:
        """Give jobs to what the artifact lacks, and record that it is wanted."""
        missing = pending.missing(artifact, store)
        surveys = [(plan.study.name, self._survey(plan.study)) for plan in plans]
        obstacles = {(name, d): o for name, own in surveys for d, o in own.obstacles.items()}
        for each in missing:
            if each.stage in ("manifest", "pack") and not each.context["root"]:
                raise obstacles[each.context["dataset"], each.context["domain"]]
            if each.stage == "pretrained":
                _check_backbone(each.label)
        settings = max(map(_by_whole_step, plans), key=network_mb)
        budget = plans[0].labels["budget"]
        title = f"{dataset}, budget {budget}"
        self._announce(title, self.schedule.add(missing, settings, store), settings, store)

        request = request_file(store, dataset, f"{budget} {result}", artifact)
        if self._mode.executes and (missing or list(request.parent.glob("*.json")) != [request]):
            details = {
                "title": title,
                "study": digest(
                    [
                        [p.inputs.source.parts, p.settings.experiment | {"search": None}]
                        for p in plans
                    ]
                ),
                "raw": sorted({key for _, survey in surveys for key in survey.unpacked}),
                "logs": {each.id: self.schedule.log(each.id) for each in missing},
                "pace": self.schedule.pace(settings),
            }
            record_request(request, artifact, details)
        return missing

    def _announce(self, title: str, new: list[Artifact], settings: Settings, store: Store) -> None:
        if runs := [each.context for each in new if each.stage == "train"]:
            time = estimates.training_time(runs, store, self.schedule.pace(settings))
            disk = size(1e6 * estimates.disk_mb(new))
            later = " More may follow at the rates that they pick." * (new[-1].stage in DECISIONS)
            count = f"{len(runs):,} runs" if len(runs) > 1 else "1 run"
            say(f"{title}: {count} to go, {time}, about {disk} of disk.{later}")

    def _recalled_id(self, dataset: str, result: str) -> str | None:
        """What a result ought to be, without a look at any image; None if it is yet to be made."""
        key = dataset, result, sum(map(len, self._surveys.values()))
        if key not in self._recalled:
            with suppress(NeverSeen, NotYetMade, ShiftcraftError):
                studies = self._configuration.studies(dataset, result)
                plans = [Plan(each, Inputs(each, self._survey(each).last_seen)) for each in studies]
                store = Store(studies[0].settings.store_dir)
                self._recalled[key] = results.artifact(result, plans, store).id
        return self._recalled.get(key)


def _by_whole_step(plan: Plan) -> Settings:
    """For sizing jobs: each source adds a batch to a step."""
    images = plan.settings.batch_size * len(plan.study.dataset.sources)
    return plan.settings.model_copy(update={"batch_size": images})


def _check_backbone(name: str) -> None:
    if name not in BACKBONES:
        import timm  # Slow, but only a new name gets here.

        known = [*BACKBONES, *timm.list_models(), *timm.list_pretrained()]
        if name not in known:
            hint = suggestion(name, known, otherwise="see timm.list_pretrained() for the names")
            raise ShiftcraftError(f"backbones: {name!r} is unknown; {hint}")
