"""Which cells hold something that moves, as opposed to the head's own turn."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.attention.geometry import Angles, Camera
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.simd import at, lane, load, maximum, minimum, splat, store
from quatsal.motion.history import LAGS
from quatsal.result import Saliency

_FLOOR, _FULL = 0.025, 0.1
"""Changes that count for nothing, and in full."""
_ALIASING = 0.6
"""The share of the step to a neighbour that interpolating between cells may get wrong, at most."""
_BLIND = 1.0
"""Cells of doubt about the head's turn, past which nothing can be told from it."""
_EVERYTHING = 0.4
"""When more of the view than this changes, it is the light or a cut."""


class _Past(NamedTuple):
    time: float
    gaze: Angles
    pose: NDArray[np.float64]
    cells: Floats
    """(rows + 2, columns + 2, 4): luma and two colour differences, with a border."""


class Evidence:
    """The detector's motion channel, with two additions that pursuit needs.

    That channel is luma alone, so a red ball fades out before a grey wall; here a change of colour
    counts too. And what compensation leaves along edges is suppressed, the more so the less sure
    the head's angles are: on a real head, a saccade blinds it.
    """

    def __init__(self) -> None:
        self._pasts: deque[_Past] = deque()
        self.blind = False
        """Whether the head turned too unevenly for the latest frame to tell anything."""

    def __call__(
        self, result: Saliency, camera: Camera, time: float, jitter: float
    ) -> Floats | None:
        """From 0 to 1 on the grid, or None if nothing moves."""
        rows, columns = result.grid.shape
        across, down = columns / camera.size[0], rows / camera.size[1]
        to_grid = np.array([[across, 0, across / 2 + 0.5], [0, down, down / 2 + 0.5], [0, 0, 1]])
        now = _Past(time, camera.gaze, to_grid @ camera.pose, _cells(result.rgb))
        pasts = self._pasts
        if pasts and pasts[-1].cells.shape != now.cells.shape:
            pasts.clear()
        while len(pasts) > 2 and pasts[1].time < time - LAGS[1]:
            pasts.popleft()
        earlier = [past for past in pasts if past.time < time]
        pasts.append(now)
        if not earlier or not result.settings.motion:
            return None
        near, far = min(earlier, key=lambda past: abs(time - LAGS[0] - past.time)), earlier[0]
        doubt = jitter and jitter * _unsteadiness(pasts) * columns / camera.fov
        self.blind = doubt > _BLIND
        if self.blind:
            return None
        to_pasts = (np.array([near.pose, far.pose]) @ np.linalg.inv(now.pose)).astype(f32)
        # With `stabilize` the head's angles are not to be trusted, so only the detector is heard.
        color = 0.0 if result.settings.stabilize else 1.0
        evidence = np.empty_like(result.grid)
        count = _weigh(
            result.motion, now.cells, near.cells, far.cells, to_pasts, doubt, color, evidence
        )
        return evidence if 0 < count < _EVERYTHING * evidence.size else None


def _unsteadiness(frames: deque[_Past]) -> float:
    """Degrees by which the latest frames are misplaced, for each second of misjudged delay.

    A steady turn misplaces them all alike, so it is mostly the changes of speed that count.
    """
    lately = [frame for frame in frames if frame.time > frames[-1].time - 2.2 * LAGS[0]]
    speeds = [
        (second.gaze - first.gaze) * (1 / (second.time - first.time))
        for first, second in pairwise(lately if len(lately) > 2 else frames)
        if second.time > first.time
    ]
    return max((abs(speed - speeds[-1] * 0.85) for speed in speeds), default=0)


@kernel
def _cells(rgb: Floats) -> Floats:
    _, rows, columns = rgb.shape
    cells = np.empty((rows + 2, columns + 2, 4), f32)
    for y in range(rows + 2):
        for x in range(columns + 2):
            row, column = min(max(y - 1, 0), rows - 1), min(max(x - 1, 0), columns - 1)
            red, blue = at(rgb, (0, row, column)), at(rgb, (2, row, column))
            luma = f32(0.3) * red + f32(0.6) * at(rgb, (1, row, column)) + f32(0.1) * blue
            for index, value in enumerate((luma, red - luma, blue - luma, f32(0))):
                store(cells, (y, x, index), value)
    return cells


@inline
def _against(past: Floats, h: Floats, x: int, y: int, now: Floats, doubt: f32) -> tuple[f32, f32]:
    """How far luma may differ from this past for nothing, and how far the colour does differ.

    Both are negative where the past did not see.
    """
    depth = at(h, 6) * f32(x) + at(h, 7) * f32(y) + at(h, 8)
    u = (at(h, 0) * f32(x) + at(h, 1) * f32(y) + at(h, 2)) / depth + f32(1e-3)
    v = (at(h, 3) * f32(x) + at(h, 4) * f32(y) + at(h, 5)) / depth + f32(1e-3)
    if not (depth > 0 and 1 <= u < past.shape[1] - 1.9 and 1 <= v < past.shape[0] - 1.9):
        return f32(-1), f32(-1)
    column, row = int(u), int(v)
    across, down = u - f32(column), v - f32(row)
    a, b = load(past, (row, column, 0), 4), load(past, (row, column + 1, 0), 4)
    c, d = load(past, (row + 1, column, 0), 4), load(past, (row + 1, column + 1, 0), 4)
    top, bottom = a + (b - a) * across, c + (d - c) * across
    change = load(now, (y, x, 0), 4) - (top + (bottom - top) * down)
    e, f = load(past, (row - 1, column, 0), 4), load(past, (row, column - 1, 0), 4)
    high = maximum(maximum(maximum(a, b), maximum(c, d)), maximum(e, f))
    low = minimum(minimum(minimum(a, b), minimum(c, d)), minimum(e, f))
    between = max(across * (f32(1) - across), down * (f32(1) - down))
    aliasing = f32(2 * _ALIASING) * between
    slack = (high - low) * (doubt + aliasing)
    excess = maximum(maximum(change, splat(0, 4) - change) - slack, splat(0, 4))
    # The detector has allowed for part of the aliasing already.
    return lane(high - low, 0) * (doubt + aliasing / f32(2)), max(lane(excess, 1), lane(excess, 2))


@kernel
def _weigh(
    motion: Floats,
    now: Floats,
    near: Floats,
    far: Floats,
    to_pasts: Floats,
    doubt: float,
    color: float,
    out: Floats,
) -> int:
    """Fill `out`, and return how many cells are above zero."""
    to_near, to_far, count = to_pasts[0], to_pasts[1], 0
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            slack, tint = _against(near, to_near, x + 1, y + 1, now, f32(doubt))
            if tint > f32(_FLOOR):
                # As in the detector, a place that a thing has left differs from one past only.
                earlier = _against(far, to_far, x + 1, y + 1, now, f32(doubt))[1]
                tint = tint if earlier < 0 else min(tint, earlier)
            change = max(at(motion, (y, x)) - max(slack, f32(0)), tint * f32(color))
            level = min(max((change - f32(_FLOOR)) * f32(1 / (_FULL - _FLOOR)), f32(0)), f32(1))
            store(out, (y, x), level)
            count += level > 0
    return count
