# The bridge to the planner: it decides what is missing, and Snakemake runs that.

import functools
import gc
import inspect
import shlex
import signal
import sys
from pathlib import Path

from shiftcraft.errors import plain_errors
from shiftcraft.study.configuration import DATASET_NAME, Configuration
from shiftcraft.study.results import RESULTS
from shiftcraft.sweep.planner import AwaitsJob, Planner
from shiftcraft.sweep.publish import outputs
from shiftcraft.sweep.schedule import JOBS, Mode

PYTHON = shlex.quote(sys.executable)
MAKE = "{PYTHON} -m shiftcraft.jobs {output.receipt:q} {threads} 2>&1 | tee {log:q} >&2"

# A large plan is many objects that all stay alive, and collecting often would find nothing.
gc.set_threshold(200_000)

with plain_errors():
    configuration = Configuration(Path(workflow.basedir, "config"), config)

# Of Snakemake's five lines a job, keep the one that counts the steps done.
CHATTER = ("Select jobs to execute", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))


wildcard_constraints:
    dataset=DATASET_NAME,
    job=r"[\w.-]+",


@functools.cache
def planner():
    """Made on first use, because only then has Snakemake chosen its executor."""
    is_dry = workflow.dryrun or not workflow.executor_plugin
    cores = workflow.resource_settings.cores
    mode = Mode(workflow.is_main_process, is_dry, workflow.local_exec, cores)
    return Planner(configuration, mode)


def planned(stage, key):
    """One entry of the description of a job."""

    def look_up(wildcards):
        return planner().schedule.job(stage, wildcards.job)[key]

    # Snakemake inspects the function anew for every job, unless the answer lies ready.
    look_up.__signature__ = inspect.signature(look_up)
    return look_up


def awaited(result):
    """A result's inputs. A stale result is forced, since no file's time can tell."""

    def inputs(wildcards):
        own = outputs(result, wildcards.dataset)
        try:
            with plain_errors():
                needs = planner().needs(wildcards.dataset, result)
        except AwaitsJob as first:
            workflow.dag.forcefiles.update(own)
            apply_limits()
            return getattr(checkpoints, first.rule).get(job=first.job).output
        apply_limits()
        if needs is not None:
            workflow.dag.forcefiles.update(own)
        return needs or []

    return inputs


def apply_limits():
    """Keep the jobs within the real cores, whatever --cores says; --resources has the last word."""
    given = {name for name, _ in workflow.global_resources.items()} - {"_cores"}
    for name, total in planner().schedule.limits.items():
        # Once jobs run, setting a total again would hand out what they hold a second time.
        if name not in given and not workflow.scheduler:
            workflow.register_resource(name, total)


def end_at_once_on_sigterm():
    """Snakemake's handler takes a lock, and hangs for good if the signal finds it held."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def sleep_while_jobs_run():
    """The rate limiter gains a timer with each finished job, and each looks at all ready jobs."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def print_new_tables():
    for file in sorted(workflow.dag.forcefiles):
        if file.endswith(".md"):
            print(f"\n{Path(file).read_text(encoding='utf-8')}")
