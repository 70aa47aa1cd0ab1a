"""Through Snakemake itself."""

import os
import re
import shutil

import joblib

from shiftcraft.sweep.folder import hold
from tests.project import ENVIRONMENT, run

TABLE = "results/toy/table4.csv"
NOTHING = "Nothing to be done"


def test_the_main_job_prints_its_table_and_is_then_done(project, built_once):
    output = project.snakemake(TABLE, "results/toy/model/")
    # Snakemake plans its targets in any order, and each announces the runs that it adds.
    assert sum(map(int, re.findall(r"(\d+) runs? to go", output))) == 4
    assert re.search("Table 4.*source: home; targets: away; budget: quick.*split: seeded", output)
    assert f"Provided cores: {min(8, joblib.cpu_count())}" in output
    # Made in one process there, and by many side by side here.
    for name in ("candidates.csv", "model/model.safetensors"):
        assert (project.results / name).read_bytes() == (built_once.results / name).read_bytes()
    for record in project.records("shift"):
        ours, theirs = (p.store.open(record["id"]) / "images.bin" for p in (project, built_once))
        assert ours.read_bytes() == theirs.read_bytes()
    assert NOTHING in project.snakemake(TABLE, "results/toy/model")
    assert "runs: 4 done" in run("shiftcraft", "status", cwd=project.folder)


def test_results_follow_the_settings_and_not_the_times_of_files(built):
    for path in sorted(built.folder.rglob("*"), reverse=True):
        path.touch()
    assert NOTHING in built.snakemake(TABLE)
    before = (built.results / "candidates.csv").read_text()
    assert "publish_table4" in built.snakemake(TABLE, "--dry-run", ws=[0.4])
    assert (built.results / "candidates.csv").read_text() == before
    built.snakemake(TABLE, ws=[0.4])
    assert set(built.table("candidates")["w"]) == {0.4, 1}
    assert "candidates " not in built.snakemake(TABLE).replace("publish_candidates", "")
    assert (built.results / "candidates.csv").read_text() == before


def test_results_are_refreshed_when_the_data_has_first_to_be_unpacked(built):
    (built.data / "away/bar/0.png").unlink()
    shutil.make_archive(built.data, "tar", built.data)
    shutil.rmtree(built.data)
    built.snakemake(TABLE, variants=["I"])
    assert built.table("candidates")["away"].iloc[0] in (0, 20, 40, 60, 80, 100)
    assert built.table("candidates")["variant"].tolist() == ["I"]


def test_a_bad_image_in_an_archive_is_reported_on_the_first_run(project):
    (project.data / "home/bar/0.png").write_bytes(b"")
    shutil.make_archive(project.data, "zip", project.data)
    shutil.rmtree(project.data)
    assert "data/toy.zip/home/bar/0.png is empty" in project.snakemake(TABLE, check=False)


def test_a_misspelt_setting_gets_one_line_before_any_job(project):
    output = run(*project.command(TABLE), "--config", "epoch=3", cwd=project.folder, check=False)
    assert output.endswith("Error: there is no setting 'epoch'; did you mean 'epochs'?\n")
    assert "Traceback" not in output
    assert not project.store.root.exists()


def test_visible_gpus_become_a_resource_that_jobs_share(built):
    settings = {"device": "auto", "jobs_per_gpu": 2, "variants": ["I"], "lrs": [0.01]}
    command = built.command("results/toy/model", **settings)
    output = run(*command, cwd=built.folder, env=ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": "0,1"})
    assert 'gpu=Resource("gpu", 4)' in output
    assert list(built.store.locks.glob("gpu-*-0"))


def test_a_second_run_in_the_folder_is_turned_away(built):
    with hold(built.folder):
        output = built.snakemake(TABLE, check=False, ws=[0.4])
        assert "another Shiftcraft run is at work in this folder" in output
        assert "Traceback" not in output
        assert NOTHING in built.snakemake(TABLE, "--dry-run")


def test_a_failed_job_does_not_stop_the_others(built):
    [copy] = [each for each in built.records("shift") if each["label"] == "home-train-contrast"]
    os.truncate(built.store.open(copy["id"]) / "images.bin", 10)
    output = built.snakemake(TABLE, check=False, lrs=[0.01], variants=["Ihat"])
    assert "is damaged" in output
    status = run("shiftcraft", "status", cwd=built.folder)
    assert "runs: 1 done, 2 failed" in status
    log = status.split("failed: ")[1].split("(")[1].split(")")[0]
    assert "is damaged" in (built.folder / log).read_text()
