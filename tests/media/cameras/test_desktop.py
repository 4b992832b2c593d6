"""Windows and macOS, with the lines that FFmpeg's dshow.c and avfoundation.m write to its log."""

import threading
from types import SimpleNamespace

import av
import pytest

from quatsal.media.sources import cameras
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.cameras.desktop import AVFoundationDevice, DirectShowDevice
from quatsal.media.sources.cameras.modes import Mode

MICROPHONE = r"@device_cm_{33D9A762-90C8-11D0-BD43-00A0C911CE86}\wave_{1}"
WINDOWS_DEVICES = [
    *['"Lid"', " (none)", "\n", '  Alternative name "a"\n'],
    *['"Desk (2)"', " (video", ")", "\n", '  Alternative name "b"\n'],
    *['"Array"', " (none)", "\n", f'  Alternative name "{MICROPHONE}"\n'],
    *['"Line"', " (audio", ")", "\n", '  Alternative name "c"\n'],
]
WINDOWS_MODES = [
    ' Pin "Capture" (alternative pin name "0")\n',
    *["  pixel_format=yuyv422", "  min s=640x480 fps=5 max s=640x480 fps=30", "\n"] * 2,
    *["  pixel_format=yuyv422", "  min s=1280x720 fps=5 max s=1280x720 fps=10"],
    *[" (tv, bt470bg/bt709/unknown, topleft)", "\n"],
    *["  unknown compression type 0x31313131", "  min s=32x32 fps=5 max s=32x32 fps=5", "\n"],
    *["  vcodec=mjpeg", "  min s=1280x720 fps=5 max s=1280x720 fps=60.0002", "\n"],
]
MAC_MODES = [
    "Selected video size (1x1) is not supported by the device.\n",
    "Supported modes:\n",
    "  640x480@[15.000000 30.000000]fps\n",
    "  1280x720@[15.000000 30.000030]fps\n",
]


@pytest.fixture
def ffmpeg(monkeypatch):
    """Lists `devices`, and answers each open with that address's lines of `logs` and an error."""
    fake = SimpleNamespace(devices=[], logs={}, opened=[])

    def refuse(address, mode, system, container_options):
        fake.opened.append(container_options)
        other = threading.Thread(target=av.logging.log, args=(av.logging.ERROR, "rtsp", "secret"))
        other.start()
        other.join()
        for part in fake.logs[address]:
            av.logging.log(av.logging.INFO, system, part)
        raise av.ExitError(1, "exit")

    def devices(_):
        return [av.DeviceInfo(path, name, False, types) for path, name, types in fake.devices]

    monkeypatch.setattr(av, "open", refuse)
    monkeypatch.setattr(av, "enumerate_input_devices", devices)
    return fake


def test_on_windows_one_bad_camera_hides_no_other(ffmpeg, monkeypatch, caplog):
    monkeypatch.setattr(cameras, "_system", lambda: DirectShowDevice)
    ffmpeg.logs = {"video=a": ["Unable to BindToObject for a\n"], "video=b": WINDOWS_MODES}
    ffmpeg.logs["none"] = WINDOWS_DEVICES
    lid, desk = cameras.list_cameras()
    assert "Privacy" in lid.problem
    assert (desk.index, desk.name, desk.default) == (1, "Desk (2)", Mode(1280, 720, 30, "mjpeg"))
    assert [(mode.width, mode.rate) for mode in desk.modes] == [
        *[(1280, 60.0002), (1280, 30), (1280, 10), (640, 30)]
    ]
    assert ffmpeg.opened == [{"list_devices": "true"}, *[{"list_options": "true"}] * 2]
    assert (av.logging.get_level(), caplog.text) == (None, "")


def test_on_windows_format_size_and_rate_are_asked_for_at_once(ffmpeg):
    ffmpeg.logs = {"video=b": []}
    with pytest.raises(SourceError, match="in use"):
        DirectShowDevice(0, "Desk", "b").open(Mode(640, 480, 15, "yuyv422"))
    asked = [tuple(map(o.get, ("pixel_format", "video_size", "framerate"))) for o in ffmpeg.opened]
    assert asked == [("yuyv422", "640x480", "15"), ("yuyv422", "640x480", None)]


def test_on_macos_a_screen_is_no_camera_and_a_camera_is_found_again_by_name(ffmpeg):
    screen, microphone = ("1", "Capture screen 0", ["video"]), ("0", "Array", ["audio"])
    ffmpeg.devices = [("0", "Desk", ["video"]), screen, microphone]
    ffmpeg.logs = {"0:none": MAC_MODES}
    desk = AVFoundationDevice.find("0")
    assert [str(mode) for mode in desk.modes()] == ["640x480 at 30 fps", "1280x720 at 30 fps"]
    with pytest.raises(SourceError, match="not found"):
        AVFoundationDevice.find("1")
    ffmpeg.devices = [("0", "Phone", ["video"]), ("1", "Desk", ["video"])]
    assert desk.again().address == "1"


def test_on_macos_a_refused_permission_is_named(ffmpeg, monkeypatch, run):
    monkeypatch.setattr(cameras, "_system", lambda: AVFoundationDevice)
    ffmpeg.devices = [("0", "Desk", ["video"])]
    ffmpeg.logs = {"0:none": ["Failed to create AV capture input device: Cannot use Desk\n"]}
    with pytest.raises(SourceError, match=r"camera 0: macOS .* Camera, and try again"):
        cameras.open_camera("0", None, None)
    assert "Privacy & Security" in run("cameras")[1]
