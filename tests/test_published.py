"""Each published dataset, as a few generated files in its real layout."""

import bz2
import gzip
import io
import json
import shutil
import struct
from itertools import product

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
import yaml
from PIL import Image
from scipy.io import savemat

from shiftcraft.data.pack import Pack
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.sweep.planner import AwaitsJob
from tests.project import ROOT, Project, build

DIGITS = np.arange(30) % 10
OBJECTS = yaml.safe_load((ROOT / "config/datasets/imagenet16.yaml").read_text())["classes"]


def described(name):
    return yaml.safe_load((ROOT / f"config/datasets/{name}.yaml").read_text())


def marked(mark, number, side=16):
    """An image whose corner tells where it belongs, and that differs from the others."""
    image = np.random.default_rng([mark, number]).integers(256, size=(side, side), dtype=np.uint8)
    image[0, :2] = mark, 0
    return image


def png(mark, number):
    Image.fromarray(marked(mark, number)).convert("RGBA").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def put_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)


def zipped(folder, archive, kind="zip"):
    shutil.make_archive(archive, kind, folder.parent, folder.name)
    shutil.rmtree(folder)


def build_offline(project, name, result, changes=None, **config):
    """Nothing is ever fetched from a real host."""
    offline = {file: own | {"url": None} for file, own in described(name)["downloads"].items()}
    datasets = {name: {"downloads": offline} | (changes or {})}
    config = {"datasets": datasets, "variants": ["I"], "check_counts": False} | config
    project.build(result, name, **config)
    return project.folder / "results" / name


def smoke_table(project, name, result, changes=None, **config):
    results = build_offline(project, name, result, changes, budget="smoke", **config)
    return pd.read_csv(results / f"{result}.csv")


def ingest(project, name, changes=None, **config):
    """Each pack's (mark, label) pairs."""
    build_offline(project, name, "datasets", changes, **config)
    packs = {r["label"]: Pack(project.store.open(r["id"])) for r in project.records("pack")}
    return {
        label: sorted(
            (int(image[0, 0, 0]), int(y)) for image, y in zip(pack, pack.labels, strict=True)
        )
        for label, pack in packs.items()
    }


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path)


def write_mnist(home):
    pixels = np.stack([marked(digit, n, 28) for n, digit in enumerate(DIGITS)]).tobytes()
    images = struct.pack(">4I", 2051, 30, 28, 28) + pixels
    labels = struct.pack(">2I", 2049, 30) + bytes(DIGITS.tolist())
    put(home / "MNIST/raw/train-images-idx3-ubyte.gz", gzip.compress(images))
    put(home / "MNIST/raw/train-images-idx3-ubyte", images)
    put(home / "MNIST/raw/train-labels-idx1-ubyte.gz", gzip.compress(labels))


@pytest.fixture
def digits(empty):
    write_mnist(home := empty.folder / "data/digits")
    colour = np.stack([np.dstack([marked(digit, 0, 32)] * 3) for digit in range(10)], axis=3)
    savemat(home / "test_32x32.mat", {"X": colour, "y": np.c_[[10, *range(1, 10)]]})
    savemat(home / "synth_test_32x32.mat", {"X": colour[:20], "y": np.c_[range(10)]})
    savemat(home / "synth_test_32x32_small.mat", {})
    lines = [
        f"{digit + 1} "
        + " ".join(f"{i}:{v / 127.5 - 1:.6f}" for i, v in enumerate(marked(digit, 0).flat, 1))
        for digit in range(10)
    ]
    put(home / "usps.t.bz2", bz2.compress("\n".join(lines).encode()))
    for number in range(10):
        put(home / f"mnist_m/mnist_m_test/{number:08}.png", png(9 - number, 0))
    labels = "".join(f"{number:08}.png {9 - number}\n" for number in range(10))
    put(home / "mnist_m/mnist_m_test_labels.txt", labels)
    zipped(home / "mnist_m", home / "mnist_m", "gztar")
    return home


EACH_DIGIT = [(digit, digit) for digit in range(10)]


def test_digits_get_their_true_labels_and_only_the_first_of_mnist_train(empty, digits):
    domains = described("digits")["domains"]
    domains["mnist"]["first"] = 20
    before = sorted(digits.rglob("*"))
    parts = ["mnist-train", "mnist-val", "svhn-test", "mnist_m-test", "syn-test", "usps-test"]
    assert ingest(empty, "digits", {"domains": domains}) == dict.fromkeys(parts, EACH_DIGIT)
    assert sorted(digits.rglob("*")) == before
    shutil.rmtree(digits)
    assert ingest(empty, "digits", {"domains": domains}) == dict.fromkeys(parts, EACH_DIGIT)


def test_a_domain_that_was_recalled_is_read_once_another_result_has_it_unpacked(empty, digits):
    config = {"targets": [], "check_counts": False, "variants": ["I"]}
    config |= {"datasets": {"digits": {"downloads": {}}}}
    empty.build("table4", "digits", **config)
    for stage in ("dataset", "pack"):
        shutil.rmtree(empty.store.local / stage)
    with empty.planner(**config) as planner:
        with pytest.raises(AwaitsJob):
            planner.needs("digits", "figure10")
        assert planner.needs("digits", "table4") is None
        build(planner, "digits", "figure10")
    assert (empty.folder / "results/digits/figure10.png").exists()


def test_digits_as_hugging_face_keeps_them(empty):
    write_mnist(home := empty.folder / "data/digits")
    rows = [
        {"image": {"bytes": png(digit, 0), "path": None}, "label": digit} for digit in range(10)
    ]
    put_table(home / "svhn/cropped_digits/test-00000-of-00001.parquet", rows)
    put_table(home / "data/test-00000-of-00001-ba3ad971b105ff65.parquet", rows[:5])
    packs = ingest(empty, "digits", targets=["svhn", "mnist_m"])
    assert (packs["svhn-test"], packs["mnist_m-test"]) == (EACH_DIGIT, EACH_DIGIT[:5])


def test_a_domain_of_another_size_than_is_published_is_refused(empty, digits):
    with pytest.raises(ShiftcraftError, match=r"mnist has 30 images.*10,000 are published"):
        ingest(empty, "digits", check_counts=True)


def test_an_absent_target_is_named_with_the_way_to_do_without(empty, digits):
    (digits / "test_32x32.mat").unlink()
    with pytest.raises(ShiftcraftError, match=r"(?s)lacks test_32x32\.mat.*=\[mnist_m,syn,usps\]"):
        ingest(empty, "digits")


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("usps", "usps.t.bz2"),
        ("svhn", "test_32x32.mat"),
        ("syn", "MNIST/raw/train-images-idx3-ubyte"),
    ],
)
def test_a_cut_file_is_named(empty, digits, target, name):
    put(digits / name, (digits / name).read_bytes()[:400])
    with pytest.raises(ShiftcraftError, match=f"{name}.*cannot be read as"):
        ingest(empty, "digits", targets=[target])


def test_fashion_mnist_beside_mnist_is_not_taken_for_it(empty, digits):
    shutil.copytree(digits / "MNIST", digits / "FashionMNIST")
    with pytest.raises(ShiftcraftError, match=r"(?s)several places.*FashionMNIST"):
        ingest(empty, "digits")


def write_listed(images, lists, domain, classes, prefix="", spelling=str):
    """Four training images and one test image a class, under numbers that are not alphabetical."""
    for part, numbers in (("train", range(4)), ("test", [4])):
        lines = []
        for label, name in enumerate(classes):
            for number in numbers:
                mark = label + 100 * (part == "test")
                put(images / domain / spelling(name) / f"{number}.jpg", png(mark, number))
                lines.append(f"{prefix}{domain}/{name}/{number}.jpg {len(classes) - label}\n")
        put(lists / f"{domain}_{part}.txt", "".join(lines))


def test_mini_domainnet_takes_its_listed_classes_and_fetches_only_what_is_lacking(empty, site):
    home, served, address = empty.folder / "data/mini_domainnet", *site
    for domain, place in (("real", home), ("sketch", served), ("clipart", served)):
        write_listed(place, served / "domainnet/splits_mini", domain, ["alarm_clock", "zebra"])
        write_listed(place, home / "splits", domain, ["alarm_clock", "zebra", "not_in_mini"])
    zipped(served / "domainnet", served / "splits_mini")
    zipped(served / "sketch", served / "sketch")
    downloads = described("mini_domainnet")["downloads"]
    local = {
        "downloads": {name: own | {"url": f"{address}/{name}"} for name, own in downloads.items()}
    }
    assert ingest(empty, "mini_domainnet", local, targets=["sketch"]) == {
        "real-train": [(0, 0)] * 3 + [(1, 1)] * 3,
        "real-val": [(0, 0), (1, 1)],
        "sketch-test": [(0, 0)] * 4 + [(1, 1)] * 4 + [(100, 0), (101, 1)],
    }
    assert {file.name for file in home.glob("*.zip")} == {"splits_mini.zip", "sketch.zip"}
    table = smoke_table(empty, "mini_domainnet", "table2", targets=["sketch"])
    assert table.dropna(subset="sketch")["paper_sketch"].tolist() == [38.36]
    with pytest.raises(
        ShiftcraftError, match=r"404.*\n.*save it as data/mini_domainnet/clipart\.zip"
    ):
        ingest(empty, "mini_domainnet", local, targets=["clipart"])


@pytest.mark.parametrize("spelling", [str, lambda name: name.replace(" ", "_")])
def test_nico_bears_nested_archives_spaces_and_cut_images(empty, spelling):
    home, classes = empty.folder / "data/nico", ["fishing rod", "hot air balloon"]
    outer = home / "DG_Benchmark"
    for domain in ("dim", "rock"):
        write_listed(
            home / "NICO_DG",
            outer / "NICO_DG_Benchmark_annotation",
            domain,
            classes,
            "NICO_DG/",
            spelling,
        )
    put(home / "NICO_DG/dim" / spelling(classes[0]) / "0.jpg", png(0, 0)[:200])
    zipped(home / "NICO_DG", outer / "NICO_DG_Benchmark")
    zipped(outer, outer)
    packs = ingest(empty, "nico", source="dim", targets="rock")
    assert packs["dim-train"] == [(0, 0)] * 3 + [(1, 1)] * 4
    assert packs["dim-val"] == [(100, 0), (101, 1)]
    assert len(packs["rock-test"]) == 10
    table = smoke_table(empty, "nico", "table4", {"source": "dim", "targets": ["rock"]})
    assert table["source"].tolist() == ["dim"] * 4 + ["rock"] * 4 + ["mean"] * 4


def test_nico_in_the_challenges_layout_gets_a_seeded_split(empty):
    home = empty.folder / "data/nico"
    write_listed(home / "train", empty.folder, "dim", ["cat", "dog"])
    put(home / "dg_label_id_mapping.json", json.dumps({"dog": 0, "cat": 1}))
    assert len(ingest(empty, "nico", source="dim", targets=[])["dim-train"]) == 6
    assert read_json(empty.folder / "results/nico/datasets.json")["split"] == "seeded"


@pytest.mark.parametrize("layout", ["wilds", "parquet"])
def test_camelyon17_keeps_every_target_patch_out_of_validation(empty, layout):
    home, tables = empty.folder / "data/camelyon17/camelyon17_v1.0", {}
    lines = [",patient,node,x_coord,y_coord,tumor,slide,center,split"]
    for number, (center, split, tumor) in enumerate(np.ndindex(5, 2, 2)):
        image, slide = png(10 * center + split, tumor), f"patient_{center:03}_node_4"
        lines.append(f"{number},{center:03},4,{number},32,{tumor},0,{center},{split}")
        if layout == "wilds":
            put(home / f"patches/{slide}/patch_{slide}_x_{number}_y_32.png", image)
            put(home / "metadata.csv", "\n".join(lines))
        part = "test" if center == 2 else "validation" if split or center == 1 else "train"
        tables.setdefault(part, []).append(
            {"image": {"bytes": image}, "label": tumor, "center": center}
        )
    for part, rows in tables.items() if layout == "parquet" else ():
        for shard in (0, 1):
            put_table(home / f"data/{part}-0000{shard}-of-00002.parquet", rows[shard::2])
    marks = {
        "hospitals_1_3-train": (0, 30, 40),
        "hospitals_1_3-val": (1, 31, 41),
        "hospital_4-test": (10, 11),
        "hospital_5-test": (20, 21),
    }
    expected = {name: [(mark, y) for mark in own for y in (0, 1)] for name, own in marks.items()}
    assert ingest(empty, "camelyon17") == expected
    table = smoke_table(empty, "camelyon17", "table4").dropna(subset="accuracy")
    assert table["paper_accuracy"].tolist() == [94.47, 78.73, 93.56, 14.83]


def test_a_camelyon17_table_without_hospitals_is_refused(empty):
    for part in ("train", "validation"):
        rows = [{"image": {"bytes": png(0, 0)}, "label": 0}]
        put_table(empty.folder / f"data/camelyon17/{part}-0.parquet", rows)
    with pytest.raises(ShiftcraftError, match="center"):
        ingest(empty, "camelyon17")


def test_imagenet16_samples_each_class_and_labels_the_stimuli_by_either_cue(empty):
    home = empty.folder / "data/imagenet16"
    for label, name in enumerate(OBJECTS):
        files = [f"n{2690373 + 2 * label + n % 2:08}_{n}.JPEG" for n in range(4)]
        put(home / f"16-class-ImageNet/image_names/{name}.txt", "\n".join(files))
        for number, file in enumerate(files):
            put(empty.folder / "ilsvrc" / file[:9] / file, png(label, number))
    for name in ("bear/bear1-oven2.png", "cat/cat10-bear3.png", "dog/dog1-dog2.png"):
        put(home / "stimuli/style-transfer-preprocessed-512" / name, png(len(name), 0))
    with pytest.raises(ShiftcraftError, match=r"(?s)lacks n02690373/.*image-net\.org"):
        ingest(empty, "imagenet16")
    (home / "train").symlink_to(empty.folder / "ilsvrc")
    domains = described("imagenet16")["domains"]
    domains["imagenet"]["per_class"] = 3
    packs = ingest(empty, "imagenet16", {"domains": domains}, targets=["shape", "texture"])
    assert sorted(packs["imagenet-train"] + packs["imagenet-val"]) == sorted(
        [(n, n) for n in range(16)] * 3
    )
    assert [OBJECTS[y] for _, y in packs["shape-test"]] == ["cat", "bear"]
    assert [OBJECTS[y] for _, y in packs["texture-test"]] == ["bear", "oven"]
    table = smoke_table(
        empty, "imagenet16", "figure8", {"domains": domains}, ws=[0, 1], variants=["IS", "ISl2d"]
    )
    assert table["variant"].tolist() == ["IS"] * 4 + ["ISl2d"] * 4
    assert table[["w", "lambda"]].to_numpy().tolist() == [[0, 0.5], [0, 1], [1, 0.5], [1, 1]] * 2


@pytest.mark.parametrize("layout", ["DomainBed", "JigenDG"])
def test_vlcs_counts_no_image_twice_and_names_its_numbered_classes(empty, layout):
    home, classes = empty.folder / "data/vlcs", described("vlcs")["classes"]
    named = {"CALTECH": "Caltech101", "LABELME": "LabelMe", "SUN": "SUN09", "PASCAL": "VOC2007"}
    parts = [["train", "full"]] * 3 + [["crossval", "full"], ["test"]]
    for (mark, domain), (y, label), number in product(
        enumerate(named), enumerate(classes), range(5)
    ):
        numbered = [f"{domain}/{part}/{y}" for part in parts[number]]
        for folder in numbered if layout == "JigenDG" else [f"{named[domain]}/{label}"]:
            put(home / "VLCS" / folder / f"{number}.png", png(10 * mark + y, number))
    zipped(home / "VLCS", home / "VLCS", "gztar")
    counts = {"counts": dict.fromkeys(described("vlcs")["counts"], 25)}
    packs = ingest(
        empty,
        "vlcs",
        counts,
        check_counts=True,
        leave_one_out=True,
        targets="voc",
        validation_share=0.1,
    )
    assert packs["voc-test"] == [(30 + y, y) for y in range(5)]
    assert packs["sun-train"] == [(20 + y, y) for y in range(5) for _ in range(3)]
    table = smoke_table(empty, "vlcs", "voting_table7", variants=["IRM"], targets="voc")
    assert table.filter(like="paper_").iloc[0].tolist() == ["alexnet", "IRM", 67.57]


@pytest.mark.parametrize(
    "folders",
    [
        ["Art", "Clipart", "Product", "Real World"],
        ["art/train", "clipart/train", "product/train", "real_world/train"],
    ],
)
def test_office_home_finds_each_spelling_and_sorts_its_classes_as_others_do(empty, folders):
    home = empty.folder / "data/office_home"
    for (mark, folder), (y, label) in product(enumerate(folders), enumerate(["TV", "Table"])):
        for number in range(5):
            own = folder.replace("train", "val") if number == 0 else folder
            put(home / "OfficeHome" / own / label / f"{number}.png", png(10 * mark + y, number))
    zipped(home / "OfficeHome", home / "OfficeHomeDataset_10072016")
    packs = ingest(empty, "office_home", leave_one_out=True, targets="art", validation_share=0.1)
    assert packs["real_world-train"] == [(30, 0)] * 3 + [(31, 1)] * 3
    assert packs["art-test"] == [(0, 0), (1, 1)]
