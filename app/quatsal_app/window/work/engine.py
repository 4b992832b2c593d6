"""Takes each frame from the player, through the detectors, to the model and the recording."""

import dataclasses
import itertools
from collections import deque
from time import perf_counter

import cv2
import numpy as np

from quatsal.drawing.heatmap import colors
from quatsal.image.picture import Picture, Size
from quatsal.media.frame import Frame
from quatsal.media.loop import FrameLoop
from quatsal_app.qt.screen_fit import fit
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Shot
from quatsal_app.window.work import quaternion
from quatsal_app.window.work.pane_detector import PaneDetector
from quatsal_app.window.work.player import Player
from quatsal_app.window.work.saving import Saver, compose

_POLL = 0.25


class Engine:
    """Lives on the worker's thread."""

    def __init__(self, model: Model, rate: float | None, size: Size | None) -> None:
        # Scaling waits for its slowest thread, so it only gets cores that decoding leaves free.
        cv2.setNumThreads(max(cv2.getNumberOfCPUs() // 4, 1))
        self._model = model
        self.player = Player(model, rate, size)
        self._saver = Saver(model)
        self._panes: list[PaneDetector] = []
        self._rounds = itertools.count()
        self._loop = FrameLoop(self.player, self._analyse, self._reset)
        self._state = model.state
        self._mirrored = False
        self._mirror_image: Frame | None = None
        self._tried: tuple[WindowState, Size] | None = None
        self._failed: object = None
        self._drawn: tuple[Frame, WindowState] | None = None

    def turn(self) -> None:
        """Wait for a frame or a change, and draw it."""
        if fresh := self._loop.advance(_POLL):
            self._mirror_image = None
        state, viewport = request = self._model.state, self._model.viewport
        # What failed would fail on every frame, so it waits for a new setting or source.
        attempt = state, self.player.opened
        try:
            if self.player.opened and (fresh or request != self._tried) and attempt != self._failed:
                self._tried, self._failed, self._drawn = request, attempt, None
                self._state = state
                _, frame = self._loop.look()
                self._model.publish(shot=self._draw(frame, state, viewport))
                self._failed, self._drawn = None, (frame, state)
                if self._model.recording:
                    moment = fresh.captured if fresh else perf_counter()
                    self._saver.write(self._compose(frame, state), moment)
        finally:
            self.player.report()

    def toggle_recording(self) -> None:
        if self._model.recording:
            self._saver.stop()
        elif self._drawn:
            self._saver.start(self._compose(*self._drawn))

    def snapshot(self) -> None:
        if self._drawn:
            self._saver.snapshot(self._compose(*self._drawn))

    def close(self) -> None:
        try:
            self._saver.stop()
        finally:
            self.player.close()

    def _reset(self) -> None:
        for pane in self._panes:
            pane.reset()

    def _analyse(self, frame: Frame) -> Frame:
        """Run every pane's detector, and return the frame as they saw it."""
        state = self._state
        mirrored = state.mirror and self.player.playback.kind == "camera"
        if mirrored:
            frame = self._mirror_image = self._mirror_image or _mirror(frame)
        if mirrored != self._mirrored:
            self._mirrored = mirrored
            self._reset()
        del self._panes[len(state.panes) :]
        for settings in state.panes[len(self._panes) :]:
            self._panes.append(PaneDetector(settings, self._panes[0] if self._panes else None))
        # Whichever pane goes first finds the caches cold, and seems two or three times as slow.
        # So they take turns, and that turn does not count toward a pane's latency.
        turns = deque(zip(self._panes, state.panes, strict=True))
        turns.rotate(next(self._rounds))
        for place, (pane, settings) in enumerate(turns):
            pane.analyse(frame, settings, timed=place > 0 or len(turns) == 1)
        return frame

    def _draw(self, frame: Frame, state: WindowState, viewport: Size) -> Shot:
        picture = fit(frame.picture, viewport)
        pictures = [picture, *(picture.copy() for _ in self._panes[1:])]
        selected = self._panes[state.selected].result(state)
        return Shot(
            views=tuple(
                pane.view(state, own) for pane, own in zip(self._panes, pictures, strict=True)
            ),
            panels=quaternion.panels(selected) if state.inside else (),
            ramp=colors(state.colormap)[None, :, ::-1].copy(),
            size=frame.size,
            name=frame.name if self.player.playback.kind == "folder" else "",
            position=frame.position,
            captured=frame.captured,
            serial=self.player.offered,
        )

    def _compose(self, frame: Frame, state: WindowState) -> Picture:
        return compose(frame, [pane.layer(state)[1] for pane in self._panes], state)


def _mirror(frame: Frame) -> Frame:
    return dataclasses.replace(frame, picture=np.asarray(cv2.flip(frame.image, 1), np.uint8))
