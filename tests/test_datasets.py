import hashlib
import io
import shutil
import tarfile
import zipfile
from functools import partial

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from shiftcraft.data.archives import unpack
from shiftcraft.data.splits import Sample, leaks, seeded_split
from shiftcraft.data.survey import Survey
from shiftcraft.errors import ShiftcraftError
from shiftcraft.files import read_json
from shiftcraft.study.configuration import Configuration
from shiftcraft.study.store import Store
from tests.pictures import write_domain
from tests.project import ROOT, TOY, Project


def own(source, **targets):
    paths = {name: str(path) for name, path in {"home": source, **targets}.items()}
    return {"toy": {"source": "home", "targets": list(targets), "paths": paths}}


def survey(project, name="toy", **config):
    config = TOY | {"data_dir": project.folder / "data"} | config
    return Survey(Configuration(ROOT / "config", config).study(name), project.store)


def packed(project):
    """The pixels and labels of each pack."""
    files = ("images.bin", "labels.npy")
    return {
        record["label"]: [(project.store.open(record["id"]) / f).read_bytes() for f in files]
        for record in project.records("pack")
    }


def littered(home):
    for junk in (".DS_Store", "bar/Thumbs.db", "bar/._0.png", "__MACOSX/bar/0.png", "README.txt"):
        (home / junk).parent.mkdir(parents=True, exist_ok=True)
        (home / junk).write_text("Not an image.")
    write_domain(home / ".ipynb_checkpoints", seed=9)
    return home


def renamed(home):
    for number, file in enumerate(sorted(home.glob("*/*.png"), reverse=True)):
        (file.parent / "day {1}").mkdir(exist_ok=True)
        Image.open(file).save(file.parent / "day {1}" / f'it\'s "猫" $({number}).BMP')
        file.unlink()
    return home


def linked(home):
    (links := home.with_name("links")).mkdir()
    for label in ("bar", "box"):
        (links / label).symlink_to(home / label)
    (home / "bar/loop").symlink_to(links)
    return links


def listed(home):
    lines = [f"{file.relative_to(home)};{file.parent.name}" for file in home.glob("*/*.png")]
    (home / "labels.csv").write_text("\r\n".join(["File;Label", *lines]), encoding="utf-8-sig")
    return home / "labels.csv"


def archived(kind, layout, home):
    layout(home)
    return shutil.make_archive(home.with_name("all of it"), kind, home.parent, home.name)


@pytest.mark.parametrize(
    "layout",
    [
        littered,
        renamed,
        linked,
        listed,
        partial(archived, "zip", littered),
        partial(archived, "gztar", listed),
    ],
)
def test_every_layout_packs_the_same_images(tmp_path, layout):
    clean, other = Project(tmp_path / "clean"), Project(tmp_path / "other")
    clean.build("datasets", datasets=own(write_domain(tmp_path / "a")))
    other.build("datasets", datasets=own(layout(write_domain(tmp_path / "b"))))
    assert packed(other) == packed(clean)
    assert packed(clean).keys() == {"home-train", "home-val"}


@pytest.mark.parametrize("name", ["toy", "TOY", "toy/anything"])
def test_an_archive_in_data_dir_is_used_and_left_as_it_is(built, name):
    shutil.move(built.data, built.folder / "raw/kfold")
    archive = shutil.make_archive(built.folder / "data" / name, "zip", built.folder / "raw")
    assert built.build() == {"dataset": 1}
    assert [str(file) for file in (built.folder / "data").rglob("*.*")] == [archive]


def test_train_and_val_folders_are_the_split_and_their_overlap_is_reported(project, tmp_path):
    write_domain(tmp_path / "own/Train", count=4)
    write_domain(tmp_path / "own/valid", count=1)
    write_domain(tmp_path / "own/test", seed=5)
    (tmp_path / "own/docs").mkdir()
    domain = survey(project, datasets=own(tmp_path / "own")).domain("home")
    assert domain.split == "given"
    assert [part.images for part in domain.parts.values()] == [8, 2]
    assert domain.leaked == [[f"Train/{c}/0.png", f"valid/{c}/0.png"] for c in ("bar", "box")]


def test_a_class_may_be_called_train(project):
    (project.data / "home/bar").rename(project.data / "home/train")
    assert survey(project).domain("home").classes == ["box", "train"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("notes.txt", "bar/0.png blurry\nbox/1.png dark", "notes.txt, and they disagree"),
        ("train/bar/0.png", "", "holds images but is not train, val or test"),
        ("bar/phone.HEIC", "?", "phone.HEIC is not a JPEG"),
        ("0.png", "", "these images have no class"),
    ],
)
def test_a_doubtful_folder_is_refused_with_the_cause(project, file, content, message):
    (path := project.data / "home" / file).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    with pytest.raises(ShiftcraftError, match=message):
        survey(project).domain("home")


def test_a_target_that_lacks_a_class_keeps_the_sources_numbers(project):
    shutil.rmtree(project.data / "away/bar")
    assert {label for _, label, _ in survey(project).domain("away").rows["test"]} == {1}


def test_all_problems_are_reported_together_before_any_job(project):
    (project.data / "home/bar/0.png").write_bytes(b"")
    (project.data / "home/bar/gone.png").symlink_to("nowhere")
    (project.data / "away/box/1.png").write_text("<html>")
    write_domain(project.data / "home", count=1, labels=["rare"])
    write_domain(project.data / "away", labels=["alien"])
    with pytest.raises(ShiftcraftError) as raised:
        project.build()
    for problem in ("0.png is empty", "gone.png is missing", "1.png is not a JPEG"):
        assert problem in str(raised.value)
    assert "class 'rare'" in str(raised.value)
    assert "class 'alien' that the source lacks" in str(raised.value)
    assert not list(project.store.local_ids())


def test_classes_that_differ_only_in_spelling_are_questioned(project):
    write_domain(project.data / "home", seed=4, labels=["Bar"])
    with pytest.raises(ShiftcraftError, match="differ only in spelling"):
        survey(project).domain("home")


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 30)), min_size=1, max_size=80),
    st.integers(0, 99),
)
def test_a_seeded_split_is_stratified_and_never_divides_identical_images(images, seed):
    samples = [Sample(c, str(pixels), "", f"{i}.png", None) for i, (c, pixels) in enumerate(images)]
    split = seeded_split(samples, 0.2, seed)
    assert not leaks(split)
    assert {s.label for s in split if s.part == "val"} == {s.label for s in samples}
    assert seeded_split(samples[::-1], 0.2, seed) == split[::-1]


def test_real_pacs_has_the_official_split(shared, project):
    photo = survey(project, "pacs", data_dir=shared / "data").domain("photo")
    assert photo.split == "official"
    assert [part.images for part in photo.parts.values()] == [1499, 171]


def test_entries_that_point_outside_an_archive_are_all_named(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped,
        tarfile.open(tmp_path / "a.tar", "w") as tar,
    ):
        for name in ("fine/a.png", "../up.png", "fine/../../also.png"):
            zipped.writestr(name, "")
            tar.addfile(tarfile.TarInfo(name), io.BytesIO())
    for name in ("a.zip", "a.tar"):
        with pytest.raises(ShiftcraftError, match=r"(?s)outside.*\.\./up\.png.*also\.png"):
            unpack(tmp_path / name, tmp_path / "out/raw")
    assert not list((tmp_path / "out").rglob("*.png"))


def test_a_cut_archive_is_named(project):
    archive = project.folder / "a.tar.gz"
    shutil.make_archive(project.folder / "a", "gztar", project.data / "home")
    archive.write_bytes(archive.read_bytes()[:3000])
    with pytest.raises(ShiftcraftError, match=r"a\.tar\.gz cannot be unpacked"):
        project.build(datasets=own(archive))


@pytest.fixture
def published(project, site):
    """The toy dataset as PACS is published, served on loopback and gone from data_dir."""
    site, address = site
    files = sorted(project.data.glob("*/*/*.png"))
    rows = [
        {
            "image": {"bytes": file.read_bytes(), "path": file.name},
            "domain": file.parts[-3],
            "label": ["bar", "box"].index(file.parts[-2]),
        }
        for file in files
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), site / "images.parquet")
    for part, numbers in (("train", range(1, 6)), ("val", [0])):
        lines = [f"home/{c}/{n}.png {c}\n" for c in ("bar", "box") for n in numbers]
        (site / f"home_{part}.csv").write_text("".join(lines))
    shutil.rmtree(project.data)

    downloads = {
        "splits/" * (file.suffix == ".csv") + file.name: {
            "url": f"{address}/{file.name}",
            "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
        }
        for file in site.iterdir()
    }
    described = TOY["datasets"]["toy"] | {"classes": ["bar", "box"], "downloads": downloads}
    return site, {"toy": described}


def test_an_absent_dataset_is_downloaded_with_its_official_split(project, published):
    _, datasets = published
    project.snakemake("results/toy/datasets.json", datasets=datasets, variants=["I"])
    inventory = read_json(project.results / "datasets.json")
    counts = {each["name"]: each["images"] for each in inventory["sets"]}
    assert inventory["split"] == "official"
    assert [counts[name] for name in ("home-train", "home-val", "away-test")] == [10, 2, 6]
    assert (project.data / "images.parquet").exists()


@pytest.mark.parametrize(("served", "cause"), [(None, "404"), (b"other", "does not match")])
def test_a_failed_download_says_where_to_put_the_file(project, published, served, cause):
    site, datasets = published
    genuine = (site / "images.parquet").rename(site / "moved")
    if served:
        (site / "images.parquet").write_bytes(served)
    message = rf"(?s)/images\.parquet.*{cause}.*save it as data/toy/images\.parquet"
    with pytest.raises(ShiftcraftError, match=message):
        project.build("datasets", datasets=datasets)
    assert not (project.data / "images.parquet").exists()
    shutil.copy(genuine, project.data / "images.parquet")
    assert project.build("datasets", datasets=datasets)["pack"] == 3


def test_a_different_file_of_the_same_name_is_never_replaced(project, published):
    project.data.mkdir()
    (project.data / "images.parquet").write_text("mine")
    with pytest.raises(ShiftcraftError, match="differs from"):
        project.build("datasets", datasets=published[1])
    assert (project.data / "images.parquet").read_text() == "mine"


def test_without_data_the_error_says_where_it_belongs(tmp_path):
    with pytest.raises(ShiftcraftError, match="data/toy; put it there or set data_dir"):
        Project(tmp_path).build()
    assert not list(Store(tmp_path / "store").local_ids())
