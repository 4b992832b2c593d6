"""One clock for a file whose timestamps jump, and finding a time in it without decoding."""

import bisect
import itertools
import math
import statistics
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import av

from quatsal.media.sources.decoding.tracks import Tracks

SLACK = 0.5
"""Seconds by which a healthy file's timestamps and stated length may be off."""
_MAX_JUMP = 10.0
"""In formats made for broadcast, a longer step forward is a splice and not a pause."""
_PLACES = [(number + math.sin(number) ** 2 / 2) / 24 for number in range(24)]
"""Shares of a file. Evenly spaced ones could each fall a little later in copies of one piece."""


class Timeline:
    """Rewrites timestamps, so that each joined piece goes on where the last one ended."""

    def __init__(self, tracks: Tracks, offset: float = 0.0) -> None:
        self.offset = self._earlier = offset
        """Seconds added to the current piece."""
        self._tracks = tracks
        self._ticks = [float(stream.time_base or 0) for stream in tracks.container.streams]
        self._jump = max(_MAX_JUMP, 3 * tracks.interval)
        self._decoded: float | None = None
        self._step = tracks.interval
        self._shown = -float("inf")

    def place(self, packet: "av.Packet[Any]") -> bool:
        """Move the packet to its time. False if it lies in no piece that is known yet."""
        tick, spliced = self._ticks[packet.stream_index], self._tracks.spliced
        if packet.pts is None or not tick:
            return True
        stamp, offset = packet.pts * tick, self.offset
        if packet.stream is self._tracks.video:
            if packet.dts is not None:
                step = 0 if self._decoded is None else packet.dts * tick - self._decoded
                if not 0 <= step <= self._jump if spliced else step < -SLACK:
                    self._earlier, offset = offset, self._shown + self._step - stamp
                elif step > 0:
                    self._step = step  # the stated rate is only a guess
                self._decoded, self.offset = packet.dts * tick, offset
            self._shown = max(self._shown, stamp + offset)
        elif spliced and self._decoded is not None:
            # Around a splice, the tracks do not change over at the same byte.
            offset = min(offset, self._earlier, key=lambda o: abs(stamp + o - self._shown))
            if abs(stamp + offset - self._shown) > self._jump:
                return False
        if offset:
            packet.pts += round(offset / tick)
        return True


class Key(NamedTuple):
    """A key frame, and how to resume the timeline there."""

    time: float
    byte: int
    offset: float


class Survey:
    """Reads a video's packets, once and only as far as it is asked. Times are the container's."""

    def __init__(self, tracks: Tracks) -> None:
        self.tracks = tracks
        self._times: list[float] = []
        self._keys: list[Key] = []
        self._reached = -float("inf")
        self._walk = self._packets()

    def frames_until(self, time: float) -> int:
        """How many frames start by `time`."""
        self._reach(time)
        return bisect.bisect(self._times, time)

    def key_before(self, time: float) -> Key | None:
        self._reach(time)
        index = bisect.bisect(self._keys, time, key=lambda key: key.time)
        return self._keys[index - 1] if index else None

    def end(self) -> float | None:
        """If the last frame lasts as long as the one before it."""
        self._reach(float("inf"))
        return 2 * self._times[-1] - self._times[-2] if len(self._times) > 1 else None

    def _reach(self, time: float) -> None:
        if self._reached <= time:
            self._reached = next((at for at in self._walk if at > time), float("inf"))

    def _packets(self) -> Iterator[float]:
        tracks, timeline = self.tracks, Timeline(self.tracks)
        tick, time = float(tracks.video.time_base or 0), -float("inf")
        keyed = not tracks.spliced  # a broadcast begins with frames that cannot be decoded
        with suppress(av.FFmpegError):
            for packet in tracks.container.demux(tracks.video):
                timeline.place(packet)
                keyed = keyed or packet.is_keyframe
                if not packet.size or packet.is_discard or not keyed:
                    continue
                stamp = packet.dts if tracks.format == "avi" else packet.pts
                time = time if stamp is None else stamp * tick
                bisect.insort(self._times, time)
                if packet.is_keyframe and stamp is not None and packet.pos is not None:
                    self._keys.append(Key(time, packet.pos, timeline.offset))
                if packet.dts is not None:
                    yield packet.dts * tick + timeline.offset


def true_end(tracks: Tracks) -> float | None:
    """When the picture ends, for the files that may misstate it. Uses `tracks` up.

    An MP4 states the sum of its decoding steps, which at a variable rate may end before its last
    frames. A broadcast has only its first and last timestamps, whatever lies between.
    """
    with suppress(av.FFmpegError):
        if not tracks.spliced:
            tracks.container.seek(2**62, stream=tracks.video)
        elif _runs_evenly(tracks):
            return None
        else:
            tracks.container.seek(0, unsupported_byte_offset=True)
        return Survey(tracks).end()
    return None


def _runs_evenly(tracks: Tracks) -> bool:
    """Whether timestamps rise with no jump, judged at a few places so as not to read it all."""
    size, stamps = tracks.container.size or 0, []
    for place in _PLACES:
        tracks.container.seek(int(size * place), unsupported_byte_offset=True)
        found = (p for p in tracks.container.demux(tracks.video) if p.dts is not None)
        stamps += [float(p.dts * p.time_base) for p in itertools.islice(found, 1)]  # type: ignore[operator]
    origin, length = tracks.span()
    if length is None or not stamps:
        return False
    steps = [later - stamp for stamp, later in itertools.pairwise([*stamps, origin + length])]
    return min(steps) >= 0 and max(steps) <= _MAX_JUMP + 3 * statistics.median(steps)
