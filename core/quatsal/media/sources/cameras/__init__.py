"""Cameras: listing them, and one as a source."""

import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeAlias

import av
from av.container import InputContainer

from quatsal.image.picture import Size, size_of
from quatsal.media.frame import Frame
from quatsal.media.sources import live
from quatsal.media.sources.base import SourceError, SourceWarning
from quatsal.media.sources.cameras.device import Device
from quatsal.media.sources.cameras.modes import Mode, describe, distinct, nearest
from quatsal.media.sources.decoding.display import Display
from quatsal.media.sources.live import Connection, LiveSource

_Packet: TypeAlias = "av.Packet[Any]"
_SILENT = "gives no picture; check its cable, its cover and its signal"


@dataclass(frozen=True)
class CameraInfo:
    index: int
    """What `open_source` takes."""
    name: str
    device: str | None = None
    modes: tuple[Mode, ...] = ()
    """The largest and fastest come first."""
    default: Mode | None = None
    """The mode that it opens in when none is asked for."""
    problem: str | None = None
    """Why it has no modes."""


def list_cameras() -> list[CameraInfo]:
    """The cameras that are plugged in. This switches none of them on, and disturbs none."""
    cameras = []
    for device in _system().scan():
        names = device.index, device.name, device.address if sys.platform == "linux" else None
        try:
            modes = distinct(device.modes())
            cameras.append(CameraInfo(*names, modes, nearest(modes, None, None)))
        except SourceError as error:
            cameras.append(CameraInfo(*names, problem=str(error)))
    return cameras


def open_camera(name: str, rate: float | None, size: Size | None) -> "CameraSource":
    camera = CameraSource(name, rate, size)
    try:
        if camera.notice:
            warnings.warn(camera.notice, SourceWarning, stacklevel=3)
    except SourceWarning:
        camera.close()
        raise
    return camera


class CameraSource(LiveSource):
    """A camera, timed by when its frames arrive: the rate that it reports is often wrong."""

    kind = "camera"
    mode: Mode
    """What it really gives."""

    def __init__(self, spec: str, rate: float | None, size: Size | None) -> None:
        super().__init__(f"camera {spec}")
        self._request, self._wanted = (rate, size), False
        self._started: Future[None] = Future()
        try:
            self._device = _system().find(spec)
            self._first = [self._choose(self._device)]
            # It starts on the reading thread, because a driver's wait cannot be interrupted.
            super().read(0)
            self._started.result(live.START_SECONDS)
        except BaseException as error:
            self.close()
            if isinstance(error, SourceError | TimeoutError):
                raise SourceError(f"{self.name}: {str(error) or _SILENT}") from None
            raise

    @property
    def notice(self) -> str | None:
        """A line that says so, if it gives another size or rate than was asked for."""
        (rate, size), given = self._request, self.mode
        other_rate = rate and given.rate and abs(given.rate / rate - 1) > 0.01
        if other_rate or (size and tuple(size) != given.size):
            return f"{self.name}: gives {given}, the nearest that it has to {describe(size, rate)}"
        return None

    def read(self, timeout: float | None = None) -> Frame | None:
        self._wanted = True
        return super().read(timeout)

    def _choose(self, device: Device) -> Mode:
        self.modes = distinct(device.modes(*self._request))
        return nearest(self.modes, *self._request)

    def _connect(self) -> Connection:
        if not self._first:
            device = self._device.again()
            yield from self._play(device, self._choose(device))
            return
        try:
            yield from self._play(self._device, self._first.pop())
            raise SourceError(_SILENT)
        except Exception as error:
            if self._started.done():
                raise
            self._started.set_exception(error)

    def _play(self, device: Device, mode: Mode) -> Connection:
        with device.open(mode) as container, suppress(av.FFmpegError):
            video, display, shown = container.streams.video[0], Display(None), False
            decoder = video.codec_context
            for packet in self._packets(device, container):
                moment, wanted = perf_counter(), self._wanted and not self.idle
                if shown and not wanted and decoder.codec.intra_only:
                    yield None
                    continue
                for frame in _decode(decoder, packet):
                    picture = display(frame)
                    if not shown:
                        shown = True
                        self.rate = float(video.average_rate or 0) or mode.rate
                        format = frame.format.name if decoder.name == "rawvideo" else decoder.name
                        self.mode = Mode(*size_of(picture), self.rate, format)
                        if not self._started.done():
                            self._started.set_result(None)
                    yield (picture, moment) if wanted else None

    def _packets(self, device: Device, container: InputContainer) -> Iterator[_Packet]:
        """Until the camera ends, or this thread's turn does."""
        while self._current is threading.current_thread():
            try:
                packet = _copy_of_next(container)
            except BlockingIOError:
                device.wait()
                continue
            if packet is None:
                return
            if packet.size:  # FFmpeg empties a frame that the driver calls damaged
                yield packet


def _copy_of_next(container: InputContainer) -> "_Packet | None":
    """The original is the driver's own memory, which is gone once the camera is closed."""
    packet = next(container.demux())
    if not packet.size:
        return None if packet.pts is None else av.Packet()
    copy = av.Packet(packet.size)
    copy.update(packet)  # type: ignore[arg-type]
    return copy


def _decode(decoder: av.VideoCodecContext, packet: _Packet) -> list[av.VideoFrame]:
    try:
        return decoder.decode(packet)
    except av.FFmpegError:
        return []  # USB cameras send a broken frame now and then, most often the first


def _system() -> type[Device]:
    if sys.platform == "linux":
        from quatsal.media.sources.cameras.v4l2 import V4L2Device

        return V4L2Device
    from quatsal.media.sources.cameras.desktop import AVFoundationDevice, DirectShowDevice

    return DirectShowDevice if sys.platform == "win32" else AVFoundationDevice
