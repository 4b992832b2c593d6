"""The kernel's own test camera: listed, read, recorded, unplugged and plugged in again."""

import json
import os
import re
import signal
import threading
from contextlib import ExitStack

import pytest

from quatsal import open_source
from quatsal.media.sources import cameras, live
from quatsal.media.sources.base import SourceError, SourceWarning
from quatsal_app.cli.main import main
from rigs.clips import read_video
from rigs.doubles import until
from tests.driver import kernel
from tests.driver.kernel import BARS, HDMI, PATIENCE, PLANAR, SECOND, WEBCAM, bars_of

pytestmark = pytest.mark.usefixtures("vivid")


def test_only_cameras_are_listed_with_the_modes_that_v4l2_ctl_finds(run):
    listed = json.loads(run("cameras", "--json")[1])
    assert [camera["index"] for camera in listed] == [WEBCAM, SECOND, PLANAR, HDMI]
    assert (listed[0]["name"], listed[0]["device"]) == ("vivid-000-vid-cap", "/dev/video0")
    first_format = kernel.control(WEBCAM, "--list-formats-ext").split("[1]")[0]
    expected = {
        (size.split()[0], float(rate))
        for size in first_format.split("Size: Discrete ")[1:]
        for rate in re.findall(r"([\d.]+) fps", size)
    }
    assert len(expected) > 10
    for camera in listed[:3]:
        assert {(f"{m['width']}x{m['height']}", m["rate"]) for m in camera["modes"]} == expected


@pytest.mark.parametrize("number", [WEBCAM, PLANAR, HDMI])
def test_a_wide_camera_opens_wide_and_in_its_true_colours(number):
    with open_source(number) as source:
        frame = next(source)
    assert frame.size == source.mode.size
    assert frame.size[0] * 9 == frame.size[1] * 16
    assert bars_of(frame.image) == pytest.approx(BARS, abs=6)


@pytest.mark.parametrize("number", [WEBCAM, PLANAR])
@pytest.mark.parametrize(
    ("size", "setting"),
    [((1280, 720), "y_cbcr_encoding=1"), ((320, 180), "y_cbcr_encoding=2,quantization=2")],
    ids=["BT.601 in HD", "full-range BT.709"],
)
def test_the_driver_is_believed_about_its_colours(number, size, setting):
    kernel.control(number, "--set-ctrl", setting)
    with open_source(number, size=size) as source:
        assert bars_of(next(source).image) == pytest.approx(BARS, abs=6)


def test_the_mode_that_is_told_is_the_one_that_the_driver_has():
    with pytest.warns(SourceWarning, match="gives 640x480 at 15 fps, .* 600x500 at 16 fps"):
        source = open_source(WEBCAM, size=(600, 500), rate=16)
    with source:
        state = kernel.control(WEBCAM, "--get-fmt-video", "--get-parm")
    assert "640/480" in state
    assert "15.000" in state
    with open_source(HDMI, size=(640, 360)) as scaled:
        assert next(scaled).size == (640, 360)


def test_each_failure_has_its_own_reason():
    reasons = {kernel.METADATA: "metadata", kernel.OUTPUT: "output", 9: "not found"}
    with open_source(WEBCAM) as playing:
        before = next(playing)
        for number, reason in {**reasons, WEBCAM: "in use by another program"}.items():
            with pytest.raises(SourceError, match=f"camera {number}: .*{reason}"):
                open_source(number)
        assert len(cameras.list_cameras()) == 4
        playing.read(0)
        assert next(playing).epoch == before.epoch
    os.seteuid(65534)
    try:
        with pytest.raises(SourceError, match="group 'video'"):
            open_source(SECOND)
        assert "group 'video'" in cameras.list_cameras()[0].problem
    finally:
        os.seteuid(0)


def test_a_silent_camera_is_let_go_and_opened_again(monkeypatch):
    with open_source(WEBCAM, size=(320, 180)) as source:
        monkeypatch.setattr(live, "STALL_SECONDS", 1)
        before = next(frame for frame in source if frame.time > 1 and frame.index > 5)
        kernel.control(WEBCAM, "--set-ctrl", "percentage_of_dropped_buffers=100")
        until(lambda: source.reconnecting, PATIENCE)
        kernel.control(WEBCAM, "--set-ctrl", "percentage_of_dropped_buffers=0")
        assert next(frame for frame in source if frame.epoch > before.epoch).time > before.time + 1
        kernel.control(WEBCAM, "--set-ctrl", "percentage_of_dropped_buffers=100")
    until(lambda: not kernel.holds(WEBCAM), PATIENCE)
    monkeypatch.setattr(live, "START_SECONDS", 1)
    with pytest.raises(SourceError, match="gives no picture"):
        open_source(WEBCAM)
    until(lambda: not kernel.holds(WEBCAM), PATIENCE)


def test_a_recording_goes_on_when_the_camera_returns_under_another_number(
    tmp_path, monkeypatch, capfd
):
    epochs, losses, read = [], [], cameras.CameraSource.read

    def watched(source, timeout=None):
        losses.append(source.reconnecting)
        if frame := read(source, timeout):
            epochs.append(frame.epoch)
        return frame

    def interfere():
        try:
            until(lambda: len(epochs) > 5, PATIENCE)
            kernel.unplug()
            until(lambda: sum(losses) > 3 and not kernel.holds(WEBCAM), PATIENCE)
            # Another camera, which gives only black, takes its number.
            others.enter_context(kernel.loopback(WEBCAM))
            others.enter_context(kernel.feeding(WEBCAM, b"GREY", (64, 48), [bytes(64 * 48)]))
            kernel.plug()
            until(lambda: epochs[-5] > 0, PATIENCE)
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(cameras.CameraSource, "read", watched)
    flags = "--resolution", "320x180", "--fps", "5", "--opacity", "0"
    with ExitStack() as others, pytest.raises(SystemExit):  # noqa: PT012
        threading.Thread(target=interfere).start()
        main(["record", str(WEBCAM), *flags, "-o", str(tmp_path / "a.mp4")])
    lines = capfd.readouterr().err.splitlines()
    assert [line for line in lines if "connect" in line] == [
        "quatsal: camera 0: lost; reconnecting",
        "quatsal: camera 0: connected again",
    ]
    assert not [line for line in lines if re.search("v4l|ioctl|warn", line, re.IGNORECASE)]
    _, pictures = read_video(tmp_path / "a.mp4")
    assert len(pictures) > epochs.count(0)
    for picture in pictures[0], pictures[-1]:
        assert bars_of(picture) == pytest.approx(BARS, abs=12)
