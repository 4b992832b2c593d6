"""Opening an address, and the live streams that FFmpeg reads."""

import ssl
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from time import perf_counter
from urllib.parse import urlsplit

import av

from quatsal.image.imagefile import IMAGE_SUFFIXES
from quatsal.image.picture import Size
from quatsal.media.sound import Sound
from quatsal.media.sources import live
from quatsal.media.sources.addresses import without_secrets
from quatsal.media.sources.base import Source, SourceError
from quatsal.media.sources.decoding.display import Display
from quatsal.media.sources.decoding.interlace import Deinterlacer
from quatsal.media.sources.decoding.tracks import Tracks
from quatsal.media.sources.decoding.video import Video, refuse_document
from quatsal.media.sources.network.download import Client, Download
from quatsal.media.sources.network.playlists import Playlist, is_playlist
from quatsal.media.sources.network.webcams import MotionJpeg, Snapshots, is_multipart

SCHEMES = ("rtsp", "rtsps", "http", "https")
_BRIEF_PROBE = {"analyzeduration": "500000", "fpsprobesize": "0"}
_FETCHED = _BRIEF_PROBE | {"protocol_whitelist": "none"}
"""For what arrives through a `Download`: FFmpeg may open nothing by itself."""
_RTSP = _BRIEF_PROBE | {
    "rtsp_transport": "tcp",  # UDP loses packets, and with them whole pictures
    "probesize": "32",  # the server describes its tracks, and a slow one is long in showing them
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,crypto,rtp",
    "tls_verify": "1",
}


def open_stream(address: str, rate: float | None, size: Size | None) -> Source:
    """A live stream or, if the address is that of a whole file, a video."""
    name = without_secrets(address)
    scheme, rest = address.strip().split("://", 1)
    if scheme.lower() not in SCHEMES:
        raise SourceError(f"{name}: an address must start with one of {'://, '.join(SCHEMES)}://")
    url = f"{scheme.lower()}://{rest}"
    if url.startswith("http"):
        return _open_http(url, name, rate)
    authorities = ssl.get_default_verify_paths().cafile
    options = _RTSP | ({"ca_file": authorities} if authorities else {})

    def connect(patience: float = live.START_SECONDS) -> Tracks:
        return Tracks(url, name, options=options, timeout=patience)

    tracks = connect()
    return (
        Video(name, tracks, connect) if tracks.container.duration else Stream(name, tracks, connect)
    )


def _open_http(url: str, name: str, rate: float | None) -> Source:
    client = Client(url, name)
    suffix = PurePosixPath(urlsplit(client.url).path).suffix.lower()
    refuse_document(suffix, name)
    fetch = partial(Download, client, client.url)

    def tracks_of(download: Download) -> Tracks:
        if is_playlist(download):
            return Playlist(client, download, name, _FETCHED)
        return _Fetched(download, name)

    def connect(patience: float = 0.0) -> Tracks:
        return tracks_of(fetch(patience=patience))

    download = fetch()
    if is_multipart(download):
        return MotionJpeg(name, download, lambda patience: fetch(patience=patience))
    tracks = tracks_of(download)
    still = tracks.untimed and (suffix in IMAGE_SUFFIXES or download.type.startswith("image/"))
    if still and rate:
        return Snapshots(name, tracks, connect, rate)
    if not (tracks.container.duration or still or (download.size and tracks.format != "hls")):
        return Stream(name, tracks, connect)
    try:
        return Video(name, tracks, connect, rate)
    except SourceError as error:
        if download.seekable() or not tracks.format.startswith("mov"):
            raise
        # An MP4's index is often at its end, and a simple server cannot go back from there.
        raise SourceError(f"{error}; if the server sends no byte ranges, download it") from None


class _Fetched(Tracks):
    """The tracks of one download, which ends when they are closed."""

    def __init__(self, download: Download, name: str) -> None:
        self._download, self.lost = download, download.lost
        try:
            super().__init__(download, name, options=_FETCHED)
        except SourceError:
            download.close()
            raise

    def close(self) -> None:
        super().close()
        self._download.close()

    def interrupt(self) -> None:
        self._download.interrupt()


class Stream(live.LiveSource):
    """A live stream. Frames keep the sender's spacing, and gaps are timed by this machine."""

    kind = "stream"

    def __init__(self, name: str, tracks: Tracks, reopen: Callable[[float], Tracks]) -> None:
        super().__init__(name)
        self._tracks, self._reopen = tracks, reopen
        self._patience.pause = tracks.pause
        self._opened = [(tracks, perf_counter())]
        self.rate = None if tracks.untimed else tracks.rate
        self.sound = None if tracks.audio is None else Sound(tracks.audio, live=True)

    def close(self) -> None:
        super().close()
        if self._keeper.ident is None and self._opened:
            self._opened.pop()[0].close()

    def _interrupt(self) -> None:
        self._tracks.interrupt()

    def _connect(self) -> live.Connection:
        if not self._opened:
            self._opened.append((self._reopen(self._patience.seconds), perf_counter()))
        tracks, opened = self._opened.pop()
        self._tracks = tracks
        try:
            yield from self._play(tracks, _Clock(opened))
        except av.FFmpegError:
            return
        finally:
            tracks.close()

    def _play(self, tracks: Tracks, clock: "_Clock") -> live.Connection:
        display, fields = None, Deinterlacer()
        tracks.decoder.thread_type = "SLICE"  # a thread per frame would hold that many frames back
        synced, tick = True, float(tracks.video.time_base or 0)
        for packet in tracks.container.demux(tracks.wanted):
            if packet.stream is not tracks.video:
                if self.sound and clock.shift is not None and self._zero is not None:
                    self.sound.add(packet, clock.shift - self._zero)
                continue
            if packet.dts is not None and not tracks.untimed:
                leeway = max(live.STALL_SECONDS, 3 * tracks.interval)
                due = clock.follow(packet.dts * tick, leeway)
                if tracks.format == "hls":  # it arrives seconds at a time
                    self._closed.wait(min(due - perf_counter(), leeway / 2))
            synced = not self.idle and (synced or packet.is_keyframe)
            try:
                frames = tracks.decoder.decode(packet) if synced else []
            except av.InvalidDataError:
                frames = []  # usual until the first key frame
            fields, shown = fields if synced else Deinterlacer(), []
            for frame in frames:
                if tracks.untimed:
                    shown += fields.push(perf_counter(), frame)
                elif frame.pts is not None and clock.shift is not None:
                    shown += fields.push(frame.pts * tick + clock.shift, frame)
            for moment, frame in shown:
                aspect = tracks.video.sample_aspect_ratio or tracks.decoder.sample_aspect_ratio
                display = display or Display(aspect)
                yield display(frame), moment
            if not shown:
                yield None


class _Clock:
    """Ties a sender's timestamps to `perf_counter`, anew whenever they jump."""

    def __init__(self, opened: float) -> None:
        self.shift: float | None = None
        self._stamp, self._moment = 0.0, opened

    def follow(self, stamp: float, leeway: float) -> float:
        now = perf_counter()
        if self.shift is None:
            self.shift = self._moment - stamp
        elif not -1 < stamp - self._stamp < now - self._moment + leeway:
            self.shift += self._stamp - stamp + now - self._moment
        self._stamp, self._moment = stamp, now
        return stamp + self.shift
