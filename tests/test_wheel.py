"""The first five minutes: install the wheel elsewhere, then fit, predict and audit."""

import json
import sys

import pandas as pd

from shiftcraft.models.networks import save_weights, timm_model
from tests.pictures import write_domain
from tests.project import ENVIRONMENT, ROOT, SMALL, run

LABELS = ["hot {dog}", "l'été 猫"]


def test_an_installed_wheel_fits_predicts_and_audits(tmp_path):
    pip, site = [sys.executable, "-m", "pip"], tmp_path / "site"
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    run(*pip, "wheel", *options, "--wheel-dir", tmp_path, ROOT, cwd=tmp_path)
    run(*pip, "install", *options, "--target", site, *tmp_path.glob("*.whl"), cwd=tmp_path)
    env = ENVIRONMENT | {"PYTHONPATH": str(site)}
    where = "from shiftcraft.study.configuration import project_root; print(project_root())"
    assert str(site) in run(sys.executable, "-c", where, cwd=tmp_path, env=env)

    def shiftcraft(*words):
        return run(site / "bin/shiftcraft", *words, cwd=tmp_path, env=env)

    photos = write_domain(tmp_path / 'my "photos" {1} $HOME', labels=LABELS)
    write_domain(tmp_path / "sketches", seed=1, count=2, labels=LABELS)
    before, out = sorted(photos.rglob("*")), tmp_path / "run {x} 'ü'"
    settings = [
        f"{key}={json.dumps(value)}" for key, value in (SMALL | {"variants": ["IS"]}).items()
    ]
    shiftcraft("fit", photos.name, "--target", "sketches", "--out", out.name, "--config", *settings)
    assert sorted(photos.rglob("*")) == before
    assert "l&#39;été 猫" in (out / "report.html").read_text()
    assert "runs: 1 done" in shiftcraft("status", out)

    shiftcraft("predict", out / "model", "sketches", "--out", "predictions.csv")
    predicted, candidates = (
        pd.read_csv(tmp_path / "predictions.csv"),
        pd.read_csv(out / "candidates.csv"),
    )
    assert predicted.columns.tolist() == ["path", "label", "confidence"]
    right = predicted["label"] == predicted["path"].str.split("/").str[1]
    w = json.loads((out / "model/model.json").read_text())["w"]
    assert 100 * right.mean() == candidates.set_index("w").loc[w, "sketches"]

    save_weights(timm_model("test_resnet", None, 2), tmp_path / "theirs.safetensors")
    models = [out / "model", "test_resnet=theirs.safetensors"]
    shiftcraft("audit", "sketches", *models, "--out", "audit.csv", "--trained-with", "artistic")
    audited = pd.read_csv(tmp_path / "audit.csv").set_index("model")
    assert audited.loc[str(out / "model"), "standard"] == 100 * right.mean()
    assert audited.shape == (2, 2 + 9)
