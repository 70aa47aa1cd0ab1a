"""The delivered model, the audit and the report."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import log_softmax

import shiftcraft
from shiftcraft.cli import with_repeated_flags
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.reports.spreadsheet import write_csv
from shiftcraft.study.choices import GROUPS
from shiftcraft.study.store import LOGITS
from shiftcraft.sweep.fit import fit
from shiftcraft.use.predictions import image_files, predictions
from tests.pictures import write_domain
from tests.project import SMALL

SLOW_GROUPS = SMALL["skip_groups"]


def files_of(project, part):
    [record] = [each for each in project.records("manifest") if each["label"] == part]
    images = read_json(project.store.open(record["id"]) / "manifest.json")["images"]
    return [project.data / part.partition("-")[0] / image["name"] for image in images]


@pytest.mark.parametrize("w", [0, 0.25, 1])
def test_predictions_equal_the_workflows_own_logits(built, w):
    built.build("report", variants=["IhatS"], ws=[w])
    [record] = [r for r in built.records("predict") if re.search("IhatS.*away", r["label"])]
    stored = load_file(built.store.open(record["id"]) / LOGITS)
    expected = log_softmax(w * stored["target/image"] + (1 - w) * stored["target/shape"], axis=1)

    model, files = shiftcraft.load(built.results / "model"), files_of(built, "away-test")
    arrays = np.array([Image.open(file) for file in files])
    tensor = torch.from_numpy(arrays).permute(0, 3, 1, 2)
    assert isinstance(model, torch.nn.Module)
    for images in (tensor, tensor / 255):
        np.testing.assert_allclose(model(images), expected, atol=1e-5)
    for images in (files, arrays, map(Image.open, files)):
        labels, confidences = zip(*model.predict(images), strict=True)
        assert labels == tuple(["bar", "box"][index] for index in expected.argmax(1))
        np.testing.assert_allclose(confidences, np.exp(expected.max(1)), atol=1e-5)
    assert model.predict(files[0])[0][0] == labels[0]
    with pytest.raises(ValueError, match="do not normalise"):
        model(tensor / 255 - 0.5)


def test_an_unreadable_image_gets_an_empty_row_and_shifts_no_other(built):
    model, files = shiftcraft.load(built.results), image_files([built.data / "away"])
    whole, _ = predictions(model, files)
    files[1].write_text("broken")
    table, problems = predictions(model, files)
    assert table["label"].isna().tolist() == [index == 1 for index in range(6)]
    pd.testing.assert_frame_equal(table.drop(1), whole.drop(1), atol=1e-3)
    assert problems == [f"{files[1]}: is not a JPEG, PNG, WebP, BMP or TIFF image"]


def test_a_damaged_model_is_named(built):
    (built.results / "model/model.safetensors").write_bytes(b"cut")
    with pytest.raises(ShiftcraftError, match="is not a whole model"):
        shiftcraft.load(built.results / "model")


class Ink(torch.nn.Module):
    """A box takes more ink than a bar, which holds until a shift changes the brightness."""

    def forward(self, images):
        ink = (images.mean(1) > 0).float().mean((1, 2))
        return torch.stack([0.25 - ink, ink - 0.25], dim=1)


class Constant(torch.nn.Module):
    def forward(self, images):
        return torch.ones(len(images), 1) * torch.tensor([1.0, 0.0])


def test_the_audit_ranks_any_modules_and_leaves_declared_groups_out(project):
    models = {"constant": Constant().train(), "ink": Ink()}
    options = {"trained_with": ["artistic", "blur"], "size": 20, "cores": 1}
    table = shiftcraft.audit(models, project.data / "away", **options).set_index("model")
    groups = [group for group in GROUPS if group not in options["trained_with"]]
    assert table.index.tolist() == ["ink", "constant"]
    assert table.columns.tolist() == ["standard", "augmented", *groups]
    assert set(table.loc["constant"]) == {50}
    assert 50 < table.loc["ink", "augmented"] < table.loc["ink", "standard"] == 100
    assert table.loc["ink", "augmented"] == pytest.approx(table.loc["ink", groups].mean())
    assert models["constant"].training
    swapped = shiftcraft.audit(Ink(), project.data / "away", classes=["box", "bar"], **options)
    assert swapped["standard"].item() == 0


def test_the_audit_gives_the_workflows_scores(built, tmp_path):
    built.build("report", variants=["IS"], ws=[0.5], epochs=12)
    (tmp_path / "val.txt").write_text(
        "".join(f"{f} {f.parent.name}\n" for f in files_of(built, "home-val"))
    )
    model = shiftcraft.load(built.results)
    table = shiftcraft.audit(model, tmp_path / "val.txt", trained_with=SLOW_GROUPS, cores=1)
    scores = ["standard", "augmented"]
    pd.testing.assert_frame_equal(table[scores], built.table("candidates")[scores])


def test_the_audit_never_scores_training_images(tmp_path):
    write_domain(tmp_path / "train", labels=["box", "bar"])
    with pytest.raises(ShiftcraftError, match="only training images"):
        shiftcraft.audit(Constant(), tmp_path)
    write_domain(tmp_path / "test", count=1, labels=["bar"])
    options = {"classes": ["bar", "box"], "trained_with": SLOW_GROUPS, "cores": 1}
    assert shiftcraft.audit(Constant(), tmp_path, **options)["standard"].item() == 100


def test_the_audit_refuses_what_it_would_get_wrong(built, tmp_path):
    built.build("model", variants=["IhatS"])
    with pytest.raises(ShiftcraftError, match="trained with these very shifts"):
        shiftcraft.audit(shiftcraft.load(built.results), built.data / "away")
    with pytest.raises(ShiftcraftError, match="in the order of the model's outputs"):
        shiftcraft.audit(Ink(), write_domain(tmp_path / "numbered", labels=["2", "10"]))
    three = write_domain(tmp_path / "three", count=1, labels="abc")
    with pytest.raises(ShiftcraftError, match="2 outputs for 3 classes"):
        shiftcraft.audit(Ink(), three, trained_with=SLOW_GROUPS, cores=1)


def test_the_report_is_offline_and_keeps_names_as_text(project):
    name = "<img src=x onerror=alert(1)>{{7*7}}"
    shutil.move(project.data / "home/bar", project.data / "home" / name)
    (project.data / "home/box/<b>.png").touch()
    project.build("report", skip_unreadable=True, datasets={"toy": {"source": "home"}})
    page = (project.results / "report.html").read_text()
    assert "&lt;img src=x onerror=alert(1)&gt;{{7*7}}" in page
    assert "box/&lt;b&gt;.png is empty" in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)', page))
    assert "the runner-up" in page
    assert "foresee the targets" not in page
    assert project.table("table4")["validation"].tolist() == ["standard", "augmented"]


def test_names_cannot_become_formulas(tmp_path):
    table = pd.DataFrame({"=a": ["=1+1", "@x", "-1", "-1+A1", "dog"], "n": -0.5})
    write_csv(table, tmp_path / "a.csv")
    found = pd.read_csv(tmp_path / "a.csv")
    assert found["'=a"].tolist() == ["'=1+1", "'@x", "-1", "'-1+A1", "dog"]
    assert set(found["n"]) == {-0.5}


def test_fit_writes_neither_among_the_images_nor_into_a_foreign_folder(project, tmp_path):
    (tmp_path / "foreign").mkdir()
    (tmp_path / "foreign/candidates.csv").write_text("mine")
    home, before = project.data / "home", sorted(tmp_path.rglob("*"))
    for targets, out, settings, message in [
        ([], tmp_path / "foreign", {}, "fit did not write"),
        ([], home / "run", {}, "lies inside the images"),
        ([home], tmp_path / "new", {}, "named twice"),
        ([tmp_path / "absent"], tmp_path / "new", {}, "correct the path"),
        ([], tmp_path / "new", {"epoch": 1}, "did you mean 'epochs'"),
    ]:
        with pytest.raises(ShiftcraftError, match=message):
            fit([home], targets, out, settings, None)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_flag_may_take_several_values():
    words = "fit a --target b c --out d --cores 2".split()  # noqa: SIM905
    assert " ".join(with_repeated_flags(words)) == "fit a --target b --target c --out d --cores 2"
