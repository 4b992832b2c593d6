"""RTSP and HTTP streams as a source."""

import ssl
import time
from collections.abc import Callable
from functools import partial
from time import perf_counter

import av

from quatsal.image.picture import Size
from quatsal.media.sound import Sound
from quatsal.media.sources.addresses import without_secrets
from quatsal.media.sources.base import Source, SourceError
from quatsal.media.sources.decoding.display import Display
from quatsal.media.sources.decoding.tracks import Tracks
from quatsal.media.sources.decoding.video import Video
from quatsal.media.sources.live import STALL_SECONDS, Connection, LiveSource

SCHEMES = ("rtsp", "rtsps", "http", "https")
_OPEN_SECONDS = 5.0
_OPTIONS = {
    "rtsp_transport": "tcp",  # UDP loses packets, and with them whole pictures
    "analyzeduration": "500000",
    "fpsprobesize": "0",
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,crypto,rtp",
    "tls_verify": "1",
}
_UNTIMED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}
"""Formats whose timestamps FFmpeg makes up."""
_SEGMENTED = {"hls", "dash"}
"""Formats that arrive seconds at a time."""


def open_stream(address: str, rate: float | None, size: Size | None) -> Source:
    """A live stream or, if the address is that of a whole file, a video."""
    name = without_secrets(address)
    scheme, rest = address.strip().split("://", 1)
    if scheme.lower() not in SCHEMES:
        raise SourceError(f"{name}: an address must start with one of {'://, '.join(SCHEMES)}://")
    url = f"{scheme.lower()}://{rest}"
    options = dict(_OPTIONS)
    if authorities := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = authorities

    timeouts = _OPEN_SECONDS, STALL_SECONDS + 0.5
    connect = partial(Tracks, url, name, options, timeouts)
    tracks = connect()
    container = tracks.container
    if not container.duration and (tracks.format in _SEGMENTED or not container.size):
        return Stream(name, tracks, connect)
    try:
        return Video(name, tracks, connect)
    except SourceError as error:
        # An MP4's index is often at its end, and a simple server cannot go back from there.
        raise SourceError(f"{error}; if the server sends no byte ranges, download it") from None


class Stream(LiveSource):
    """A live stream. Frames keep the sender's spacing, and gaps are timed by this machine."""

    kind = "stream"

    def __init__(self, name: str, tracks: Tracks, reopen: Callable[[], Tracks]) -> None:
        super().__init__(name)
        self._reopen = reopen
        self._opened = [(tracks, perf_counter())]
        self.rate = None if tracks.format in _UNTIMED else tracks.rate
        self.sound = None if tracks.audio is None else Sound(tracks.audio, live=True)

    def close(self) -> None:
        super().close()
        if self._keeper.ident is None and self._opened:
            self._opened.pop()[0].container.close()

    def _connect(self) -> Connection:
        tracks, opened = self._opened.pop() if self._opened else (self._reopen(), perf_counter())
        try:
            yield from self._play(tracks, _Clock(opened))
        except av.FFmpegError:
            return
        finally:
            tracks.container.close()

    def _play(self, tracks: Tracks, clock: "_Clock") -> Connection:
        display, decoder = Display(tracks.video.sample_aspect_ratio), tracks.video.codec_context
        decoder.thread_type = "SLICE"  # a thread per frame would hold that many frames back
        synced = True
        for packet in tracks.container.demux(tracks.wanted):
            if packet.stream is not tracks.video:
                if self.sound and clock.shift is not None and self._zero is not None:
                    self.sound.add(packet, clock.shift - self._zero)
                continue
            if packet.dts is not None and tracks.format not in _UNTIMED:
                due = clock.follow(float(packet.dts * packet.time_base))
                if tracks.format in _SEGMENTED:
                    time.sleep(min(max(due - perf_counter(), 0), 1))
            synced = not self.idle and (synced or packet.is_keyframe)
            try:
                frames = decoder.decode(packet) if synced else []
            except av.InvalidDataError:
                frames = []  # usual until the first key frame
            yield None
            for frame in frames:
                if tracks.format in _UNTIMED:
                    yield display(frame), perf_counter()
                elif frame.pts is not None and clock.shift is not None:
                    yield display(frame), frame.time + clock.shift


class _Clock:
    """Ties a sender's timestamps to `perf_counter`, anew whenever they jump."""

    def __init__(self, opened: float) -> None:
        self.shift: float | None = None
        self._stamp, self._moment = 0.0, opened

    def follow(self, stamp: float) -> float:
        now = perf_counter()
        if self.shift is None:
            self.shift = self._moment - stamp
        elif not -1 < stamp - self._stamp < now - self._moment + STALL_SECONDS:
            self.shift += self._stamp - stamp + now - self._moment
        self._stamp, self._moment = stamp, now
        return stamp + self.shift
