"""Takes each frame from the player, through the detectors, to the model and the recording."""

import dataclasses
import itertools
from collections import deque
from time import perf_counter

import cv2
import numpy as np

from quatsal.drawing import colors
from quatsal.media.frame import Frame, Picture, Size
from quatsal_app.window.fit import fit
from quatsal_app.window.model.model import Model
from quatsal_app.window.model.reports import Shot
from quatsal_app.window.model.state import State
from quatsal_app.window.work import quaternion
from quatsal_app.window.work.lane import Lane
from quatsal_app.window.work.output import Output, compose
from quatsal_app.window.work.player import Player


class Engine:
    """Lives on the worker's thread."""

    def __init__(self, model: Model, rate: float | None, size: Size | None) -> None:
        # Scaling waits for its slowest thread, so it only gets cores that decoding leaves free.
        cv2.setNumThreads(max(cv2.getNumberOfCPUs() // 4, 1))
        self._model = model
        self.player = Player(model, rate, size)
        self._output = Output(model)
        self._lanes: list[Lane] = []
        self._rounds = itertools.count()
        self._frame: Frame | None = None
        self._mirror_image: Frame | None = None
        self._stream: object = None
        self._tried: tuple[State, Size] | None = None
        self._failed: object = None
        self._drawn: tuple[Frame, State] | None = None

    def turn(self) -> None:
        """Wait for a frame or a change, and draw it."""
        if fresh := self.player.read():
            self._frame, self._mirror_image = fresh, None
        state, viewport = request = self._model.state, self._model.viewport
        # What failed would fail on every frame, so it waits for a new setting or source.
        attempt = state, self.player.opened
        try:
            if self._frame and (fresh or request != self._tried) and attempt != self._failed:
                self._tried, self._failed, self._drawn = request, attempt, None
                frame = self._analyse(self._frame, state)
                self._model.publish(shot=self._draw(frame, state, viewport))
                self._failed, self._drawn = None, (frame, state)
                if self._model.recording:
                    moment = fresh.captured if fresh else perf_counter()
                    self._output.write(self._compose(frame, state), moment)
        finally:
            self.player.report()

    def toggle_recording(self) -> None:
        if self._model.recording:
            self._output.stop()
        elif self._drawn:
            self._output.start(self._compose(*self._drawn))

    def snapshot(self) -> None:
        if self._drawn:
            self._output.snapshot(self._compose(*self._drawn))

    def close(self) -> None:
        try:
            self._output.stop()
        finally:
            self.player.close()

    def _analyse(self, frame: Frame, state: State) -> Frame:
        """Run every pane's detector, and return the frame as they saw it."""
        mirrored = state.mirror and self.player.playback.kind == "camera"
        if mirrored:
            frame = self._mirror_image = self._mirror_image or _mirror(frame)
        stream = self.player.opened, frame.epoch, mirrored
        if stream != self._stream:
            self._stream = stream
            for lane in self._lanes:
                lane.reset()
        del self._lanes[len(state.panes) :]
        for settings in state.panes[len(self._lanes) :]:
            self._lanes.append(Lane(settings, self._lanes[0] if self._lanes else None))
        # Whichever pane goes first finds the caches cold, and seems two or three times as slow.
        # So they take turns, and that turn does not count toward a pane's latency.
        turns = deque(zip(self._lanes, state.panes, strict=True))
        turns.rotate(next(self._rounds))
        for place, (lane, settings) in enumerate(turns):
            lane.analyse(frame, settings, timed=place > 0 or len(turns) == 1)
        return frame

    def _draw(self, frame: Frame, state: State, viewport: Size) -> Shot:
        picture = fit(frame.picture, viewport)
        pictures = [picture, *(picture.copy() for _ in self._lanes[1:])]
        selected = self._lanes[state.selected].result(state)
        return Shot(
            views=tuple(
                lane.view(state, own) for lane, own in zip(self._lanes, pictures, strict=True)
            ),
            panels=quaternion.panels(selected) if state.inside else (),
            ramp=colors(state.colormap)[None, :, ::-1].copy(),
            size=frame.size,
            name=frame.name if self.player.playback.kind == "folder" else "",
            position=frame.position,
            captured=frame.captured,
            serial=self.player.offered,
        )

    def _compose(self, frame: Frame, state: State) -> Picture:
        return compose(frame, [lane.layer(state)[1] for lane in self._lanes], state)


def _mirror(frame: Frame) -> Frame:
    return dataclasses.replace(frame, picture=np.asarray(cv2.flip(frame.image, 1), np.uint8))
