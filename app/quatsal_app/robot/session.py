"""Runs the robot over a source, and feeds the log, the recording and the window."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from quatsal.attention import Robot, Step, VirtualHead
from quatsal.attention.heads.interface import PATIENCE
from quatsal.files.outputs import Output
from quatsal.media.capture import Capture
from quatsal.media.encoding.formats import QUALITY
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import Frame
from quatsal.media.loop import Counter, FrameLoop, Sink
from quatsal.media.recording import Film
from quatsal.media.sources.base import Source
from quatsal_app.robot.dashboard import Dashboard
from quatsal_app.robot.log import Log
from quatsal_app.robot.toys import Toys
from quatsal_app.robot.trail import Trail

_LOST_AFTER = 4 * PATIENCE


@dataclass
class Session:
    """`run` may be on its own thread; others may then set `paused`, `algorithm` and `stop`."""

    robot: Robot
    source: Source
    toys: Toys
    stop: threading.Event
    duration: float | None = None
    log: Path | None = None
    output: Path | None = None
    overwrite: bool = False
    notify: Callable[[str], None] = lambda message: None
    clean: bool = False
    """Whether `output` gets the camera's view and the sound, and not the dashboard."""
    quality: float = QUALITY
    paused: bool = False
    algorithm: str | None = None
    frames: int = field(default=0, init=False)
    saccades: int = field(default=0, init=False)

    def run(
        self,
        show: Callable[[Trail], None] | None = None,
        progress: Callable[[float, float | None], None] = lambda done, total: None,
    ) -> None:
        """Go to the source's end: in real time if there is a window, a camera or a real head."""
        robot, source = self.robot, self.source
        self._virtual = isinstance(robot.head, VirtualHead)
        self._trail = Trail(robot) if show or (self.output and not self.clean) else None
        self._show, self._capture = show, None
        self._lost, self._excused = False, 0.0
        if show or source.live or not self._virtual:
            again = bool(show) and not (self.log or self.output or self.duration)
            self._capture = Capture(source, loop=again)
        excerpt = Excerpt(source, duration=self.duration, stop=self.stop, capture=self._capture)
        with ExitStack() as stack:
            sinks: list[Sink[Step]] = []
            for sink in self._sinks(excerpt):
                stack.enter_context(sink)
                sinks.append(sink)
            if self._capture:
                stack.enter_context(self._capture)
            stack.callback(robot.halt)
            loop = FrameLoop(excerpt, self._look, robot.reset, stop=self.stop, idle=self._wait)
            loop.run(*sinks, Counter(progress, excerpt.frames))

    def _sinks(self, excerpt: Excerpt) -> Iterator[Log | Film[Step]]:
        if self.log:
            output = Output(self.log, overwrite=self.overwrite, inputs=self.source.files)
            yield Log(output, self.robot.head)
        if self.output:
            trail, board = None if self.clean else self._trail, Dashboard()
            yield Film(
                excerpt,
                self.output,
                lambda frame, step: board.draw(trail) if trail else step.view,
                sound=self.clean,
                overwrite=self.overwrite,
                quality=self.quality,
            )

    def _look(self, frame: Frame) -> Step:
        robot = self.robot
        if self._lost:
            self.notify("")
        self._lost, self._excused = False, 0.0
        if self.algorithm:
            robot.detector.configure(algorithm=self.algorithm)
        picture = self.toys.over(frame)
        step = robot.step(picture, frame.position if self._virtual else frame.captured)
        self.frames, self.saccades = self.frames + 1, self.saccades + step.sets_off
        if self._trail:
            self._trail.add(picture, step)
            if self._show:
                self._show(self._trail)
        self._obey_pause()
        return step

    def _wait(self, silence: float) -> None:
        """The head is stopped whenever frames do not come."""
        if self.paused:
            self._excused = silence
        self._obey_pause()
        if silence >= PATIENCE:
            self.robot.halt()
        if silence - self._excused >= _LOST_AFTER and not self._lost:
            self._lost = True
            self.notify(f"{self.source.name}: no frames; the head is stopped")

    def _obey_pause(self) -> None:
        if (capture := self._capture) and self.paused != (capture.status == "paused"):
            (capture.pause if self.paused else capture.resume)()
            self.robot.halt()
