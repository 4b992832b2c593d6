"""v4l2loopback: as a camera with the formats that vivid lacks, and as the virtual camera."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from quatsal import open_source
from quatsal.errors import QuatsalError
from quatsal.media.encoding.virtual_camera import VirtualCamera
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.cameras import list_cameras
from quatsal.media.sources.cameras.v4l2 import V4L2Device
from rigs.doubles import until
from tests.driver import kernel
from tests.driver.kernel import BARS, bars_of, painted

NUMBER, SIZE = 20, (320, 240)
PICTURE = painted(SIZE)


@pytest.fixture
def loopback():
    with kernel.loopback(NUMBER):
        yield


def h264():
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = *SIZE, "yuv420p"
    encoder.time_base, encoder.options = Fraction(1, 10), {"tune": "zerolatency"}
    frames = [av.VideoFrame.from_ndarray(PICTURE, "bgr24") for _ in range(4)]
    return [bytes(packet) for frame in frames for packet in encoder.encode(frame)]


def bayer():
    rows, columns = np.indices(PICTURE.shape[:2])
    return [PICTURE[rows, columns, rows % 2 + columns % 2].tobytes()]


FORMATS = {
    "MJPG": lambda: [b"\xff\xd8 cut short", cv2.imencode(".jpg", PICTURE)[1].tobytes()],
    "H264": h264,
    "BA81": bayer,
    "YU12": lambda: [cv2.cvtColor(PICTURE, cv2.COLOR_BGR2YUV_I420).tobytes()],
}


@pytest.mark.parametrize("code", FORMATS)
def test_a_camera_with_only_one_format_gives_a_picture_that_outlives_it(loopback, code):
    with kernel.feeding(NUMBER, code.encode(), SIZE, FORMATS[code]()):
        assert [camera.default.size for camera in list_cameras()] == [SIZE]
        with open_source(NUMBER) as source:
            frame = next(source)
        until(
            lambda: not any("quatsal" in thread.name for thread in threading.enumerate()),
            kernel.PATIENCE,
        )
    assert bars_of(frame.image) == pytest.approx(BARS, abs=8)


def test_a_format_that_cannot_be_read_is_named(loopback):
    with (
        kernel.feeding(NUMBER, b"Y10 ", SIZE, [bytes(2 * 320 * 240)]),
        pytest.raises(SourceError, match=r"cannot be read \(Y10\)"),
    ):
        open_source(NUMBER)


def test_a_camera_in_another_port_is_found_by_its_serial_number():
    link = Path("/dev/v4l/by-id/usb-Maker_Lens_1234-video-index0")
    link.parent.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def plugged_in(number):
        link.symlink_to(f"/dev/video{number}")  # as udev does
        frames = FORMATS["YU12"]()
        with kernel.loopback(number), kernel.feeding(number, b"YU12", SIZE, frames):
            yield
        link.unlink()

    with plugged_in(NUMBER):
        device = V4L2Device.find(str(NUMBER))
    with pytest.raises(SourceError, match="not found"):
        device.again()
    with plugged_in(NUMBER + 1):
        assert device.again().index == NUMBER + 1


def test_a_virtual_camera_that_nothing_feeds_says_so(loopback):
    assert list_cameras() == []
    with pytest.raises(SourceError, match="no program feeds"):
        open_source(NUMBER)


def test_without_the_module_the_virtual_camera_says_how_to_load_it(vivid):
    with pytest.raises(QuatsalError, match="modprobe v4l2loopback"):
        VirtualCamera().write(PICTURE)


def seen_by_opencv():
    """The next picture, once there is one."""

    def look():
        reader = cv2.VideoCapture(NUMBER, cv2.CAP_V4L2)
        found, image = reader.read()
        reader.release()
        return found and [image]

    return until(look, kernel.PATIENCE)[0]


def test_another_program_sees_what_is_written_to_the_virtual_camera(loopback):
    with ThreadPoolExecutor() as pool, closing(VirtualCamera()) as camera:
        camera.write(PICTURE)
        seen = pool.submit(seen_by_opencv)
        while not wait([seen], 0.1).done:
            camera.write(PICTURE)
    assert (camera.device, seen.result().shape) == (f"/dev/video{NUMBER}", PICTURE.shape)
    assert bars_of(seen.result()) == pytest.approx(BARS, abs=4)


def test_crop_follows_a_camera_into_the_virtual_camera(vivid, loopback, run):
    def is_fed():
        time.sleep(1)  # asking takes the one processor from the crop
        return "Video Capture" in kernel.control(NUMBER, "--info")

    def watch():
        try:
            until(is_fed, kernel.PATIENCE)
            return seen_by_opencv()
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    kernel.control(kernel.WEBCAM, "--set-ctrl", "osd_text_mode=2")
    flags = "--aspect", "16:9", "--zoom", "2", "--resolution", "640x480", "--fps", "5"
    with ThreadPoolExecutor() as pool:
        seen = pool.submit(watch)
        status, _, told = run("crop", kernel.WEBCAM, *flags, "-o", "virtual")
    image = seen.result()
    assert status == 0, told
    assert image.shape[1] * 9 == image.shape[0] * 16
    # Twice as close, it shows four of the eight bars, or three and parts of two more.
    distances = abs(image[-4, :, None].astype(int) - BARS).max(axis=-1)
    assert (distances.min(axis=-1) < 12).mean() > 0.8
    assert np.ptp(distances.argmin(axis=-1)[distances.min(axis=-1) < 12]) in (3, 4)
