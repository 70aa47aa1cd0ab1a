import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from shiftcraft.data import images
from shiftcraft.data.images import UnreadableImage, evaluation_view, read_image, training_view
from shiftcraft.data.pack import Pack, decode, encode_compactly, encode_exactly, write_pack
from tests.pictures import scene

RGB = scene(0, 30, 40)
GREY = RGB[..., 0]


def reread(tmp_path, picture, name, **options):
    picture.save(tmp_path / name, **options)
    return read_image(tmp_path / name, 227)


@pytest.mark.parametrize("name", ["a.png", "a.PNG", "a.bmp", "a.tiff", "a.webp"])
def test_lossless_formats_give_the_same_pixels(tmp_path, name):
    np.testing.assert_array_equal(reread(tmp_path, Image.fromarray(RGB), name, lossless=True), RGB)


@pytest.mark.parametrize(
    ("picture", "name"),
    [
        (Image.fromarray(GREY), "grey.png"),
        (Image.fromarray(GREY).convert("P"), "palette.png"),
        (Image.fromarray(GREY).convert("CMYK"), "cmyk.tiff"),
        (Image.fromarray(GREY.astype(np.uint16) * 257), "deep.png"),
        (Image.fromarray(GREY.astype(np.uint16) * 257), "deep.tiff"),
        (Image.fromarray(GREY).convert("RGBA"), "opaque.png"),
    ],
)
def test_every_mode_gives_the_same_grey(tmp_path, picture, name):
    np.testing.assert_array_equal(reread(tmp_path, picture, name), np.dstack([GREY] * 3))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white(tmp_path, mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert (reread(tmp_path, Image.new(mode, (5, 5)), "a.png", **options) == 255).all()


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.webp"])
def test_exif_rotation_is_applied(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = Image.fromarray(np.rot90(RGB))
    np.testing.assert_array_equal(reread(tmp_path, turned, name, exif=exif, lossless=True), RGB)


@pytest.mark.parametrize(
    ("shape", "stored"), [((500, 1000), (227, 454)), ((2, 900), (2, 6)), ((9, 7), (9, 7))]
)
def test_images_are_shrunk_but_never_enlarged(tmp_path, shape, stored):
    assert reread(tmp_path, Image.fromarray(scene(0, *shape)), "a.jpg").shape[:2] == stored


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.bmp", "a.tiff"])
@pytest.mark.parametrize("kept", [0, 0.05, 0.8])
def test_cut_files_are_unreadable(tmp_path, name, kept):
    path = tmp_path / name
    Image.fromarray(scene(0, 90, 90)).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(UnreadableImage, match=name):
        read_image(path, 227)


def test_the_pixel_limit_is_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(UnreadableImage, match="more than 1,000 pixels"):
        reread(tmp_path, Image.fromarray(RGB), "a.png")


@given(st.integers(0, 1000), st.integers(1, 80), st.integers(1, 80), st.integers(16, 48))
def test_views_are_square_whatever_the_image(seed, height, width, size):
    image, rng = scene(seed, height, width), np.random.default_rng(seed)
    assert evaluation_view(image, size).shape == (size, size, 3)
    assert training_view(image, size, True, rng).shape == (size, size, 3)


def test_training_crops_keep_most_of_the_image_and_flip_half_of_the_time():
    ramp = np.arange(200, dtype=np.uint8)
    image = np.dstack([*np.meshgrid(ramp, ramp), np.zeros((200, 200), np.uint8)])
    rng = np.random.default_rng(0)
    views = np.array([training_view(image, 200, True, rng) for _ in range(200)], float)
    widths, heights = views[:, 0, -1, 0] - views[:, 0, 0, 0], views[:, -1, 0, 1] - views[:, 0, 0, 1]
    areas = (abs(widths) + 1) * (heights + 1) / 200**2
    assert 0.79 <= areas.min() < 0.82 < 0.96 < areas.max() <= 1
    assert 70 < (widths < 0).sum() < 130
    assert all(np.diff(training_view(image, 8, False, rng)[0, :, 0].astype(int)) > 0)


def test_shrinking_does_not_alias():
    stripes = np.zeros((227, 227, 3), np.uint8)
    stripes[::2] = 255
    assert abs(evaluation_view(stripes, 32).astype(int) - 128).max() < 25


def test_a_pack_gives_back_what_went_in(tmp_path):
    Image.fromarray(RGB).save(jpeg := tmp_path / "a.jpg")
    originals = [RGB, scene(1, 5, 9), read_image(jpeg, 227)]
    write_pack(tmp_path, (encode_exactly(image, jpeg) for image in originals), [2, 0, 1])
    pack = Pack(tmp_path)
    assert pack.labels.tolist() == [2, 0, 1]
    assert all(np.array_equal(a, b) for a, b in zip(pack, originals, strict=True))
    assert pack.encoded(2) == jpeg.read_bytes()


def test_shifted_copies_are_exact_when_small_and_close_when_large():
    np.testing.assert_array_equal(decode(encode_compactly(RGB)), RGB)
    large = scene(0, 227, 227)
    assert len(encode_compactly(large)) < large.nbytes / 2
    assert abs(decode(encode_compactly(large)) - large.astype(int)).mean() < 5
