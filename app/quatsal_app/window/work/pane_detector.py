"""One pane's detector, and the picture that is drawn from its result."""

import copy
import statistics
from collections import deque
from time import perf_counter

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.detector import Detector
from quatsal.drawing.heatmap import overlay
from quatsal.drawing.marks import FULL_MOTION, Marks
from quatsal.framing.best_box import crop_to
from quatsal.framing.live_crop import LiveCrop
from quatsal.image.picture import Box
from quatsal.media.frame import Frame
from quatsal.media.steady import Steady
from quatsal.result.saliency import Saliency
from quatsal.settings import Settings
from quatsal_app.window.model.area_edits import Areas
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import View

_FAINTEST = 0.1
_LATENCY_FRAMES = 31
_ZOOMED_CELL = 6
"""Pixels of the screen to a cell of the map that is drawn on a part of the frame."""


class PaneDetector:
    def __init__(self, settings: Settings, beside: "PaneDetector | None" = None) -> None:
        """One that starts `beside` another takes over its history, and so sees its motion."""
        self._detector: Detector = copy.deepcopy(beside._detector) if beside else Detector(settings)
        self._steady = Steady()
        self._latencies: deque[float] = deque(maxlen=_LATENCY_FRAMES)
        self._done: tuple[Frame, Settings] | None = None
        self._top_scale = 1.0
        self._follow: LiveCrop | None = None
        self._still: tuple[object, Box] | None = None
        """What a photograph's crop was last found for, and the box."""
        self._exact: Saliency
        self._steadied: Saliency

    def reset(self) -> None:
        self._detector.reset()
        self._steady.reset()
        self._follow = None

    def analyse(self, frame: Frame, settings: Settings, *, timed: bool) -> None:
        if self._done == (frame, settings):
            return
        if not self._done or self._done[1] != settings or self._done[0].size != frame.size:
            self._done = None  # what follows may be abandoned
            self._detector.configure(settings)
            self._steady.reset()
            self._follow = None
            self._latencies.clear()
            self._top_scale = 1.0
            self._detector(frame.picture, frame.time)  # makes the plans, which are not latency
        elif frame.time is None:
            self._steady.reset()
        start = perf_counter()
        self._exact = self._detector(frame.picture, frame.time)
        if timed or not self._latencies:
            self._latencies.append(perf_counter() - start)
        self._steadied = self._steady(self._exact, frame.time)
        self._done = frame, settings

    def result(self, state: WindowState) -> Saliency:
        return self._steadied if state.steady else self._exact

    def layer(self, state: WindowState) -> tuple[str, Saliency, float]:
        """The name of the map on show, a result with it as the grid, and what 1 stands for."""
        result = self.result(state)
        if state.layer == "motion":
            return (
                "motion",
                result.with_grid(np.minimum(result.motion / FULL_MOTION, 1)),
                FULL_MOTION,
            )
        if state.layer == "scale" and result.scale is not None:
            # A flat place has a scale too, but it means nothing.
            scale = result.scale * (result.grid >= _FAINTEST)
            self._top_scale = top = max(self._top_scale, float(scale.max()))
            return "scale", result.with_grid(scale / top), top
        return "saliency", result, 1.0

    def crop(self, state: WindowState) -> Box | None:
        if not (aspect := state.aspect):
            self._follow = None
            return None
        if self._done and self._exact.time is None:
            if not self._still or self._still[0] != (aspect, self._done):
                frame, settings = self._done
                self._still = (aspect, self._done), crop_to(aspect, frame.picture, settings)
            return self._still[1]
        if not self._follow or self._follow.aspect != aspect:
            self._follow = LiveCrop(aspect)
        return self._follow(self._exact)

    def view(self, state: WindowState, picture: Bytes, box: Box, areas: Areas) -> View:
        """Draw on `picture`, which is the frame's `box` at the size of the pane."""
        result = self.result(state)
        layer, shown, top = self.layer(state)
        style, colormap, opacity = state.style, state.colormap, state.opacity
        (width, height), heat = result.frame_size, shown
        marks = Marks.of(result, state.peak_count if state.peaks else 0, boxes=state.regions)
        if box[2:] != (width, height):
            part = box[0] / width, box[1] / height, box[2] / width, box[3] / height
            heat, marks = _part_of(shown, part, picture), marks.within(part)
        overlay(picture, heat, style=style, colormap=colormap, opacity=opacity, out=picture)
        remark = ""
        if layer != state.layer:
            remark = f"{result.settings.entry.label} finds no scale, so this is saliency"
        elif not result.confidence:
            remark = "Nothing stands out"
        elif layer == "motion" and not result.motion.any():
            remark = "No motion"
        return View(
            settings=result.settings,
            image=picture,
            values=result.motion if layer == "motion" else shown.grid * top,
            layer=layer,
            top=top,
            marks=marks,
            shares={
                name: self._exact.share(area.box)
                for name, area in areas.items()
                if area.counts_at(result.time)
            },
            crop=self.crop(state),
            latency=statistics.median(self._latencies),
            remark=remark,
        )


def _part_of(result: Saliency, part: tuple[float, ...], picture: Bytes) -> Saliency:
    """The result with only that part of its map which lies under `picture`."""
    (rows, columns), (x, y, width, height) = result.grid.shape, part
    down, across = (side // _ZOOMED_CELL + 1 for side in picture.shape[:2])
    steps = width * columns / across, height * rows / down
    starts = x * columns + (steps[0] - 1) / 2, y * rows + (steps[1] - 1) / 2
    matrix = np.array([[steps[0], 0, starts[0]], [0, steps[1], starts[1]]])
    flags, edge = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    grid = cv2.warpAffine(result.grid, matrix, (across, down), flags=flags, borderMode=edge)
    return result.with_grid(np.asarray(grid, np.float32))
