import csv
import json
import sys

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from quatsal import open_source
from rigs.clips import spot, write_video

FAST = "--algorithm", "qdct"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("left.png", spot(40, 100, (480, 240)))
    cv2.imwrite("right.jpg", spot(440, 100, (480, 240)))
    write_video(tmp_path / "walk.mp4", [spot(60 + 5 * n, 100, (480, 240)) for n in range(70)])
    return tmp_path


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_photographs_as_pictures_and_as_boxes(run, folder):
    status, out, _ = run("crop", ".", "--aspect", "1:1", "-o", "out/", "-o", "out/boxes.csv")
    assert (status, out.split(": ")[1]) == (0, "2 frames\n")
    assert [list(row.values()) for row in rows_of(folder / "out/boxes.csv")] == [
        ["left.png", "0", "", "0", "0", "240", "240"],
        ["right.jpg", "0", "", "240", "0", "240", "240"],
    ]
    assert np.array_equal(cv2.imread("out/left.png"), cv2.imread("left.png")[:, :240])
    assert cv2.imread("out/right.jpg").shape == (240, 240, 3)


def test_a_size_scales_the_crop(run):
    assert run("crop", "left.png", "walk.mp4", "--aspect", "90x160", *FAST)[0] == 0
    assert cv2.imread("crops/left.png").shape == (160, 90, 3)
    with open_source("crops/walk.mp4") as source:
        assert next(source).size == (90, 160)


def test_a_turned_and_transparent_picture_is_cropped_upright_and_stays_transparent(run):
    pixels = np.zeros((100, 300, 4), np.uint8)
    pixels[40:60, 260:280] = 255, 0, 0, 255
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save("logo.png", exif=exif)
    assert run("crop", "logo.png", "--aspect", "1", *FAST)[0] == 0
    with Image.open("logo-crop.png") as image:
        assert np.array_equal(image, np.rot90(pixels, -1)[200:])
        assert 0x0112 not in image.getexif()


def test_black_bars_stay_out_of_a_crop(run):
    picture = np.pad(spot(440, 100, (480, 240)), ((60, 60), (0, 0), (0, 0)))
    picture[60:-60] += np.random.default_rng(0).integers(30, size=(240, 480, 1), dtype=np.uint8)
    cv2.imwrite("film.png", picture)
    box = json.loads(run("crop", "film.png", "--aspect", "1:1", "-o", "-", *FAST)[1])
    assert (box["y"], box["height"]) == pytest.approx((60, 240), abs=2)


def test_a_video_s_pictures_are_what_its_table_says(run, folder):
    command = "crop", "walk.mp4", "--aspect", "9:16", *FAST
    assert run(*command, "-o", "tall.mp4", "-o", "both.csv")[0] == 0
    assert run(*command, "-o", "alone.csv")[0] == 0
    rows = rows_of(folder / "both.csv")
    assert rows == rows_of(folder / "alone.csv")
    with open_source("walk.mp4") as wide, open_source("tall.mp4") as tall:
        for number, (row, whole, part) in enumerate(zip(rows, wide, tall, strict=True)):
            x, y, width, height = (int(row[name]) for name in ("x", "y", "width", "height"))
            assert (part.size, part.time) == ((136, 240), pytest.approx(whole.time))
            assert x < 60 + 5 * number < x + width
            expected = whole.image[y : y + height, x : x + width]
            assert np.abs(part.image.astype(int) - expected).mean() < 2


def test_an_excerpt_keeps_its_sound(run, data):
    clip = data / "clips/bigbuckbunny.mp4"
    span = "--start", "1", "--duration", "1"
    assert run("crop", clip, "--aspect", "1:1", *span, "-o", "a.mp4", *FAST)[0] == 0
    with av.open("a.mp4") as container:
        lengths = [float(stream.duration * stream.time_base) for stream in container.streams]
    assert lengths == pytest.approx([1, 1], abs=0.1)


def test_a_live_source_is_followed_into_the_virtual_camera(run, monkeypatch):
    shown = []
    camera = "quatsal.framing.crop_batch.VirtualCamera"
    monkeypatch.setattr(f"{camera}.write", lambda _, picture: shown.append(picture.shape))
    options = "--zoom", "2", "--duration", "0.1", "-o", "virtual", *FAST
    assert run("crop", "demo", "--aspect", "16:9", *options)[:2] == (0, "virtual: 3 frames\n")
    assert shown == [(360, 640, 3)] * 3


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("left.png", 2, "--aspect 9:16"),
        ("left.png --aspect tall", 2, "such as 9:16"),
        ("left.png --aspect 1:1 --zoom 0.5", 2, "zoom must be from 1"),
        ("left.png --aspect 1:1 --zoom nan", 2, "zoom must be from 1"),
        ("left.png --aspect 1:1 -o a.mp4", 2, "for a photograph"),
        ("walk.mp4 --aspect 1:1 -o a.jpg", 2, "for a video"),
        ("left.png right.jpg --aspect 1:1 -o a.jpg", 2, "give a folder"),
        ("left.png --aspect 1:1 -o virtual", 2, "one camera"),
        ("left.png --aspect 1:1 -o . --overwrite", 1, "never overwritten"),
        ("left.png --aspect 1:1 -o right.jpg", 1, "exists"),
        ("demo --aspect 1:1 -o virtual -o a.mp4", 1, "[virtual]"),
        ("gone.png --aspect 1:1", 1, "gone.png"),
    ],
)
def test_what_cannot_be_done_is_one_line(run, folder, monkeypatch, arguments, status, words):
    monkeypatch.setitem(sys.modules, "pyvirtualcam", None)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    actual, out, err = run("crop", *arguments.split())
    assert (actual, out, len(err.splitlines())) == (status, "", 1)
    assert words in err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
