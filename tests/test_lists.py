import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftcraft.data.lists import Entry, read_list
from shiftcraft.errors import ShiftcraftError

EXPECTED = [Entry("my pets/a 1.jpg", "hot dog"), Entry("b.PNG", "猫")]


def read(tmp_path, content):
    path = tmp_path / "list.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_list(path)


@pytest.mark.parametrize(
    "text",
    [
        "my pets/a 1.jpg,hot dog\nb.PNG,猫",
        "my pets/a 1.jpg hot dog\nb.PNG   猫\n",
        "path label\nmy pets/a 1.jpg hot dog\nb.PNG\t猫\n",
        "my pets/a 1.jpg\thot dog\n\n\nb.PNG\t猫\n",
        "\ufeffPath;LABEL\r\nmy pets\\a 1.jpg;hot dog\r\n;\r\n.\\b.PNG;猫\r\n",
        'label, file\n"hot dog", "my pets/a 1.jpg"\n 猫 , ./b.PNG \n',
        "My pets,,\n\n,Image,Class Name,notes\n0,my pets/a 1.jpg,hot dog,\n1,b.PNG,猫,asleep\n",
        "path,label,\nmy pets/a 1.jpg,hot dog,\npath,label,\n# a note\nb.PNG,猫,\n",
    ],
)
def test_lists_as_people_save_them_read_alike(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_a_split_column_is_honoured(tmp_path):
    entries = read(tmp_path, "path,label,Split\na.jpg,x,Train\nb.jpg,x,validation\nc.jpg,x,test")
    assert [entry.part for entry in entries] == ["train", "val", "test"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.jpg,dog,3\n", "which of .* is the label"),
        ("a.jpg,dog\nb.jpg\nc,cat\nd.jpg,hot,dog\n", "(?s)line 2.*line 3.*line 4"),
        ("a,dog\nb.jpg,dog\n", "line 1"),
        ("path,label,split\na.jpg,x,holdout", "'holdout'; use train, val or test"),
        ("a.jpg 0 photo\n", "which of .* is the label"),
        ('a.jpg,dog\nb.jpg,"dog\nc.jpg,cat\n', "line 2"),
        ("nothing here", "names no image"),
        ("a.jpg,café".encode("cp1252"), "save it as CSV UTF-8"),
        ("a.jpg,dog".encode("utf-16"), "save it as CSV UTF-8"),
    ],
)
def test_doubtful_lists_are_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(ShiftcraftError, match=message):
        read(tmp_path, content)


words = st.text("aé猫{}'\",; ", min_size=1, max_size=8).map(lambda word: f"x{word}x")


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter):
    path, entries = tmp_path_factory.mktemp("list") / "a.csv", [(f"{n}.png", c) for n, c in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("path", "label"), *entries])
    assert read_list(path) == [Entry(*entry) for entry in entries]
