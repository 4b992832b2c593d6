"""Interlaced video, made progressive by FFmpeg's bwdif filter."""

from collections import deque
from fractions import Fraction

import av

Timed = tuple[float, av.VideoFrame]


class Deinterlacer:
    """One frame out for each frame in, at its time. From the first frame that is marked as
    interlaced, they come out one late, as the filter looks ahead. Others pass unchanged."""

    def __init__(self) -> None:
        self._graph: av.filter.Graph | None = None
        self._kind: tuple[object, ...] = ()
        self._times: deque[float] = deque()

    def push(self, time: float, frame: av.VideoFrame) -> list[Timed]:
        if self._graph is None and not frame.interlaced_frame:
            return [(time, frame)]
        kind = frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range
        done = self.flush() if kind != self._kind else []
        if min(frame.width, frame.height) < 8:  # too small for the filter's taps
            return [*done, (time, frame)]
        if self._graph is None:
            self._kind, self._graph = kind, _graph_for(frame)
        self._times.append(time)
        self._graph.vpush(frame)
        return done + self._pull(len(self._times) - 1)

    def flush(self) -> list[Timed]:
        if self._graph is None:
            return []
        self._graph.vpush(None)
        done, self._graph = self._pull(len(self._times)), None
        return done

    def _pull(self, count: int) -> list[Timed]:
        assert self._graph is not None
        return [(self._times.popleft(), self._graph.vpull()) for _ in range(count)]


def _graph_for(frame: av.VideoFrame) -> "av.filter.Graph":
    graph = av.filter.Graph()
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(frame.time_base or Fraction(1, 90_000)),
        colorspace=str(frame.colorspace),
        range=str(int(frame.color_range)),
    )
    bwdif = graph.add("bwdif", mode="send_frame", deint="interlaced")
    graph.link_nodes(source, bwdif, graph.add("buffersink")).configure()
    return graph
