"""The contract that every kind of source keeps, and how a name picks one."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from quatsal import Detector, open_source
from quatsal.errors import QuatsalError, SettingsError
from quatsal.media.sources.addresses import without_secrets
from quatsal.media.sources.base import SourceError, SourceWarning
from rigs.clips import SIZE, number_of, numbered, write_video

FINITE = ["video", "gif", "folder", "glob", "http file"]


def save_numbered(folder, count=12, name="shot {}.PNG"):
    for index in range(count):
        Image.fromarray(numbered(index)).save(folder / name.format(index))


@pytest.fixture
def source(request, tmp_path):
    kind = request.param
    if kind in ("video", "http file"):
        spec = write_video(tmp_path / "clip.mp4", 12)
    elif kind == "gif":
        spec = tmp_path / "clip.gif"
        first, *rest = (Image.fromarray(numbered(index)) for index in range(12))
        first.save(spec, save_all=True, append_images=rest, duration=100, loop=0)
    elif kind in ("folder", "glob"):
        save_numbered(tmp_path)
        spec = tmp_path if kind == "folder" else f"{tmp_path}/shot*"
    elif kind == "camera":
        spec = request.getfixturevalue("webcam") and 0
    else:
        spec = request.getfixturevalue("rtsp").url if kind == "rtsp" else kind
    if kind.startswith("http"):
        page = "clip.mp4" if kind == "http file" else "live"
        spec = f"http://{request.getfixturevalue('http').address}/{page}"
    with open_source(spec, rate=10, size=SIZE) as opened:
        yield opened


@pytest.mark.parametrize("source", [*FINITE, "demo", "camera", "http", "rtsp"], indirect=True)
def test_every_source_gives_timed_bgr_frames_until_it_is_closed(source):
    frames = list(itertools.islice(source, 4))
    assert len(frames) == 4
    for frame in frames:
        assert (frame.size, frame.image.shape, frame.image.dtype) == (SIZE, (64, 96, 3), np.uint8)
        assert frame.image.flags.c_contiguous
        assert frame.image.flags.writeable
    assert np.diff([[frame.time, frame.index] for frame in frames], axis=0).min() > 0
    assert source.live == (source.kind in ("camera", "stream"))
    assert source.live or frames[0].time == 0
    assert Detector()(frames[0].picture, frames[0].time).frame_size == SIZE
    source.close()
    source.close()
    assert list(source) == []


@pytest.mark.parametrize("source", FINITE, indirect=True)
def test_a_finite_source_gives_every_frame_in_order_and_seeks(source):
    frames = list(source)
    assert [number_of(frame.image) for frame in frames] == [f.index for f in frames] == [*range(12)]
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 10)
    if source.seekable:
        assert source.duration == pytest.approx(1.2)
    for epoch, (time, index) in enumerate([(0.75, 7), (0.3, 3), (0, 0), (99, 11)], 1):
        source.seek(time)
        frame = next(source)
        assert (number_of(frame.image), frame.index, frame.epoch) == (index, index, epoch)


def test_photographs_have_no_time_and_a_bad_one_is_skipped_with_a_warning(tmp_path):
    save_numbered(tmp_path, 3, "{}.jpg")
    (tmp_path / "1.jpg").write_text("no picture")
    (tmp_path / "._0.jpg").write_text("left by macOS")
    (tmp_path / "notes.txt").touch()
    with open_source(tmp_path) as source, pytest.warns(SourceWarning, match="1.jpg: not an image"):
        assert [(f.name, f.time) for f in source] == [("0.jpg", None), ("2.jpg", None)]


@pytest.mark.parametrize("name", ["a b é.MP4", "50%d %03d.mp4", "12:30:00.mp4", "take[1].mp4", "7"])
def test_awkward_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "clip.mp4", 2).rename(name)
    cv2.imencode(".jpg", numbered(5))[1].tofile(f"{name}.JPG")
    with open_source(name) as video, open_source(f"{name}.JPG") as photo:
        assert [number_of(frame.image) for frame in [*video, *photo]] == [0, 1, 5]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("gone.mp4", "no such file"),
        ("*.png", "no file matches"),
        (".", "no images"),
        ("", "empty"),
        ("ftp://127.0.0.1/a.mp4", "must start with"),
    ],
)
def test_what_is_not_there(tmp_path, monkeypatch, spec, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SourceError, match=cause):
        open_source(spec)


def test_rates_and_sizes_are_checked():
    for options in {"rate": 0}, {"rate": float("nan")}, {"size": (0, 5)}:
        with pytest.raises(SettingsError):
            open_source("demo", **options)
    with pytest.raises(QuatsalError, match="150 megapixels"):
        open_source("demo", size=(20_000, 20_000))


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://me:hunter2@cam/live",
        "RTSP://me:hun@ter2/#@cam/live",
        "rtsp://me:hunter2?x@cam/live",
        "http://cam/live?user=me&pwd=hunter2",
        "http://cam/live?login=me@home&pw=hunter2",
        "rtsp://cam/user=me_password=hunter2_channel=1",
        "rtsp:/me:hunter2@cam/live",
        "me:hunter2@cam/live",
    ],
)
def test_passwords_are_removed(address):
    assert "ter2" not in without_secrets(address)


def test_ordinary_names_are_left_as_they_are():
    for name in "rtsp://cam:554/live", "photos/me@2x.png", "12:30.mp4":
        assert without_secrets(name) == name


def test_a_photograph_loads_no_video_library(tmp_path):
    save_numbered(tmp_path, 1)
    code = "import quatsal, sys; next(quatsal.open_source(sys.argv[1])).image; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert not {"av", "cv2", "numba"} & set(modules)


def test_opencvs_copy_of_libxcb_is_loaded_rather_than_pyavs(tmp_path):
    # Or else `cv2.imshow` hangs. This stands in for the wheel with windows, which has these files.
    libraries = list(Path(av.__file__).parent.parent.glob("av.libs/lib[xX][ca]*"))
    if not libraries:
        pytest.skip("this PyAV bundles no libxcb")
    for folder in "cv2", "opencv_python.libs":
        (tmp_path / folder).mkdir()
    (tmp_path / "cv2" / "__init__.py").touch()
    for library in libraries:
        shutil.copy(library, tmp_path / "opencv_python.libs")
    code = "import quatsal; quatsal.open_source('a.mp4'); print(open('/proc/self/maps').read())"
    write_video(tmp_path / "a.mp4", 1)
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path)
    assert "opencv_python.libs/libxcb-shm" in loaded
    assert "av.libs/libxcb-shm" not in loaded


def test_the_demo_scene_has_three_pop_outs_that_the_defaults_find():
    detector = Detector()
    with open_source("demo", size=(640, 360)) as demo:
        for round_ in range(7):
            demo.seek(4 * round_ + 1)
            for frame in itertools.islice(demo, 8):
                peaks = np.array(detector(frame.picture, frame.time).peaks(3))[:, :2]
            for kind, target in demo.targets(frame.time).items():
                assert np.hypot(*(peaks - target).T).min() < 20, (round_, kind)
