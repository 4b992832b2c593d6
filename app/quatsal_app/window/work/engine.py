"""Takes each frame from the player, through the detectors, to the model and to files."""

import dataclasses
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.image.picture import Size
from quatsal.media.frame import Frame
from quatsal.media.loop import FrameLoop
from quatsal.media.warmup import warm_up
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Viewport
from quatsal_app.window.work.compiling import Rehearsal
from quatsal_app.window.work.exporting import Export
from quatsal_app.window.work.player import Player
from quatsal_app.window.work.renderer import Renderer, Sheet
from quatsal_app.window.work.saving import Saver

_POLL = 0.25
_REHEARSED_FRAMES = 8


class _Unprepared(BaseException):
    """This frame, in this state, needs a kernel that is not compiled yet."""


class Engine:
    """Lives on the worker's thread."""

    def __init__(self, model: Model, sheet: Sheet, rate: float | None, size: Size | None) -> None:
        # Scaling waits for its slowest thread, so it only gets cores that decoding leaves free.
        cv2.setNumThreads(max(cv2.getNumberOfCPUs() // 4, 1))
        self._model, self._sheet = model, sheet
        self.player = Player(model, rate, size)
        self._saver = Saver(model)
        self._renderer = Renderer(sheet)
        self._loop = FrameLoop(self.player, self._analyse, self._renderer.reset)
        self._export: Export | None = None
        self._state = model.state
        self._mirrored = False
        self._mirror_image: Frame | None = None
        self._tried: tuple[WindowState, Viewport] | None = None
        self._failed: object = None
        self._drawn: tuple[Frame, WindowState] | None = None
        self._good: tuple[WindowState, int] | None = None
        """The last state that could be drawn, and for which source."""
        self._trying: tuple[Frame, WindowState] | None = None
        """What a rehearsal would repeat, if the picture can play on without it."""
        self._rehearsal: Rehearsal | None = None
        self._rehearsed: tuple[WindowState | None, str] = None, ""
        """The last rehearsal's state, and the module whose kernel was missing."""

    def turn(self) -> None:
        """Wait for a frame or a change, and draw it."""
        if fresh := self._loop.advance(_POLL):
            self._mirror_image = None
        try:
            if self.player.opened:
                try:
                    self._draw(fresh)
                except _Unprepared as unprepared:
                    self._rehearse(*unprepared.args)
        finally:
            self._trying = None
            self._model.publish(preparing=self._rehearsing)
            self.player.report()

    @property
    def _rehearsing(self) -> bool:
        return bool(self._rehearsal and self._rehearsal.running)

    def meet_compiler(self, module: str) -> bool:
        """Call this before a kernel is compiled. Returns whether there is a picture meanwhile.

        If the picture can play on without the kernel, this raises, and a rehearsal compiles it.
        """
        if self._trying and (need := (self._trying[1], module)) != self._rehearsed:
            self._rehearsed = need
            raise _Unprepared(*self._trying)
        self.player.hold()
        return self._good is not None and self._good[1] == self.player.opened

    def _draw(self, fresh: Frame | None) -> None:
        state, viewport, opened = self._model.state, self._model.viewport, self.player.opened
        good = self._good[0] if self._good and self._good[1] == opened else None
        rehearsing = self._rehearsing
        if good and rehearsing:
            state = good
        # What failed would fail on every frame, so it waits for a new setting or source.
        request, attempt = (state, viewport), (state, opened)
        if not (fresh or request != self._tried) or attempt == self._failed:
            return
        if rehearsing:
            if state == self._rehearsed[0]:
                self._renderer.reset()  # A stream's first frame is all that is sure to be compiled.
        elif good and self._drawn and (state != good or not self._model.recording):
            self._trying = self._drawn[0], state
        self._tried, self._failed, self._drawn = request, attempt, None
        self._state, playback = state, self.player.playback
        _, frame = self._loop.look()
        shot = self._renderer.draw(frame, state, playback.spec, viewport)
        name = frame.name if playback.kind == "folder" else ""
        self._model.publish(shot=dataclasses.replace(shot, name=name, serial=self.player.offered))
        self._failed, self._drawn, self._good, self._trying = None, (frame, state), attempt, None
        if self._model.recording:
            moment = fresh.captured if fresh else perf_counter()
            self._saver.write(self._for_file(frame, state), moment)

    def _rehearse(self, frame: Frame, state: WindowState) -> None:
        unchanged = self._good and self._good[0] == state

        def job() -> None:
            if unchanged:  # So it is something in the stream, such as a pan or a cut.
                warm_up(state.settings)
            renderer = Renderer(self._sheet)
            for step in range(1 if frame.time is None else _REHEARSED_FRAMES):
                again = dataclasses.replace(frame, time=None if frame.time is None else step / 30)
                renderer.analyse(again, state)
                renderer.draw(again, state, "", Viewport())

        self._tried = self._failed = None
        self._rehearsal = Rehearsal(job, self.player.wake)
        self.player.wake()

    def toggle_recording(self) -> None:
        if self._model.recording:
            self._saver.stop()
        elif self._drawn:
            self._saver.start(self._for_file(*self._drawn))

    def snapshot(self) -> None:
        if self._drawn:
            self._saver.snapshot(self._for_file(*self._drawn))

    def save_crop(self, path: Path) -> None:
        """Save the crop of the frame on show."""
        if self._drawn:
            picture = self._renderer.cropped(*self._drawn).picture
            self._saver.save(picture, path, overwrite=True, inputs=self.player.files)

    def export(self, path: Path, *, crop: bool) -> None:
        """Start rendering the whole source, or its crop. Playing stops, to leave it the cores."""
        if self.player.capture and not self._model.export:
            self.player.capture.pause()
            self._export = Export(self._model, self._sheet, self.player.reopen, path, crop=crop)

    def stop_export(self) -> None:
        if self._export:
            self._export.stop()

    def close(self) -> None:
        try:
            self.stop_export()
            self._saver.stop()
        finally:
            self.player.close()
            if self._rehearsal:
                self._rehearsal.stop()

    def _analyse(self, frame: Frame) -> Frame:
        """Run every pane's detector, and return the frame as they saw it."""
        mirrored = self._state.mirror and self.player.playback.kind == "camera"
        if mirrored:
            frame = self._mirror_image = self._mirror_image or _mirror(frame)
        if mirrored != self._mirrored:
            self._mirrored = mirrored
            self._renderer.reset()
        self._renderer.analyse(frame, self._state)
        return frame

    def _for_file(self, frame: Frame, state: WindowState) -> Bytes:
        spec, viewport = self.player.playback.spec, self._model.viewport
        return self._renderer.for_file(frame, state, spec, viewport)


def _mirror(frame: Frame) -> Frame:
    return dataclasses.replace(frame, picture=np.asarray(cv2.flip(frame.image, 1), np.uint8))
