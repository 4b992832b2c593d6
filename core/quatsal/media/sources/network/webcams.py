"""Cameras that are web servers: Motion JPEG, and snapshots asked for one by one."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from time import perf_counter

import av

from quatsal.image.picture import Picture
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.decoding.display import Display
from quatsal.media.sources.decoding.tracks import UNKNOWN, Tracks, limited
from quatsal.media.sources.live import Connection, LiveSource
from quatsal.media.sources.network.download import Download

_START = b"\xff\xd8\xff"
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_MAX_BETWEEN, _MAX_JPEG = 2**16, 2**27


def is_multipart(download: Download) -> bool:
    return download.type.startswith("multipart/") or download.peek(8).lstrip().startswith(b"--")


def jpegs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each JPEG, the moment that it is whole.

    Firmware gets boundaries and lengths wrong in many ways, so they are passed over, and each
    picture's own markers say where it ends. Gives up where there are no more pictures.
    """
    data, start, at = bytearray(), -1, 0
    for chunk in chunks:
        data += chunk
        while True:
            if start < 0:
                if (start := data.find(_START)) < 0:
                    break
                at = start + 2
            if not (marker := _MARKER.search(data, at)):
                at = max(at, len(data) - 1)
                break
            end = marker.end()
            if data[end - 1] == 0xD9:
                yield bytes(data[start:end])
                data, start = data[end:], -1
            elif data[end - 1] == 0xD8:  # the last one was cut short
                data, start, at = data[end - 2 :], 0, 2
            elif end + 2 <= len(data):
                at = end + int.from_bytes(data[end : end + 2])  # past any thumbnail inside
            else:
                break
        if len(data) > (_MAX_BETWEEN if start < 0 else _MAX_JPEG):
            return


class MotionJpeg(LiveSource):
    """One endless answer, timed by when each picture arrives."""

    kind = "stream"

    def __init__(self, name: str, download: Download, reopen: Callable[[float], Download]) -> None:
        super().__init__(name)
        self._download, self._reopen = download, reopen
        pictures = jpegs(iter(download.read, b""))
        if (first := next(pictures, None)) is None:
            download.close()
            raise SourceError(f"{name}: {download.lost[0] if download.lost else UNKNOWN}")
        self._opened = [itertools.chain([first], pictures)]

    def close(self) -> None:
        super().close()
        if self._keeper.ident is None:
            self._download.close()

    def _interrupt(self) -> None:
        self._download.interrupt()

    def _connect(self) -> Connection:
        if not self._opened:
            self._download = self._reopen(self._patience.seconds)
        decoder, display = limited(av.CodecContext.create("mjpeg", "r")), Display(None)
        with closing(self._download) as download:
            for jpeg in self._opened.pop() if self._opened else jpegs(iter(download.read, b"")):
                moment, frames = perf_counter(), []
                with suppress(av.FFmpegError):
                    frames = [] if self.idle else decoder.decode(av.Packet(jpeg))
                yield (display(frames[0]), moment) if frames else None


class Snapshots(LiveSource):
    """The address of one picture, asked for `rate` times a second or as fast as it answers."""

    kind = "stream"
    rate: float

    def __init__(self, name: str, first: Tracks, fetch: Callable[[], Tracks], rate: float) -> None:
        super().__init__(name)
        self._fetch, self.rate = fetch, rate
        self._display = Display(first.video.sample_aspect_ratio)
        self._opened = [self._frame_of(first)]

    def _connect(self) -> Connection:
        return self._poll(self.rate, self._take)

    def _take(self) -> Picture:
        return self._display(self._opened.pop() if self._opened else self._frame_of(self._fetch()))

    def _frame_of(self, tracks: Tracks) -> av.VideoFrame:
        with closing(tracks), suppress(av.FFmpegError):
            for frame in tracks.container.decode(tracks.video):
                return frame
        raise SourceError(f"{self.name}: {UNKNOWN}")
