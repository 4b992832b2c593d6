"""Video files and animations as a source."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import av

from quatsal.image.pixels import MAX_PIXELS
from quatsal.media.frame import Frame
from quatsal.media.sound import Sound
from quatsal.media.sources.base import INSTANT, Source, SourceError
from quatsal.media.sources.decoding.display import Display
from quatsal.media.sources.decoding.tracks import Tracks

Timed = tuple[float, av.VideoFrame]

_USUAL_RATE = 25.0
_SLACK = 0.5
"""Seconds by which a healthy file's timestamps and stated length may be off."""
_MAX_JUMP = 10.0
"""In formats made for broadcast, a longer step forward is a splice and not a pause."""
_SPLICED = {"mpegts", "mpeg"}
_STATE_THEIR_LENGTH = ("mov", "matroska", "avi")
"""Other formats' lengths are estimates, which prove no truncation."""


def open_video(path: Path) -> "Video":
    if path.is_file() and not path.stat().st_size:
        raise SourceError(f"{path}: the file is empty")

    def connect() -> Tracks:
        return Tracks(f"file:{path}", str(path), {})  # the prefix keeps a colon in a name literal

    video = Video(path.name, connect(), connect)
    video.files = [path]
    video.seekable &= path.is_file()  # a pipe can be read only once
    return video


class Video(Source):
    """Every frame that can be decoded, timed from the start of the file as a player counts it."""

    kind = "file"

    def __init__(self, name: str, tracks: Tracks, reopen: Callable[[], Tracks]) -> None:
        super().__init__(name)
        self._reopen = reopen
        self._attach(tracks)
        self._origin, self.duration = tracks.span()
        self.rate = tracks.rate
        self._interval = 1 / (self.rate or _USUAL_RATE)
        self.seekable = self.duration is not None
        self._index = 0
        self._broke: float | None = None
        self._avi_delay: int | None = None
        self._frames = self._decode(0.0)
        if (first := next(self._frames, None)) is None:
            limit = f"; it is damaged, or past the limit of {MAX_PIXELS // 10**6} megapixels"
            cause = "no frame of it can be decoded" + ("" if tracks.video.width else limit)
            self.close()
            raise SourceError(f"{name}: {cause}")
        self._frames = itertools.chain([first], self._frames)

    def read(self, timeout: float | None = None) -> Frame | None:
        if self.ended or (timed := next(self._frames, None)) is None:
            self.ended = True
            return None
        self._index += 1
        return Frame(self._display(timed[1]), timed[0], self._index - 1, self.name, self._epoch)

    def seek(self, time: float, *, count: bool = False) -> None:
        super().seek(time)
        if count and self._index and self.files:
            tracks = self._reopen()
            with tracks.container, suppress(av.FFmpegError):
                self._index = tracks.frames_until(time + self._origin + INSTANT) - 1

    def close(self) -> None:
        super().close()
        self._frames = iter(())
        self._tracks.container.close()

    def _attach(self, tracks: Tracks) -> None:
        self._tracks = tracks
        tracks.video.thread_type = "AUTO"  # FFmpeg's threads decode ahead of the reader
        self._display = Display(tracks.video.sample_aspect_ratio)
        self.sound = None if tracks.audio is None else Sound(tracks.audio, live=False)

    def _seek(self, time: float) -> None:
        time = min(time, self.duration or time)
        # Not every format lands on a key frame at or before the time asked for.
        for margin in (0, 1, 4, 16, time):
            frames = self._decode_from(time - margin)
            shown = next(frames, None)
            if time <= margin or (shown is not None and shown[0] <= time + INSTANT):
                break
        after = []
        for timed in frames:
            if timed[0] > time + INSTANT:
                after = [timed]
                break
            shown = timed
        self._frames = itertools.chain([shown] if shown else [], after, frames)
        self._index = round(shown[0] / self._interval) if shown and time else 0

    def _decode_from(self, time: float) -> Iterator[Timed]:
        video = self._tracks.video
        self._frames = iter(())
        if time > 0 and video.time_base and self.seekable:
            try:
                offset = int((time + self._origin + INSTANT) / video.time_base)
                self._tracks.container.seek(offset, stream=video)
            except av.FFmpegError:
                pass  # such a file is decoded from its start
            else:
                if self.sound:
                    self.sound.clear()
                return self._decode(time)
        self._tracks.container.close()
        self._attach(self._reopen())
        return self._decode(0.0)

    def _decode(self, start: float) -> Iterator[Timed]:
        """Frames with rising times, whatever the file's timestamps do."""
        tracks, last = self._tracks, None
        self._shift = -self._origin
        tick = float(tracks.video.time_base or 0)
        for frame in self._decode_packets(start):
            expected = start if last is None else last + self._interval
            stamp = frame.pts if tracks.format != "avi" else self._avi_stamp(frame)
            if stamp is None and last is None and start:
                continue
            time = expected if stamp is None else round(stamp * tick + self._shift, 9)
            if last is not None:
                if time < last - _SLACK or (time > last + _MAX_JUMP and tracks.format in _SPLICED):
                    self._shift += expected - time
                    time = expected
                time = max(time, last + 100 * INSTANT)
            if frame.is_corrupt and (last is not None or not start):
                self._damaged(time)
            last = time
            yield time, frame

    def _avi_stamp(self, frame: av.VideoFrame) -> int | None:
        """AVI has no presentation times. Frames come out of the decoder a fixed delay late."""
        if frame.dts is None:
            return None
        if self._avi_delay is None:
            self._avi_delay = frame.dts if self._tracks.video.codec_context.has_b_frames else 0
        return frame.dts - self._avi_delay

    def _decode_packets(self, start: float) -> Iterator[av.VideoFrame]:
        tracks, reached = self._tracks, start
        decoder = tracks.video.codec_context
        ticks = [float(stream.time_base or 0) for stream in tracks.container.streams]
        # After a seek, or at the start of a broadcast, frames lack what they are predicted from.
        settled = not start and tracks.format not in _SPLICED
        keyed = not start
        try:
            for packet in tracks.container.demux():  # any track may be the one that ends last
                at = reached
                if packet.pts is not None:
                    tick = ticks[packet.stream_index]
                    at = packet.pts * tick + self._shift
                    reached = max(reached, at + (packet.duration or 0) * tick)
                if self.sound and packet.stream is tracks.audio:
                    self.sound.add(packet, self._shift)
                if packet.stream is not tracks.video or not (keyed := keyed or packet.is_keyframe):
                    continue
                if packet.is_corrupt:
                    self._damaged(at)
                try:
                    frames = decoder.decode(packet) if packet.size else []
                except av.FFmpegError:
                    if settled:
                        self._damaged(at)
                    continue
                settled = settled or bool(frames)
                yield from frames
        except av.FFmpegError:
            # To FFmpeg, the end of a download whose length was not sent is an error too.
            if not self.duration or reached < self.duration - self._interval / 2:
                self._damaged(reached)
        try:
            yield from decoder.decode(None)
        except av.FFmpegError:
            self._damaged(reached)
        stated = self.duration if tracks.format.startswith(_STATE_THEIR_LENGTH) else None
        if stated and reached < stated - max(_SLACK, 2 * self._interval):
            if self._broke is not None and self._broke > reached - 1:
                self.problems.clear()  # that damage was the cut itself
            self._report(f"{self.name}: cut off at {reached:.2f} s of {stated:.2f} s")

    def _damaged(self, time: float) -> None:
        if self._broke is None:
            self._broke = time
            self._report(f"{self.name}: damaged at {max(time, 0):.2f} s")
