"""Methods and shift groups from files, the rivals among them, in whole studies."""

import numpy as np
import pytest

import shiftcraft
from shiftcraft.data.pack import Pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.models.networks import Network
from shiftcraft.study.choices import BACKBONES, Backbone
from shiftcraft.study.variants import RIVALS
from tests.project import ROOT
from tests.test_sources import held_out_runs, studies

SMOOTH = """from torch.nn.functional import cross_entropy
from shiftcraft import Method

class Smooth(Method):
    def loss(self, pictures, labels):
        return cross_entropy(self.logits(pictures), labels, label_smoothing=0.1)
"""


@pytest.fixture
def small_resnet(monkeypatch):
    monkeypatch.setitem(BACKBONES, "tiny_resnet", Backbone("test_resnet", 1, 1, 1, False))
    return {"backbones": ["tiny_resnet"], "size": 32, "epochs": 1, "batch_size": 16}


def test_figure5_scores_no_rival_on_what_it_trained_with_and_gives_both_figures(
    project, small_resnet
):
    made = project.build("figure5", **small_resnet, variants=["I", *RIVALS], lrs=[0.001])
    # With the toy's two groups, SelfReg and SagNet overlap one fold, and the others both.
    assert made["train"] == 1 + 2 * 2 + 3 * 3
    for name in RIVALS:
        runs = held_out_runs(project, name)
        assert runs.keys() == {"contrast", "convolutional"}
        assert not any(group in run["params"]["allowed"] for group, run in runs.items())
    assert held_out_runs(project, "ACVC")["contrast"]["params"]["allowed"] == ["convolutional"]
    numbers = project.table("figure5")
    assert numbers["validation"].tolist() == ["standard", "augmented_no_tcv", "augmented"]
    assert numbers["accuracy"].notna().all()


def test_a_model_of_l2d_is_delivered_with_its_embedding(project):
    project.build("report", variants=["L2D"], epochs=1, lrs=[0.001])
    model = shiftcraft.load(project.results / "model")
    assert model.network.head[0].out_features == 512
    files = sorted(project.data.glob("away/*/*.png"))
    hits = [
        label == file.parent.name
        for (label, _), file in zip(model.predict(files), files, strict=True)
    ]
    assert 100 * np.mean(hits) == pytest.approx(project.table("candidates")["away"][0], abs=1e-3)
    with pytest.raises(ShiftcraftError, match="set trained-with to contrast convolutional"):
        shiftcraft.audit(model, project.data / "away")


def test_the_example_is_a_candidate_and_a_method_skips_backbones_that_do_not_suit(
    project, small_resnet
):
    settings = small_resnet | {"methods": {"MixStyle": str(ROOT / "examples/mixstyle.py")}}
    settings |= {"backbones": ["lenet", "tiny_resnet"], "variants": ["I", "MixStyle"], "epochs": 3}
    project.build(
        "table2",
        **settings,
        skip_groups=[
            "arithmetic",
            "artistic",
            "blur",
            "edges",
            "geometric",
            "segmentation",
            "weather",
        ],
    )
    table = project.table("table2")
    assert table["method"].tolist() == ["I w=1", "I w=1", "MixStyle"]
    assert table["accuracy"].notna().all()
    runs = [own for own in project.records("train") if own["params"]["timm_name"]]
    losses = {
        own["label"].replace("-lr0.02-seed0", ""): [e["loss"] for e in own["history"]]
        for own in runs
    }
    assert losses["tiny_resnet-I"] == pytest.approx(losses["tiny_resnet-MixStyle-without-fold1"])
    assert losses["tiny_resnet-I"] != pytest.approx(losses["tiny_resnet-MixStyle"])


def test_editing_a_method_trains_its_runs_again_and_no_others(project):
    (file := project.folder / "smooth.py").write_text(SMOOTH)
    settings = {"methods": {"Smooth": "smooth.py"}, "variants": ["I", "Smooth"]}
    assert project.build("report", **settings)["train"] == 2
    assert "Smooth" in (project.results / "report.html").read_text()
    file.write_text(SMOOTH, encoding="utf-8-sig", newline="\r\n")
    assert not project.build(**settings)
    file.write_text(SMOOTH.replace("0.1", "0.2"))
    assert project.build(**settings)["train"] == 1

    project.build("model", **settings | {"variants": ["Smooth"]})
    file.unlink()
    assert isinstance(shiftcraft.load(project.results / "model").network, Network)


def test_a_shift_group_of_ones_own_is_trained_with_held_out_and_keyed(project):
    file, settings = project.folder / "glare.py", {"shift_groups": {"glare": "glare.py"}}
    file.write_text("def shift(image, rng):\n    return 255 - image\n")
    project.build("report", **settings)
    packs = {
        r["label"]: Pack(project.store.open(r["id"]))
        for s in ("pack", "shift")
        for r in project.records(s)
    }
    assert np.array_equal(packs["home-val-glare"][0], 255 - packs["home-val"][0])
    assert held_out_runs(project, "IhatS")["glare"]["label"].endswith("without-fold2")
    file.write_text("def shift(image, rng):\n    return image // 2\n")
    made = project.build(**settings)
    assert (made["shift"], made["train"]) == (2, 2)
    file.write_text("def shift(image, rng):\n    return image / 2\n")
    with pytest.raises(ShiftcraftError, match=r"glare gave float64 .* return uint8"):
        project.build(**settings)


def test_a_method_joins_the_variants_unless_they_are_listed(tmp_path):
    (file := tmp_path / "smooth.py").write_text(SMOOTH)
    assert studies(methods={"Smooth": file})[0].settings.variants[-2:] == ["IhatS", "Smooth"]
    assert studies(methods={"Smooth": file}, variants="I")[0].settings.variants == ["I"]
    table2 = studies("mini_domainnet", "table2", budget="paper")[0]
    assert table2.settings.variants == ["I", "IhatS", *RIVALS[:4]] and not table2.overrides


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("Smooth", None, "there is no file"),
        ("Smooth", "class Smooth(Method:\n", r"not valid Python.*line 1"),
        ("Smoth", SMOOTH, "has no class Smoth; did you mean 'Smooth'"),
        ("ACVC", SMOOTH, "'ACVC' is taken"),
        ("Smooth", SMOOTH + "    overlaps = ['colour']\n", "did you mean 'color'"),
        ("Smooth", SMOOTH + "    overlaps = GROUPS\n", "as plain values"),
        ("Smooth", SMOOTH + "    batch_size = 0\n", "batch_size of Smooth .* equal to 1"),
    ],
)
def test_a_faulty_method_is_refused_before_any_job(tmp_path, name, text, message):
    if text:
        (tmp_path / "own.py").write_text(text)
    with pytest.raises(ShiftcraftError, match=message):
        studies(methods={name: tmp_path / "own.py"})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("overlaps = ('contrast')", r"only if self.allows\('contrast'\)"),
        ("def setup(self): self.network.backbone[2] = nn.Tanh()", "changes the network's layers"),
        ("def pictures(self, image, rng): return [image]", r"uint8 arrays of shape \(16, 16, 3\)"),
        ("pass\nclass Smooth(RandConv): pass", r"Smooth inherits \w+, which planning cannot see"),
    ],
)
def test_a_method_that_would_be_scored_wrongly_stops(project, body, message):
    imports = "from torch import nn\nfrom shiftcraft.methods.rivals.randconv import RandConv\n"
    (project.folder / "own.py").write_text(f"{imports}{SMOOTH}    {body}\n")
    with pytest.raises(ShiftcraftError, match=message):
        project.build("model", methods={"Smooth": "own.py"}, variants="Smooth", epochs=1)


def test_a_method_keeps_its_optimisers_rates_and_imports_its_neighbours(project):
    (project.folder / "lib").mkdir()
    (project.folder / "lib/neighbour.py").write_text("from torch.optim import SGD\n")
    own = "    def new_optimiser(self):\n        return SGD(self.weights, lr=0)\n"
    (project.folder / "lib/own.py").write_text(f"from neighbour import SGD\n{SMOOTH}{own}")
    project.build(methods={"Smooth": "lib/own.py"}, variants="Smooth", crop=False, flip=False)
    first, second = project.records("train")[0]["history"]
    assert first["loss"] == pytest.approx(second["loss"])


def test_a_variant_that_does_not_suit_is_refused_if_the_user_chose_it():
    assert studies("digits", "figure5")
    with pytest.raises(ShiftcraftError, match="for figure8 only"):
        studies(variants=["ISl2d"])
    with pytest.raises(ShiftcraftError, match="SagNet needs a ResNet"):
        studies("digits", variants=["SagNet"])
