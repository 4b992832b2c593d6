"""Which cells hold something that moves, as opposed to the head's own turn."""

from collections import deque
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats
from quatsal.attention.geometry import Angles, Camera
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.simd import at, lane, load, maximum, minimum, splat, store
from quatsal.motion.history import LAGS
from quatsal.motion.warp import Pose, pose_on_grid
from quatsal.result.saliency import Saliency

_FLOOR, _FULL = 0.025, 0.1
"""Changes that count for nothing, and in full."""
_ALIASING = 0.3
"""The share of the step to a neighbour that interpolating between cells may get wrong, at most."""
_BLIND = 1.3
"""Cells of doubt about the head's turn, past which nothing can be told from it."""
_EVERYTHING = 0.4
"""When more of the view than this changes, it is the light or a cut."""
Homography = tuple[float, ...]


class _Past(NamedTuple):
    time: float
    gaze: Angles
    pose: Pose
    cells: Floats
    """(rows, columns, 4): luma and two colour differences, blurred; zero on the rim."""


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

    @property
    def turning(self) -> bool:
        """Whether the frames compared were taken in different directions."""
        return self._pasts[0].gaze != self._pasts[-1].gaze

    def __call__(
        self, result: Saliency, camera: Camera, time: float, jitter: float
    ) -> Floats | None:
        """From 0 to 1 on the grid, or None if nothing moves."""
        rows, columns = result.grid.shape
        pose = pose_on_grid(camera.pose, camera.size[::-1], (rows, columns))
        now = _Past(time, camera.gaze, pose, _cells(result.rgb))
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
        from_now = cv2.invert(now.pose)[1]
        to_near, to_far = (tuple(past.pose.dot(from_now).ravel().tolist()) for past in (near, far))
        # With `stabilize` the angles are not to be trusted, so only the detector finds motion.
        in_color = not result.settings.stabilize
        cells, evidence = (now.cells, near.cells, far.cells), np.zeros((rows, columns), f32)
        count = _weigh(result.motion, cells, to_near, to_far, float(doubt), in_color, evidence)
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
    sharp, cells = np.zeros((rows, columns, 4), f32), np.zeros((rows, columns, 4), f32)
    for y in range(rows):
        for x in range(columns):
            red, green, blue = at(rgb, (0, y, x)), at(rgb, (1, y, x)), at(rgb, (2, y, x))
            luma = f32(0.3) * red + f32(0.6) * green + f32(0.1) * blue
            for index, value in enumerate((luma, red - luma, blue - luma)):
                store(sharp, (y, x, index), value)
    # Fine texture shimmers as the grid slides over it, but what one cell loses its neighbour gains.
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            total = splat(0, 4)
            for down in range(-1, 2):
                for across in range(-1, 2):
                    weight = f32((2 - abs(down)) * (2 - abs(across)) / 16)
                    total += load(sharp, (y + down, x + across, 0), 4) * weight
            store(cells, (y, x, 0), total)
    return cells


@inline
def _then(h: Homography, x: int, y: int, past: Floats) -> tuple[f32, f32]:
    """Where a cell was in a past frame; (0, 0) if that did not see it."""
    depth = h[6] * x + h[7] * y + h[8]
    scale = 1 / depth
    u, v = (h[0] * x + h[1] * y + h[2]) * scale + 1e-3, (h[3] * x + h[4] * y + h[5]) * scale + 1e-3
    seen = depth > 0 and 1 <= u < past.shape[1] - 2 and 1 <= v < past.shape[0] - 2
    return (f32(u), f32(v)) if seen else (f32(0), f32(0))


@inline
def _tint(change: Any) -> f32:
    return max(abs(lane(change, 1)), abs(lane(change, 2)))


@inline
def _excess(past: Floats, u: f32, v: f32, color: Any, doubt: f32) -> Any:
    """How much more each channel differs from a past than the head's own turn could explain."""
    column, row = int(u), int(v)
    across, down = u - f32(column), v - f32(row)
    a, b = load(past, (row, column, 0), 4), load(past, (row, column + 1, 0), 4)
    c, d = load(past, (row + 1, column, 0), 4), load(past, (row + 1, column + 1, 0), 4)
    top, bottom = a + (b - a) * across, c + (d - c) * across
    change = color - (top + (bottom - top) * down)
    span = maximum(maximum(a, b), maximum(c, d)) - minimum(minimum(a, b), minimum(c, d))
    between = max(across * (f32(1) - across), down * (f32(1) - down))
    slack = span * (doubt + f32(4 * _ALIASING) * between)
    return maximum(maximum(change, splat(0, 4) - change) - slack, splat(0, 4))


@kernel
def _weigh(
    motion: Floats,
    cells: tuple[Floats, Floats, Floats],
    to_near: Homography,
    to_far: Homography,
    doubt: float,
    in_color: bool,
    out: Floats,
) -> int:
    """Fill `out`, which is zero, from this frame's cells and two pasts'. Count what is not zero."""
    now, near, far = cells
    count = 0
    for y in range(1, out.shape[0] - 1):
        for x in range(1, out.shape[1] - 1):
            u, v = _then(to_near, x, y, near)
            change, color = at(motion, (y, x)), load(now, (y, x, 0), 4)
            nearest = load(near, (int(v + f32(0.5)), int(u + f32(0.5)), 0), 4)
            if u == 0 or max(change, _tint(color - nearest)) <= _FLOOR:
                continue
            excess = _excess(near, u, v, color, f32(doubt))
            change, tint = min(change, f32(1.5) * lane(excess, 0)), _tint(excess)
            if in_color and tint > max(change, _FLOOR):
                # As in the detector, a place that a thing has left differs from one past only.
                u, v = _then(to_far, x, y, far)
                if u > 0:
                    tint = min(tint, _tint(_excess(far, u, v, color, f32(doubt))))
                change = max(change, tint)
            if change > _FLOOR:
                store(out, (y, x), min((change - _FLOOR) / (_FULL - _FLOOR), 1.0))
                count += 1
    return count
