"""Turns a frame into the panes' pictures, for the screen and for files alike."""

import dataclasses
import itertools
import math
from collections import deque
from collections.abc import Callable

from quatsal.arrays import Bytes
from quatsal.drawing.heatmap import colors
from quatsal.framing.cropping import cut_out
from quatsal.image.picture import Size
from quatsal.media.frame import Frame
from quatsal_app.qt.screen_fit import fit
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Shot, Viewport
from quatsal_app.window.work import quaternion
from quatsal_app.window.work.pane_detector import PaneDetector

Sheet = Callable[[Shot, WindowState, int, float], Bytes]
"""Paints a shot's panes in so many columns, with so many pixels to one of the screen's."""

_WIDEST_PANE = 960
"""Compared panes are no wider in a file."""
_NARROWEST_SHEET = 640
"""A file's lettering is never larger than it would be on a pane this wide."""


class Renderer:
    """Owns a detector for each pane. One thread uses it."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._panes: list[PaneDetector] = []
        self._rounds = itertools.count()

    def reset(self) -> None:
        for pane in self._panes:
            pane.reset()

    def analyse(self, frame: Frame, state: WindowState) -> None:
        del self._panes[len(state.panes) :]
        for settings in state.panes[len(self._panes) :]:
            self._panes.append(PaneDetector(settings, self._panes[0] if self._panes else None))
        # Whichever pane goes first finds the caches cold, and seems two or three times as slow.
        # So they take turns, and that turn does not count toward a pane's latency.
        turns = deque(zip(self._panes, state.panes, strict=True))
        turns.rotate(next(self._rounds))
        for place, (pane, settings) in enumerate(turns):
            pane.analyse(frame, settings, timed=place > 0 or len(turns) == 1)

    def draw(self, frame: Frame, state: WindowState, spec: str, viewport: Viewport) -> Shot:
        """The frame that was last analysed, with the areas of the source `spec`."""
        box, areas = _pixels(viewport, frame.size), state.areas_of(spec)
        picture = fit(cut_out(frame.picture, box), viewport.size)
        pictures = [picture, *(picture.copy() for _ in self._panes[1:])]
        selected = self._panes[state.selected].result(state)
        return Shot(
            views=tuple(
                pane.view(state, own, box, areas)
                for pane, own in zip(self._panes, pictures, strict=True)
            ),
            panels=quaternion.panels(selected) if state.inside else (),
            ramp=colors(state.colormap)[None, :, ::-1].copy(),
            size=frame.size,
            box=box,
            areas=areas,
            position=frame.position,
            captured=frame.captured,
        )

    def for_file(self, frame: Frame, state: WindowState, spec: str, viewport: Viewport) -> Bytes:
        """What the screen shows, at the source's resolution; if zoomed, at least the screen's."""
        box = _pixels(viewport, frame.size)
        zoom = min(_WIDEST_PANE / box[2], 1) if len(state.panes) > 1 else 1
        width, height = (max(round(side * zoom), 1) for side in box[2:])
        if viewport.zoomed and width < viewport.size[0]:
            width, height = viewport.size
        state = dataclasses.replace(state, inside=False)
        shot = self.draw(frame, state, spec, viewport._replace(size=(width, height)))
        scale = width / max(viewport.size[0] / viewport.ratio, _NARROWEST_SHEET)
        return self._sheet(shot, state, viewport.columns, max(scale, 1))

    def cropped(self, frame: Frame, state: WindowState) -> Frame:
        """The part of the frame in the selected pane's crop."""
        box = self._panes[state.selected].crop(state)
        return dataclasses.replace(frame, picture=cut_out(frame.image, box)) if box else frame


def _pixels(viewport: Viewport, frame: Size) -> tuple[int, int, int, int]:
    """The part on show, in whole pixels. Its size stays the same as it is moved."""
    across, down = (max(math.ceil(viewport.part[2 + n] * frame[n] - 1e-6), 1) for n in (0, 1))
    x, y = (round(viewport.part[n] * frame[n]) for n in (0, 1))
    return min(x, frame[0] - across), min(y, frame[1] - down), across, down
