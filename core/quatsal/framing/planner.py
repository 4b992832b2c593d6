"""Crops for a video file, each shot planned as a whole."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.framing.aspect import Aspect, box_around
from quatsal.framing.coverage import Leeway, leeways, looks
from quatsal.framing.faces import Face, Manners, find_faces, portrayal
from quatsal.framing.moves import STEP, cheapest_path
from quatsal.image.picture import Box
from quatsal.media.frame import Frame
from quatsal.result.saliency import Saliency

_HORIZON, _KEPT = 240, 160
"""A longer shot is planned so many steps at a time, of which so many are kept."""
_EASE = 1.0
"""Seconds over which a change of speed is spread."""
_MANNERS = Manners(shown=0, cut=0.35, anyone=0, large=1.3, hair=0)
"""Milder than a photograph's, as people who move cross any edge now and then. But a large head
that is halved for seconds spoils a shot, even if few look at it."""
_LONGEST_PAUSE = 2.0
_GLIMPSE = 1 / 16
"""Seconds between the maps that are added up. Those in between are much the same."""


_NO_PICTURE = np.zeros((0, 0, 3), np.uint8)

Framed = tuple[Frame, Box]
"""A frame, less its picture, and its box."""


def plan(results: Iterable[tuple[Frame, Saliency]], aspect: Aspect) -> Iterator[Framed]:
    """A box for each frame. It reads ahead to the end of the shot, or by a minute at most."""
    shot = None
    for frame, result in results:
        if shot is None or not shot.goes_on_with(frame, result):
            yield from shot.finish() if shot else ()
            shot = _Shot(frame, result, aspect)
        yield from shot.add(frame, result)
    yield from shot.finish() if shot else ()


class _Shot:
    def __init__(self, frame: Frame, result: Saliency, aspect: Aspect) -> None:
        self._aspect, self._shapes = aspect, (result.frame_size, result.grid.shape)
        self._zero = self._latest = frame.position
        self._glimpsed = -np.inf
        self._frames: deque[Frame] = deque()
        self._sums: list[Floats] = []
        self._counts: list[int] = []
        self._faces: list[list[Face]] = []
        self._boxes: Counter[Box] = Counter()
        self._examples: dict[Box, Saliency] = {}
        self._axes: list[_Axis] = []

    def goes_on_with(self, frame: Frame, result: Saliency) -> bool:
        alike = (result.frame_size, result.grid.shape) == self._shapes
        soon = frame.time is not None and frame.time - self._latest <= _LONGEST_PAUSE
        return alike and soon and not result.cut

    def add(self, frame: Frame, result: Saliency) -> Iterator[Framed]:
        self._latest = time = frame.position
        self._frames.append(replace(frame, picture=_NO_PICTURE))
        if not self._axes:
            self._boxes[result.box] += 1
            self._examples.setdefault(result.box, result)
        step = int((time - self._zero) / STEP)
        while len(self._sums) <= step:  # until another frame comes, this one is on show
            self._sums.append(looks(result))
            self._counts.append(1)
            self._faces.append(find_faces(result))
            self._glimpsed = time
        if time - self._glimpsed >= _GLIMPSE:
            self._sums[-1] += looks(result)
            self._counts[-1] += 1
            self._glimpsed = time
        if step >= _HORIZON:
            yield from self.finish(_KEPT)

    def finish(self, steps: int | None = None) -> Iterator[Framed]:
        """Give the frames of the first `steps`, or all."""
        # Black bars that come and go in a fade must not move the window.
        bounds = self._boxes.most_common(1)[0][0]
        size = self._aspect.size_in(bounds, 2)
        across, down = leeways(self._examples[bounds], size)
        self._axes = self._axes or [_Axis(across), _Axis(down)]
        end = np.inf if steps is None else self._zero + steps * STEP
        frames = []
        while self._frames and self._frames[0].position < end:
            frames.append(self._frames.popleft())
        times = np.array([frame.position for frame in frames]) - self._zero
        maps = np.array(self._sums) / np.array(self._counts, np.float32)[:, None, None]
        table = down.worth @ maps @ across.worth.T
        for scores, faces in zip(table, self._faces, strict=True):
            # A head that is wider than the window is cut wherever that goes.
            fitting = [face for face in faces if face.edges[2] - face.edges[0] < size[0]]
            scores += portrayal(fitting, across, down, _MANNERS)
        columns, xs = self._axes[0].plan(table.max(1), times, steps)
        _, ys = self._axes[1].plan(table[np.arange(len(maps)), :, columns], times, steps)
        for frame, x, y in zip(frames, xs, ys, strict=True):
            yield frame, box_around((x, y), size, bounds)
        self._zero = end
        del self._sums[:steps], self._counts[:steps], self._faces[:steps]


class _Axis:
    """The window's path along one side of the frame."""

    def __init__(self, leeway: Leeway) -> None:
        self._middles, self._window = leeway.middles, leeway.window
        self._past = np.zeros(0, np.intp), np.zeros(0, bool)
        """The last steps that were kept of a long shot, and the first that was not."""

    def plan(
        self, table: Floats, times: NDArray[np.float64], kept: int | None
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The place in each step, and the window's middle at each time."""
        if len(self._middles) == 1:
            return np.zeros(len(table), np.intp), np.full(len(times), self._middles[0])
        spacing = self._middles[1] - self._middles[0]
        past, past_jumps = self._past
        start = None
        if len(past):
            start = int(past[-1]), 0 if past_jumps[-1] else int(past[-1] - past[-2])
        places, jumps = cheapest_path(table, self._window / spacing, start)
        whole = np.concatenate([past, places[bool(start) :]])
        jumps = np.concatenate([past_jumps, jumps[bool(start) :]])
        lead = len(whole) - len(places)
        if kept is not None:
            recent = np.s_[lead + kept - int(_EASE / STEP) : lead + kept + 1]
            self._past = whole[recent], jumps[recent]
        return places, _eased(self._middles[whole], jumps, times / STEP + lead)


def _eased(
    middles: NDArray[np.float64], jumps: NDArray[np.bool_], moments: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The path at `moments`, in steps, with its corners rounded. A hold stays exactly still."""
    reach = np.linspace(-0.5, 0.5, 33) * (_EASE / STEP)
    weights = np.hanning(len(reach)) / np.hanning(len(reach)).sum()
    out = np.empty(len(moments))
    ends = [0, *np.flatnonzero(jumps[1:]) + 1, len(middles)]
    parts = np.searchsorted(ends[1:-1], moments, "right")
    for part, (first, last) in enumerate(pairwise(ends)):
        around = moments[parts == part, None] + reach
        out[parts == part] = (
            np.interp(around, np.arange(first, last) + 0.5, middles[first:last]) @ weights
        )
    return out
