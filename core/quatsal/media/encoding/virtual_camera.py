"""The system's virtual camera as an output, which video calls then offer like any other camera."""

import sys
from contextlib import ExitStack
from typing import Any

from quatsal.errors import QuatsalError
from quatsal.image.convert import to_video_frame, to_yuv420
from quatsal.image.picture import Picture, Size, size_of

_SETUP = {
    "linux": "install v4l2loopback, then run `sudo modprobe v4l2loopback exclusive_caps=1`",
    "darwin": "install OBS, then start and stop its virtual camera once",
    "win32": "install OBS, and leave its own virtual camera stopped",
}


class VirtualCamera:
    """Shows each picture as it is written. The first opens the device and sets its size."""

    def __init__(self, rate: float | None = None) -> None:
        try:
            import pyvirtualcam
        except ImportError:
            raise QuatsalError(
                "the virtual camera needs an extra: in quatsal's folder, "
                'run `pip install ".[virtual]"` or `uv sync --extra virtual`'
            ) from None
        self._library, self._rate = pyvirtualcam, rate or 30
        self._camera: Any = None
        self._closing = ExitStack()
        self.device: str | None = None
        """What the system calls it, from the first picture on."""

    def write(self, picture: Picture, time: float | None = None) -> None:
        """The camera stamps each picture itself, so `time` is unused."""
        if self._camera is None:
            self._open(size_of(picture))
        size = self._camera.width, self._camera.height
        # The device carries no colour tags, and its readers assume BT.601.
        self._camera.send(to_yuv420(to_video_frame(picture), "bt601", size).to_ndarray())

    def close(self) -> None:
        self._closing.close()

    def _open(self, size: Size) -> None:
        width, height = (max(side - side % 2, 2) for side in size)
        try:
            camera = self._library.Camera(
                width, height, self._rate, fmt=self._library.PixelFormat.I420
            )
        except RuntimeError as error:
            if "permissions" in str(error):
                advice = "add yourself to the group 'video', and log in again"
                raise QuatsalError(f"no permission to use the virtual camera; {advice}") from None
            advice = _SETUP.get(sys.platform, "this system has none")
            raise QuatsalError(f"no virtual camera is free; {advice}") from None
        self._camera = self._closing.enter_context(camera)
        self.device = camera.device
