"""The demo's picture: the wide scene, the camera's view, the inhibition map and a trace."""

from itertools import groupby, pairwise
from operator import attrgetter

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.attention import State
from quatsal.drawing.heatmap import overlay
from quatsal.image.picture import Size, size_of
from quatsal_app.qt.screen_fit import fit
from quatsal_app.qt.swatches import DARK, Colors
from quatsal_app.robot.canvas import Canvas, bgra
from quatsal_app.robot.trail import SECONDS, Trail

SIZE = (1440, 720)
_PAN, _TILT, _INHIBITION = "#b678ea", "#35b3bb", "#5aa9ff"
_STATES = {
    State.FIXATION: "#5aa9ff",
    State.SACCADE: DARK.accent,
    State.PURSUIT: "#46c98b",
    State.REST: DARK.muted,
    State.STOPPED: DARK.alarm,
}
_GAP, _CAPTION, _TRACE = 16, 28, 96
_PATH_SECONDS = 4.0
_INHIBITION_COLUMNS = 96
Box = tuple[int, int, int, int]


class Dashboard:
    """Draws at `size` pixels, with `scale` of them to a point."""

    def __init__(self, size: Size = SIZE, colors: Colors = DARK, scale: float = 1.0) -> None:
        self.size, self.colors, self.scale = size, colors, scale
        self.scene: Box = (0, 0, 1, 1)
        """Where the wide scene was last drawn: x, y, width and height."""

    def draw(self, trail: Trail) -> Bytes:
        """A new BGRA picture."""
        canvas = Canvas(np.empty((self.size[1], self.size[0], 4), np.uint8), self.scale)
        canvas.fill(self.colors.stage)
        boxes = self._layout(size_of(trail.atlas.picture), size_of(trail.step.view))
        self.scene, view, inhibition, trace = boxes
        wide = fit(trail.atlas.picture, self.scene[2:])
        self._scene(canvas.part(*self.scene), trail, wide)
        self._view(canvas.part(*view), trail)
        self._inhibition(canvas.part(*inhibition), trail, wide)
        self._trace(canvas.part(*trace), trail)
        self._captions(canvas, trail, boxes)
        return canvas.pixels

    def _layout(self, wide: Size, view: Size) -> list[Box]:
        """The scene, and beside it the other two pictures, which together are as tall."""
        gap, caption, trace = (round(points * self.scale) for points in (_GAP, _CAPTION, _TRACE))
        # With the small pictures one unit wide, these are their heights.
        low, high = (min(max(size[1] / size[0], 0.2), 2) for size in (wide, view))
        across = self.size[0] - 3 * gap - caption / low
        down = self.size[1] - gap - 3 * caption - trace
        small = max(int(min(across / (2 + high / low), down / (low + high))), 8)
        first, second = round(small * high), round(small * low)
        height = first + caption + second
        width = round(height / low)
        left = max((self.size[0] - width - gap - small) // 2, 0)
        spare = max(self.size[1] - gap - 2 * caption - height - trace, 0)
        trace += min(spare, trace // 2)
        top = caption + max(spare - trace // 3, 0) // 2
        span = max(width + gap + small, self.size[0] * 2 // 3)
        return [
            (left, top, width, height),
            (left + width + gap, top, small, first),
            (left + width + gap, top + first + caption, small, second),
            ((self.size[0] - span) // 2, top + height + caption, span, trace),
        ]

    def _scene(self, canvas: Canvas, trail: Trail, wide: Bytes) -> None:
        step, atlas = trail.step, trail.atlas
        cv2.addWeighted(wide, 0.62, wide, 0, 0, canvas.pixels)
        cv2.add(canvas.pixels, (0, 0, 0, 255), canvas.pixels)
        if step.camera:
            along = np.linspace(0, 1, 6)[:-1, None]
            corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * step.camera.size - 0.5
            rim = np.vstack([a + (b - a) * along for a, b in pairwise(corners)])
            rim = (
                np.array([atlas.place(step.camera.angles(*p)) for p in rim.tolist()]) * canvas.size
            )
            inside = np.zeros(wide.shape[:2], np.uint8)
            cv2.fillPoly(inside, [rim.round().astype(np.int32)], 1)
            cv2.copyTo(wide, inside, canvas.pixels)
            self._path(canvas, trail)
            canvas.line(rim, _STATES[step.state], 1.5, closed=True)
        if step.target:
            self._reticle(canvas, canvas.size * atlas.place(step.target), step.state)

    def _path(self, canvas: Canvas, trail: Trail) -> None:
        """The scan path: a line for each movement, and for each fixation a ring that grows."""
        lately = [one for one in trail.glances if trail.step.time - one.time < _PATH_SECONDS]
        path: list[np.ndarray] = []
        for state, run in groupby(lately, attrgetter("state")):
            glances = list(run)
            path = path[-1:] + [canvas.size * trail.atlas.place(one.gaze) for one in glances]
            age = (trail.step.time - glances[-1].time) / _PATH_SECONDS
            color = _mix(_STATES[state], "#50546a", age**2)
            canvas.line(path, color)
            if state == State.FIXATION and glances[-1] is not lately[-1]:
                held = glances[-1].time - glances[0].time
                canvas.circle(path[-1], min(3 + 8 * held**0.5, 16), color, 1)

    def _reticle(self, canvas: Canvas, middle: np.ndarray, state: State) -> None:
        radius = max(canvas.size[0] / canvas.scale / 30, 12)
        canvas.circle(middle, radius, _STATES[state], 1.5)
        for way in np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]) * canvas.scale:
            canvas.line([middle + way * (radius - 4), middle + way * (radius + 5)], "#ffffff")

    def _view(self, canvas: Canvas, trail: Trail) -> None:
        step = trail.step
        overlay(fit(step.view, size_of(canvas.pixels)), trail.heat, opacity=0.6, out=canvas.pixels)
        for way in np.eye(2) * 6 * canvas.scale:
            canvas.line([canvas.size / 2 - way, canvas.size / 2 + way], "#ffffff")

    def _inhibition(self, canvas: Canvas, trail: Trail, wide: Bytes) -> None:
        size = size_of(canvas.pixels)
        axes = trail.atlas.axes(
            _INHIBITION_COLUMNS, max(_INHIBITION_COLUMNS * size[1] // size[0], 1)
        )
        levels = trail.robot.attention.inhibition.at(*axes, trail.step.time)
        glow = np.multiply.outer(0.85 * levels, bgra(_INHIBITION)).astype(np.uint8)
        grey = cv2.cvtColor(fit(wide[..., :3], size), cv2.COLOR_BGRA2GRAY)
        ground = cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=0.35), cv2.COLOR_GRAY2BGRA)
        cv2.add(ground, cv2.resize(glow, size), canvas.pixels)

    def _trace(self, canvas: Canvas, trail: Trail) -> None:
        canvas.fill(self.colors.panel)
        width, height = canvas.size
        ribbon, limits = round(5 * canvas.scale), trail.robot.head.limits
        middle, reach = (height - ribbon) / 2, max(*map(abs, limits.pan + limits.tilt), 1)
        canvas.line([(0, middle), (width, middle)], self.colors.line)
        if not trail.glances:
            return
        times, pans, tilts = np.transpose([(one.time, *one.gaze) for one in trail.glances])
        across = width * (1 + (times - trail.step.time) / SECONDS)
        for angles, color in ((tilts, _TILT), (pans, _PAN)):
            canvas.line(np.column_stack([across, middle * (1 - 0.85 * angles / reach)]), color)
        start = 0
        for state, run in groupby(trail.glances, attrgetter("state")):
            canvas.pixels[-ribbon:, max(int(across[start]), 0) :] = bgra(_STATES[state])
            start += len(list(run))

    def _captions(self, canvas: Canvas, trail: Trail, boxes: list[Box]) -> None:
        step, muted, unit = trail.step, self.colors.muted, self.scale
        scene, view, inhibition, trace = ((x, x + wide, y - 12 * unit) for x, y, wide, _ in boxes)
        for (left, _, y), title in (
            (scene, "Scene"),
            (view, "Camera"),
            (inhibition, "Inhibition of return"),
        ):
            canvas.text(title, left, y, self.colors.text)
        canvas.text(step.result.settings.entry.label, view[1], view[2], muted, right=True)
        self._key(
            canvas, step.state.capitalize(), scene[1] - 70 * unit, scene[2], _STATES[step.state]
        )
        left, right, y = trace
        if step.camera:
            pan, tilt = step.camera.gaze
            self._key(canvas, f"Pan {pan:+z.0f}°", left, y, _PAN)
            self._key(canvas, f"Tilt {tilt:+z.0f}°", left + 96 * unit, y, _TILT)
        for place, state in enumerate(list(_STATES)[:4]):
            self._key(
                canvas, state.capitalize(), right - (292 - 82 * place) * unit, y, _STATES[state]
            )

    def _key(self, canvas: Canvas, words: str, x: float, y: float, color: str) -> None:
        canvas.circle((x + 4 * self.scale, y), 3, color)
        canvas.text(words, x + 14 * self.scale, y, self.colors.muted)


def _mix(first: str, second: str, share: float) -> str:
    ends = np.array([list(bytes.fromhex(color[1:])) for color in (first, second)])
    return "#" + (np.array([1 - share, share]) @ ends).astype(np.uint8).tobytes().hex()
