"""Runs the robot over a source, and feeds the log, the recording and the window."""

import math
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

from quatsal.attention import Robot, State, VirtualHead
from quatsal.attention.head import PATIENCE
from quatsal.media.capture import Capture
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import Frame
from quatsal.media.recorder import Recorder
from quatsal.media.source import INSTANT, Source
from quatsal_app.robot.dashboard import Dashboard
from quatsal_app.robot.log import Log
from quatsal_app.robot.story import Story
from quatsal_app.robot.toys import Toys

_POLL = 0.1


@dataclass
class Session:
    """`run` may be on its own thread; others may then set `paused`, `algorithm` and `stop`."""

    robot: Robot
    source: Source
    toys: Toys
    stop: threading.Event
    duration: float | None = None
    log: Log | None = None
    recorder: Recorder | None = None
    notify: Callable[[str], None] = lambda message: None
    paused: bool = False
    algorithm: str | None = None
    frames: int = field(default=0, init=False)
    saccades: int = field(default=0, init=False)

    def run(
        self,
        show: Callable[[Story], None] | None = None,
        progress: Callable[[float, float | None], None] = lambda done, total: None,
    ) -> None:
        """Go to the source's end: in real time if there is a window, a camera or a real head."""
        robot, story, film = self.robot, Story(self.robot), Dashboard()
        virtual = isinstance(robot.head, VirtualHead)
        excerpt = Excerpt(self.source, duration=self.duration, stop=self.stop)
        loop = bool(show) and not (self.log or self.recorder or self.duration)
        live = self._live(loop)
        epoch, heading = None, None
        try:
            for frame in live if show or self.source.live or not virtual else excerpt:
                if frame.epoch != epoch:
                    epoch = frame.epoch
                    robot.reset()
                if self.algorithm:
                    robot.detector.configure(algorithm=self.algorithm)
                picture = self.toys.over(frame)
                step = robot.step(picture, frame.position if virtual else frame.captured)
                target = robot.attention.target
                self.saccades += step.state == State.SACCADE and target is not heading
                self.frames, heading = self.frames + 1, target
                if self.log:
                    self.log.add(frame.position, step, robot.head)
                if show or self.recorder:
                    story.add(picture, step)
                if self.recorder:
                    self.recorder.write(film.draw(story), frame.position)
                if show:
                    show(story)
                progress(self.frames, excerpt.frames)
        finally:
            robot.halt()
            live.close()

    def _live(self, loop: bool) -> Generator[Frame, None, None]:
        """The newest frames as they come. The head is stopped whenever they do not."""
        self.source.backlog, position, silence = 1, 0.0, 0.0
        end = (self.duration or math.inf) - INSTANT
        with Capture(self.source, loop=loop) as capture:
            while not self.stop.is_set() and capture.status != "ended" and position + silence < end:
                if self.paused != (capture.status == "paused"):
                    (capture.pause if self.paused else capture.resume)()
                    self.robot.halt()
                if frame := capture.read(_POLL):
                    if frame.position >= end:
                        return
                    if silence >= 4 * PATIENCE:
                        self.notify("")
                    position, silence = frame.position, 0
                    yield frame
                elif not self.paused:
                    silence = round(silence + _POLL, 3)
                    if silence >= PATIENCE:
                        self.robot.halt()
                    if silence == 4 * PATIENCE:
                        self.notify(f"{self.source.name}: no frames; the head is stopped")
