"""A scripted camera in place of the system's. FFmpeg reads and decodes it like a real one."""

import threading
import time
from contextlib import contextmanager
from unittest import mock

import av

from quatsal.media.sources import cameras
from quatsal.media.sources.cameras.device import Device
from quatsal.media.sources.cameras.modes import Mode
from rigs.clips import SIZE, numbered


class ScriptedCamera:
    """It gives any mode, by default of `size`, unless it is given `modes`."""

    def __init__(self, picture):
        self.picture, self.plugged, self.modes = picture, True, None
        self.size = SIZE if picture is None else picture.shape[1::-1]
        self.awake = threading.Event()
        self.awake.set()
        self.attempts = []
        self.grabbed = self.decoded = self.handles = 0


class _Sensor:
    def __init__(self, camera, size):
        self._camera, self._size = camera, size

    def read(self, _):
        camera = self._camera
        camera.awake.wait()
        time.sleep(0.01)
        camera.grabbed += 1
        if not camera.plugged:
            return b""
        if camera.picture is None:
            return numbered(camera.grabbed % 256, self._size).tobytes()
        frame = av.VideoFrame.from_ndarray(camera.picture, "bgr24")
        return frame.reformat(*self._size, threads=1).to_ndarray().tobytes()


@contextmanager
def attached(picture=None):
    """Camera 0, for as long as this lasts. It shows `picture`, or else numbered frames."""
    camera = ScriptedCamera(picture)

    class ScriptedDevice(Device):
        @classmethod
        def scan(cls):
            camera.attempts.append((0, time.perf_counter()))
            return [cls(0, "Desk & Co", "desk")] * camera.plugged

        def modes(self, rate=None, size=None):
            return camera.modes or [Mode(*(size or camera.size), rate or 30, "bgr24")]

        @contextmanager
        def open(self, mode):
            options = {
                "video_size": f"{mode.width}x{mode.height}",
                "pixel_format": "bgr24",
                "framerate": str(mode.rate),
            }
            sensor, length = _Sensor(camera, mode.size), 3 * mode.width * mode.height
            camera.handles += 1
            try:
                with av.open(sensor, "r", "rawvideo", options, buffer_size=length) as container:
                    yield container
            finally:
                camera.handles -= 1

    class CountingDisplay(cameras.Display):
        def __call__(self, frame):
            camera.decoded += 1
            return super().__call__(frame)

    with mock.patch.multiple(cameras, _system=lambda: ScriptedDevice, Display=CountingDisplay):
        try:
            yield camera
        finally:
            camera.awake.set()
