"""How runs are dealt out to jobs, and jobs to GPUs."""

from collections import Counter

import pytest

from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.jobs import networks
from shiftcraft.jobs.__main__ import free_gpu
from shiftcraft.sweep import pending
from shiftcraft.sweep.schedule import JOBS


def test_asking_for_a_gpu_that_is_not_there_stops_before_any_job(project, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(ShiftcraftError, match="shows no GPU"):
        project.build(device="cuda")
    assert not list(project.store.local_ids())


def test_jobs_take_different_gpus_and_give_them_back(tmp_path):
    slots = [0, 1, 0, 1]
    with free_gpu(slots, tmp_path) as first:
        with free_gpu(slots, tmp_path) as second, free_gpu(slots, tmp_path) as third:
            assert (first, second, third) == (0, 1, 0)
        with free_gpu(slots, tmp_path) as again:
            assert again == 1


def fail_at(rate, monkeypatch):
    train = networks.loop.train

    def failing(run, *rest, **options):
        if run.lr == rate:
            raise ShiftcraftError("no luck")
        return train(run, *rest, **options)

    monkeypatch.setattr(networks.loop, "train", failing)


def test_short_runs_share_a_few_jobs_but_not_a_failure(project, monkeypatch):
    fail_at(0.01, monkeypatch)
    with pytest.raises(ShiftcraftError, match="no luck"):
        project.build(variants=["I"], lrs=[0.01, 0.02, 0.03, 0.04, 0.05, 0.06])
    jobs = [read_json(file) for file in (project.folder / JOBS).glob("train/*.json")]
    assert [len(job["recipes"]) for job in jobs] == [2 * 3, 2 * 3]
    assert {0.03, 0.05} <= {run["params"]["lr"] for run in project.records("train")}


def test_scored_fold_models_go_even_if_their_job_then_fails(project, monkeypatch):
    fail_at(0.02, monkeypatch)
    with pytest.raises(ShiftcraftError, match="no luck"):
        project.build(variants=["Ihat"], lrs=[0.01, 0.02], keep_weights="final")
    assert any("without-fold" in logits["label"] for logits in project.records("predict"))
    assert not any("without-fold" in run["label"] for run in project.records("train"))


def test_runs_that_share_a_job_give_the_same_table(project, built_once, monkeypatch):
    monkeypatch.setattr(pending, "MOST_JOBS", {"train": 2, "predict": 1})
    project.build()
    done = Counter(file.parent.name for file in (project.folder / JOBS).glob("*/*.done"))
    assert (done["train"], done["predict"]) == (2, 1)
    assert project.table("candidates").equals(built_once.table("candidates"))
