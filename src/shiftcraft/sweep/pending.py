"""Which artifacts a result still lacks, gathered into jobs."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from shiftcraft.study.artifacts import Artifact, digest
from shiftcraft.study.store import Store
from shiftcraft.sweep.estimates import Pace

# Snakemake takes milliseconds to plan a job, and thousands of short ones burden a cluster.
MOST_JOBS = {"train": 1000, "shard": 1000, "predict": 64}
# Importing PyTorch takes seconds, so shorter runs share a job of about this long.
JOB_SECONDS = 120


@dataclass(frozen=True)
class Job:
    """Artifacts that one process makes, in order. The first one's stage names the rule."""

    artifacts: list[Artifact]

    @property
    def rule(self) -> str:
        return self.artifacts[0].stage

    @property
    def priority(self) -> int:
        """Data and scoring first, then the longest runs, so that cores finish together."""
        gflop = self.artifacts[0].context.get("gflop")
        return 1000 if gflop is None else round(10 * math.log2(1 + gflop))

    @cached_property
    def name(self) -> str:
        first = self.artifacts[0]
        readable = re.sub(r"[^\w.-]", "_", first.team or first.label, flags=re.ASCII)[:100]
        return f"{readable}-{digest([each.id for each in self.artifacts])[:8]}"


def needs(artifact: Artifact, store: Store) -> list[Artifact]:
    """Its inputs, and those of what its job may have to make on demand."""
    unmade = [each for each in artifact.on_demand if not store.find(each.id)]
    return artifact.needs + [need for each in unmade for need in each.needs]


def missing(result: Artifact, store: Store) -> list[Artifact]:
    """Inputs first. Nothing behind a stored artifact is looked at, so none is made twice."""
    seen: set[str] = set()
    found: list[Artifact] = []

    def visit(artifact: Artifact) -> None:
        if artifact.id not in seen:
            seen.add(artifact.id)
            if not store.find(artifact.id):
                for need in needs(artifact, store):
                    visit(need)
                found.append(artifact)

    visit(result)
    return found


def lineage(result: Artifact) -> dict[str, Artifact]:
    """The result and all that it stands on, stored or not."""
    found, stack = {}, [result]
    while stack:
        if (artifact := stack.pop()).id not in found:
            found[artifact.id] = artifact
            stack += artifact.needs + artifact.on_demand
    return found


def into_jobs(artifacts: list[Artifact], pace: Pace | None) -> list[Job]:
    """A job for each team, or for a few of one rule where they are too many or too short.

    `pace` is None on a cluster, where there is no telling how many jobs could run at once.
    """
    most = dict(MOST_JOBS)
    if pace:
        seconds = sum(each.context.get("gflop", 0) for each in artifacts) / pace.guessed_gflops
        enough = max(2 * pace.side_by_side, math.ceil(seconds / JOB_SECONDS))
        most |= {rule: min(most[rule], enough) for rule in ("train", "predict")}
    teams, by_rule = defaultdict(list), defaultdict(list)
    for artifact in artifacts:
        teams[artifact.team or artifact.id].append(artifact)
    for members in teams.values():
        by_rule[members[0].stage].append(members)
    jobs = []
    for rule, own in by_rule.items():
        # Neighbours are alike, so dealing them out gives jobs of like length.
        count = min(len(own), most.get(rule, len(own)))
        jobs += [Job(list(chain(*own[first::count]))) for first in range(count)]
    return jobs
