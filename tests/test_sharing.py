"""Git and DVC, with a folder for a remote and with S3 on loopback."""

import shutil

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer

from tests.project import ENVIRONMENT, ROOT, TOY, Project, run

PROJECT_FILES = [
    "Snakefile",
    "dvc.yaml",
    ".dvcignore",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
]
ISOLATED = ENVIRONMENT | {
    **{
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    },
    **{"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"},
    **{"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"},
}


def shell(project, script):
    site_cache = {"DVC_SITE_CACHE_DIR": str(project.folder.parent / "dvc-site-cache")}
    return run("bash", "-ec", script, cwd=project.folder, env=ISOLATED | site_cache)


def as_repository(project, remote):
    """Make the toy study a clone of this project, with an origin and a DVC remote."""
    for name in ("config", "workflow", "profiles"):
        shutil.copytree(ROOT / name, project.folder / name)
    for name in PROJECT_FILES:
        (project.folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, project.folder / name)
    (project.folder / "config/config.yaml").write_text(yaml.safe_dump(TOY | {"dataset": "toy"}))
    with (project.folder / ".dvc/config").open("a") as config:
        config.write(f"    remote = team\n['remote \"team\"']\n{remote}\n")
    shell(project, "git init -qb main . && git init -qb main --bare ../origin")
    shell(project, "git remote add origin ../origin")
    return project


def clone(project, name):
    shell(project, f"git clone -q ../origin ../{name}")
    return Project(project.folder.with_name(name))


SEND = "git add -A && git commit -qm runs && dvc push -q && git push -q origin main"


@pytest.fixture
def s3(monkeypatch, caplog):
    caplog.set_level("ERROR", "werkzeug")
    for name in (key for key in ISOLATED if key.startswith("AWS_")):
        monkeypatch.setenv(name, ISOLATED[name])
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    address = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    boto3.client("s3", endpoint_url=address).create_bucket(Bucket="runs")
    yield f"    url = s3://runs/store\n    endpointurl = {address}"
    server.stop()


def test_after_repro_and_push_a_clone_without_images_has_nothing_to_do(built, s3):
    first = as_repository(built, s3)
    partial_sweep = first.store.work / "train/unfinished/checkpoint.safetensors"
    partial_sweep.parent.mkdir(parents=True)
    partial_sweep.touch()
    shell(first, f"dvc repro && {SEND}")
    assert partial_sweep.exists()

    second = clone(first, "second")
    assert not second.data.exists()
    output = shell(
        second, "dvc pull -q && snakemake --cores 8 results/toy/{table4.csv,report.html}"
    )
    assert "Nothing to be done" in output
    assert (second.results / "table4.csv").read_text() == (first.results / "table4.csv").read_text()

    assert not second.build("report", ws=[0.4])["train"]
    second.build(lrs=[0.3], epochs=9)
    assert "lenet.score.augmented" in shell(second, "dvc metrics diff --all")
    shell(second, "dvc plots show")
    assert "augmented" in (second.folder / "dvc_plots/index.html").read_text()


def test_partial_pulls_are_enough_and_two_sweeps_merge_without_loss(built, tmp_path):
    first = as_repository(built, f"    url = {tmp_path / 'remote'}")
    shell(first, f"shiftcraft share && {SEND}")

    second = clone(first, "second")
    shell(second, "dvc pull -q -R store/shared/data")
    made = second.build(seeds=[1])
    assert made.keys() == {"train", "predict", "candidates", "table"}

    # Meanwhile the first runs another seed, and pushes before the second does.
    first.build(seeds=[2])
    shell(first, f"shiftcraft share && {SEND}")
    shell(second, "shiftcraft share && git add -A && git commit -qm runs")
    shell(second, "git pull -q --no-rebase && dvc push -q && git push -q origin main")

    third = clone(first, "third")
    shell(third, "dvc pull -q -R store/shared/logits")
    assert third.build(seeds=[0, 1, 2]).keys() == {"candidates", "table"}
    assert set(third.table("candidates")["seed"]) == {0, 1, 2}
    assert not list(third.store.root.rglob("weights.safetensors"))

    shell(third, "dvc pull -q -f -R store/shared/weights")
    assert len(list(third.store.root.rglob("weights.safetensors"))) == 12
    assert third.build("model", seeds=[0, 1, 2]).keys() == {"model"}
