"""Video files and animations as a source."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import av

from quatsal.image.pixels import MAX_PIXELS
from quatsal.media.extras import Extras
from quatsal.media.frame import Frame
from quatsal.media.sources.base import INSTANT, Source, SourceError
from quatsal.media.sources.decoding.display import Display
from quatsal.media.sources.decoding.interlace import Deinterlacer, Timed
from quatsal.media.sources.decoding.timeline import SLACK, Survey, Timeline, true_end
from quatsal.media.sources.decoding.tracks import BROADCASTS, Tracks

_DOCUMENTS = {".pdf", ".ai", ".eps", ".svg", ".ppt", ".pptx", ".key", ".odp", ".doc", ".docx"}
_MARK_JOINS = ("mpegts", "hls")
"""These mark a packet as corrupt at every join. The decoder notices real damage."""
_STATE_THEIR_LENGTH = ("mov", "matroska", "avi")
"""Other formats' lengths are estimates, which prove no truncation."""


def refuse_document(suffix: str, name: str) -> None:
    if suffix.lower() in _DOCUMENTS:  # FFmpeg may take the JPEGs inside one for a video
        raise SourceError(f"{name}: a document, not an image or a video; export its pages as PNG")


def open_video(path: Path, rate: float | None = None) -> "Video":
    refuse_document(path.suffix, str(path))
    if path.is_file() and not path.stat().st_size:
        raise SourceError(f"{path}: the file is empty")

    def connect() -> Tracks:
        return Tracks(f"file:{path}", str(path))  # the prefix keeps a colon in a name literal

    video = Video(path.name, connect(), connect, rate)
    video.files = [path]
    if path.is_file():
        video.measure()
    else:
        video.seekable = False  # a pipe can be read only once
    return video


class Video(Source):
    """Every frame that can be decoded, timed from the start of the file as a player counts it.

    `rate` is for a bare run of pictures, such as an ``.h264`` file; others keep their own.
    """

    kind = "file"

    def __init__(
        self, name: str, tracks: Tracks, reopen: Callable[[], Tracks], rate: float | None = None
    ) -> None:
        super().__init__(name)
        self._reopen = reopen
        self._first = tracks
        self._survey: Survey | None = None
        self._attach(tracks)
        self._counted = tracks.untimed and rate is not None
        self._origin, self.duration = (0.0, None) if self._counted else tracks.span()
        self.extras: Extras = Extras()
        self.extras.attach(tracks.container, tracks.audio, self._origin)
        self.sound = self.extras.sound
        self.rate = rate if self._counted else tracks.rate
        self._interval = 1 / self.rate if self.rate else tracks.interval
        finest = None if tracks.untimed else tracks.video.guessed_rate
        self.spacing = min(self._interval, float(1 / finest)) if finest else self._interval
        self.seekable = self.duration is not None
        self._index = 0
        self._broke: float | None = None
        self._avi_delay: int | None = None
        self._frames = self._decode(0.0, Timeline(tracks))
        if (first := next(self._frames, None)) is None:
            limit = f"; it is damaged, or past the limit of {MAX_PIXELS // 10**6} megapixels"
            cause = "no frame of it can be decoded" + ("" if tracks.video.width else limit)
            self.close()
            raise SourceError(f"{name}: {tracks.lost[0] if tracks.lost else cause}")
        self._frames = itertools.chain([first], self._frames)

    def measure(self) -> None:
        """Correct `duration` where the format may misstate it. This reads parts of the file."""
        tracks, video = self._first, self._first.video
        uneven = video.average_rate != video.guessed_rate and tracks.decoder.has_b_frames
        if tracks.spliced or (uneven and tracks.format.startswith("mov")):
            with closing(self._reopen()) as copy:
                end = true_end(copy)
            if end is not None:
                self.duration = max(end - self._origin, 0 if tracks.spliced else self.duration or 0)
                self.seekable = True

    def read(self, timeout: float | None = None) -> Frame | None:
        if self.ended or (timed := next(self._frames, None)) is None:
            self.ended = True
            return None
        self._index += 1
        return Frame(self._display(timed[1]), timed[0], self._index - 1, self.name, self._epoch)

    def seek(self, time: float, *, count: bool = False) -> None:
        super().seek(time)
        if count and time > 0 and self.files and self.seekable:
            before = self._surveyed().frames_until(time + self._origin + INSTANT)
            self._index = max(before - 1, 0)

    def close(self) -> None:
        super().close()
        self._frames = iter(())
        self._release()
        if self._survey:
            self._survey.tracks.close()
        if not self._recorded():  # or else it goes when its recorder does
            self._first.close()

    def _recorded(self) -> bool:
        return any(reel and reel.wanted for reel in (self.sound, *self.extras.others))

    def _attach(self, tracks: Tracks) -> None:
        self._tracks = tracks
        tracks.decoder.thread_type = "AUTO"  # FFmpeg's threads decode ahead of the reader
        self._display = Display(tracks.video.sample_aspect_ratio)

    def _release(self) -> None:
        """The first container stays open, as `extras` holds its tracks."""
        if self._tracks is not self._first:
            self._tracks.close()

    def _start_again(self) -> None:
        self._release()
        self._attach(self._reopen())

    def _surveyed(self) -> Survey:
        self._survey = self._survey or Survey(self._reopen())
        return self._survey

    def _seek(self, time: float) -> None:
        # The stated length may be too short, so it limits only where the search begins.
        near = min(time, self.duration or time)
        # Not every format lands on a key frame at or before the time asked for.
        for margin in (0, 1, 4, 16, near):
            frames = self._decode_from(near - margin)
            shown = next(frames, None)
            if near <= margin or (shown is not None and shown[0] <= time + INSTANT):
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
        self._frames = iter(())
        self.extras.clear()
        if self._recorded() and self._tracks is self._first:
            self._start_again()  # a seek would reset decoders that the recorder is using
        if time > 0 and self.seekable and (timeline := self._jump(time + self._origin + INSTANT)):
            self._tracks.decoder.flush_buffers()
            return self._decode(time, timeline)
        self._start_again()
        return self._decode(0.0, Timeline(self._tracks))

    def _jump(self, time: float) -> Timeline | None:
        """Go to a key frame before the container's `time`, if the file has a way to."""
        tracks = self._tracks
        try:
            if tracks.format in BROADCASTS:
                # FFmpeg searches by timestamps, which joined pieces repeat.
                if key := self._surveyed().key_before(time):
                    tracks.container.seek(key.byte, unsupported_byte_offset=True)
                    return Timeline(tracks, key.offset)
            elif tracks.video.time_base and not tracks.spliced:
                tracks.container.seek(int(time / tracks.video.time_base), stream=tracks.video)
                return Timeline(tracks)
        except av.FFmpegError:
            pass  # such a file is decoded from its start
        return None

    def _decode(self, start: float, timeline: Timeline) -> Iterator[Timed]:
        """Progressive frames with rising times."""
        tracks, last, fields = self._tracks, None, Deinterlacer()
        tick = float(tracks.video.time_base or 0)
        for frame in self._decode_packets(start, timeline):
            stamp = frame.pts if tracks.format != "avi" else self._avi_stamp(frame)
            if stamp is not None and not self._counted:
                time = stamp * tick - self._origin
            elif last is None and start:
                continue
            else:
                time = 0.0 if last is None else last + self._interval
            if frame.is_corrupt and (last is not None or not start):
                self._damaged(time)
            last = time if last is None else max(time, last + 100 * INSTANT)
            if self.duration is not None and last >= self.duration:
                self.duration = last + self._interval
            yield from fields.push(round(last, 9), frame)
        yield from fields.flush()

    def _avi_stamp(self, frame: av.VideoFrame) -> int | None:
        """AVI has no presentation times. Frames come out of the decoder a fixed delay late."""
        if frame.dts is None:
            return None
        if self._avi_delay is None:
            self._avi_delay = frame.dts if self._tracks.decoder.has_b_frames else 0
        return frame.dts - self._avi_delay

    def _decode_packets(self, start: float, timeline: Timeline) -> Iterator[av.VideoFrame]:
        tracks, reached = self._tracks, start
        decoder = tracks.decoder
        ticks = [float(stream.time_base or 0) for stream in tracks.container.streams]
        # After a seek, or at the start of a broadcast, frames lack what they are predicted from.
        settled = not start and not tracks.spliced
        keyed = not start
        try:
            for packet in tracks.container.demux():  # any track may be the one that ends last
                if not timeline.place(packet):
                    continue
                at = reached
                if packet.pts is not None:
                    tick = ticks[packet.stream_index]
                    at = packet.pts * tick - self._origin
                    reached = max(reached, at + (packet.duration or 0) * tick)
                self.extras.add(packet, -self._origin)
                if packet.stream is not tracks.video or not (keyed := keyed or packet.is_keyframe):
                    continue
                if packet.is_corrupt and tracks.format not in _MARK_JOINS:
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
        if stated and reached < stated - max(SLACK, 2 * self._interval):
            if self._broke is not None and self._broke > reached - 1:
                self.problems.clear()  # that damage was the cut itself
            self._report(f"{self.name}: cut off at {reached:.2f} s of {stated:.2f} s")
        elif tracks.lost:
            self._report(f"{self.name}: part of it is missing: {tracks.lost[0]}")

    def _damaged(self, time: float) -> None:
        if self._broke is None:
            self._broke = time
            self._report(f"{self.name}: damaged at {max(time, 0):.2f} s")
