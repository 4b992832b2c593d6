import struct
import warnings
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from quatsal.errors import ImageError
from quatsal.framing.crop_outputs import encode_crop
from quatsal.image.imagefile import IMAGE_SUFFIXES, image_size, read_image

UPRIGHT = np.random.default_rng(0).integers(0, 256, (3, 5, 3), np.uint8).repeat(16, 0).repeat(16, 1)
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def distance(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()


def claim_size(path, width, height):
    """A tiny PNG whose header says that it is huge."""
    Image.new("L", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    return path


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_every_exif_orientation_is_applied_once(tmp_path, suffix):
    for orientation, stored in STORED.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        path = tmp_path / f"{orientation}{suffix}"
        Image.fromarray(stored[..., ::-1]).save(path, exif=exif)
        assert distance(read_image(path), UPRIGHT) < 10
        assert image_size(path) == (80, 48)
        with Image.open(path) as image:
            assert np.array_equal(read_image(image), read_image(path))


def test_the_sample_files_agree_with_opencv(data):
    files = [f for f in (data / "formats" / "images").glob("*/*") if f.suffix in IMAGE_SUFFIXES]
    assert len(files) > 30
    for file in files:
        expected = cv2.imread(str(file))
        raw = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
        if raw is None:
            expected = read_image(file.with_suffix(".png"))  # not every OpenCV reads AVIF
        elif raw.dtype == np.uint16 and raw.max() < 1024:
            expected = np.dstack([raw] * 3) * (255 / 1023)
        elif raw.shape[2:] == (4,) and file.suffix != ".jpg":
            alpha = raw[..., 3:] / np.iinfo(raw.dtype).max
            expected = raw[..., :3] * (255 / np.iinfo(raw.dtype).max) * alpha + 128 * (1 - alpha)
        assert distance(read_image(file), expected) < (8 if raw is None else 2), file.name


@pytest.mark.parametrize(
    ("image", "bgr"),
    [
        (Image.new("RGBA", (2, 2), (255, 0, 0, 0)), (128, 128, 128)),
        (Image.new("RGBA", (2, 2), (255, 0, 0, 128)), (64, 64, 192)),
        (Image.new("LA", (2, 2), (0, 255)), (0, 0, 0)),
        (Image.new("CMYK", (2, 2), (255, 0, 0, 0)), (255, 255, 0)),
        (Image.new("1", (2, 2), 1), (255, 255, 255)),
        (Image.fromarray(np.full((2, 2), 0x4040, np.uint16)), (64, 64, 64)),
        (Image.fromarray(np.full((2, 2), 0.25, np.float32)), (64, 64, 64)),
    ],
)
def test_modes(image, bgr):
    pixels = read_image(image)
    assert pixels.flags.writeable
    assert pixels[0, 0].tolist() == pytest.approx(bgr, abs=1)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"@@@@").replace(b"bXYZ", b"rXYZ").replace(b"@@@@", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    for profile, bgr in (swapped, (255, 0, 0)), (srgb, (0, 0, 255)), (b"broken", (0, 0, 255)):
        Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png", icc_profile=profile)
        assert read_image(tmp_path / "a.png")[0, 0].tolist() == pytest.approx(bgr, abs=3)


@pytest.mark.parametrize(
    ("length", "cause"),
    [(None, "No such file"), (0, "empty"), (2, "not an image"), (-60, "damaged")],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, length, cause):
    path = tmp_path / "bad.jpg"
    if length is not None:
        path.write_bytes(cv2.imencode(".jpg", UPRIGHT)[1].tobytes()[:length])
    with pytest.raises(ImageError, match=f"bad.jpg: .*{cause}"):
        read_image(path)


def test_the_size_limit_is_above_100_megapixels_and_checked_before_decoding(tmp_path):
    assert image_size(claim_size(tmp_path / "a.png", 12_000, 9_000)) == (12_000, 9_000)
    for side in 13_000, 60_000:
        with pytest.raises(ImageError, match="150 megapixels"):
            read_image(claim_size(tmp_path / "a.png", side, side))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {}),
        ("a.png", {}),
        ("a.tif", {}),
        ("b.tif", {"compression": "tiff_lzw"}),
        ("a.webp", {"lossless": True}),
    ],
)
def test_pillows_own_limit_is_unchanged_and_gives_no_warning(tmp_path, monkeypatch, name, options):
    assert Image.MAX_IMAGE_PIXELS == 1024**3 // 4 // 3
    Image.fromarray(UPRIGHT[..., ::-1]).save(path := tmp_path / name, **options)
    expected = read_image(path) if name == "a.jpg" else UPRIGHT
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2000)
    with warnings.catch_warnings(action="error"):
        assert np.array_equal(read_image(path), expected)
        crop = encode_crop(path, (0, 0, 64, 48), None, ".png", None)
    assert np.array_equal(cv2.imdecode(np.frombuffer(crop, np.uint8), 1), expected[:, :64])


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_heic_in_tiles_is_read_upright(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = Image.fromarray(STORED[orientation].repeat(2, 0).repeat(2, 1)[..., ::-1])
    path = tmp_path / "IMG_0001.HEIC"
    pillow_heif.from_pillow(stored).save(path, exif=exif.tobytes(), tile_size=64, quality=90)
    assert b"grid" in path.read_bytes()
    assert distance(read_image(path), UPRIGHT.repeat(2, 0).repeat(2, 1)) < 6
    assert image_size(path) == (160, 96)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(ImageError, match=r"IMG_0001\.HEIC: damaged"):
        read_image(path)
