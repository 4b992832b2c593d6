"""Cameras, through OpenCV."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from quatsal.image.picture import Size
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.live import Connection, LiveSource

_LINUX = sys.platform == "linux"
_DEVICES = Path("/dev")
_DESCRIPTIONS = Path("/sys/class/video4linux")
_MAX_INDEX = 10


@dataclass(frozen=True)
class CameraInfo:
    index: int
    """What `open_source` takes."""
    name: str
    device: str | None = None


def list_cameras() -> list[CameraInfo]:
    """The cameras that are plugged in. On Linux this switches none of them on."""
    if not _LINUX:
        cameras = []
        for index in range(_MAX_INDEX):
            try:
                _open(index, None, None).release()
            except SourceError:
                break
            cameras.append(CameraInfo(index, f"Camera {index}"))
        return cameras
    return [
        CameraInfo(index, (folder / "name").read_text(errors="replace").strip(), str(_node(index)))
        for index, folder in sorted(
            (int(folder.name.removeprefix("video")), folder)
            for folder in _DESCRIPTIONS.glob("video[0-9]*")
        )
        # A USB camera's further nodes carry metadata, not pictures.
        if (folder / "index").read_text().strip() == "0" and _node(index).exists()
    ]


def open_camera(name: str, rate: float | None, size: Size | None) -> "CameraSource":
    return CameraSource(name if name.startswith("/") else int(name), rate, size)


class CameraSource(LiveSource):
    """A camera, timed by when its frames arrive: the rate that it reports is often wrong."""

    kind = "camera"

    def __init__(self, device: int | str, rate: float | None, size: Size | None) -> None:
        super().__init__(_name(device))
        self._opened = [_open(device, rate, size)]
        self._request = _lasting_name(device), rate, size
        reported = self._opened[0].get(cv2.CAP_PROP_FPS)
        self.rate = reported if reported > 0 else None

    def close(self) -> None:
        super().close()
        if self._keeper.ident is None and self._opened:
            self._opened.pop().release()

    def _connect(self) -> Connection:
        camera = self._opened.pop() if self._opened else _open(*self._request)
        try:
            while camera.grab():
                moment = perf_counter()
                decoded, image = (False, None) if self.idle else camera.retrieve()
                if decoded:
                    yield np.asarray(image, np.uint8), moment
                elif self.idle:
                    yield None
                else:
                    return
        except cv2.error:
            return
        finally:
            camera.release()


def _node(device: int | str) -> Path:
    return _DEVICES / f"video{device}" if isinstance(device, int) else Path(device)


def _name(device: int | str) -> str:
    return f"camera {device}"


def _lasting_name(device: int | str) -> int | str:
    """A camera that is plugged in again may get another number, but keeps this link."""
    links = (_DEVICES / "v4l" / "by-id").glob("*")
    return next((str(link) for link in links if link.resolve() == _node(device).resolve()), device)


def _open(device: int | str, rate: float | None, size: Size | None) -> cv2.VideoCapture:
    # OpenCV would print its own lines about a failure that is reported here.
    logging = cv2.utils.logging
    level = logging.setLogLevel(logging.LOG_LEVEL_SILENT)
    try:
        camera = cv2.VideoCapture(device, cv2.CAP_V4L2 if _LINUX else cv2.CAP_ANY)
    finally:
        logging.setLogLevel(level)
    if not camera.isOpened():
        raise SourceError(f"{_name(device)}: {_why_not(_node(device))}")
    if size or rate:
        # Over USB, most cameras reach their larger sizes and rates only as Motion JPEG.
        camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    if size:
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    if rate:
        camera.set(cv2.CAP_PROP_FPS, rate)
    return camera


def _why_not(node: Path) -> str:
    if _LINUX and not node.exists():
        return "not found; `quatsal cameras` lists those that are plugged in"
    if _LINUX and not os.access(node, os.R_OK | os.W_OK):
        return f"no permission to use {node}; add yourself to the group 'video'"
    return "cannot be opened; another program may be using it"
