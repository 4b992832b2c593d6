"""The closed loop: a frame goes in, and the head turns."""

import math
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

from quatsal.attention.controller import Attention
from quatsal.attention.drift import Drift
from quatsal.attention.follow import Follow
from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.interface import Head
from quatsal.attention.heads.virtual import VirtualHead
from quatsal.attention.rehearsal import rehearsal
from quatsal.attention.target import State
from quatsal.detector import Detector
from quatsal.image.picture import Picture, size_of
from quatsal.media.warmup import warm_up
from quatsal.result.saliency import Saliency
from quatsal.settings import Settings

DEFAULTS = Settings(algorithm="qdct", motion=2, sigma=0.028, stabilize=False)
"""A robot cares more for what moves than a viewer does, must tell neighbours apart, and knows from
its head how its camera has turned."""
PEOPLE = DEFAULTS.replace(algorithm="gaze")
"""For real footage, in which the question is where a person would look."""
_GAP = 2.0
"""Seconds between frames after which the target is let go."""


@dataclass(frozen=True)
class Step:
    """What one frame led to."""

    time: float
    state: State
    view: Picture
    """What the head's camera saw."""
    result: Saliency
    camera: Camera | None
    """Where it pointed; None while that is not known."""
    target: Angles | None
    sets_off: bool = False
    """Whether a saccade starts with this frame."""


class Robot:
    """A head, a detector and attention. For one thread.

    An exception in a step stops the head, and so does leaving the ``with`` block. Call `halt` when
    frames stop coming. A real head stands still for the first frame, and the first after a change
    of settings, while all that later frames will need is compiled.
    """

    def __init__(
        self,
        head: Head,
        detector: Detector | None = None,
        attention: Attention | Follow | None = None,
    ) -> None:
        self.head = head
        self.detector = detector or Detector(PEOPLE)
        self.attention = attention or Attention()
        self._time, self._located = -math.inf, False
        self._drift = Drift()
        self._rehearsed: Settings | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.head.close()

    def step(self, picture: Picture, time: float) -> Step:
        """Look at one frame of the source, taken at `time` seconds, and command the head."""
        try:
            return self._step(picture, time)
        except BaseException:
            self.halt()
            raise

    def halt(self) -> None:
        """Stop the head until the next frame."""
        self.head.stop()
        self.attention.release()

    def reset(self) -> None:
        """Stop the head and forget all that was seen, for a new scene."""
        self.head.stop()
        self.attention.reset()
        self.detector.reset()
        self._drift = Drift()

    def _step(self, picture: Picture, time: float) -> Step:
        if time < self._time:
            self.reset()
        elif time - self._time > _GAP:
            self.halt()
        self._time = time
        ready = not self.head.real or self._rehearsed == self.detector.settings
        if not ready:
            self.halt()
            self._rehearse(picture)
        view, camera = self.head.see(picture, time)
        stabilize = self.detector.settings.stabilize
        if camera:
            camera.adrift = stabilize and self._drift.found
        result = self.detector(
            view, time, pose=camera.pose if camera and not camera.adrift else None
        )
        if camera and stabilize:
            self._drift.add(result, camera, time)
        # Only once: a head may be making its own small moves to find where it points.
        if self._located and camera is None:
            self.halt()
        self._located = camera is not None
        if camera is None:
            return Step(time, State.STOPPED, view, result, None, None)
        attention = self.attention
        was, before = attention.state, attention.target
        if aim := ready and attention.update(result, camera, self.head, time):
            self.head.turn(aim, time)
        else:
            self.head.stop()
        state, target = attention.state, attention.target
        sets_off = state == State.SACCADE and (state != was or target is not before)
        return Step(
            time, state, view, result, camera, target.position if target else None, sets_off
        )

    def _rehearse(self, picture: Picture) -> None:
        width, height = size_of(picture)
        detector = Detector(self.detector.settings, order=self.detector.order)
        understudy = Robot(VirtualHead(), detector, deepcopy(self.attention))
        understudy.reset()
        for frame in rehearsal(portrait=height > width):
            understudy.step(*frame)
        warm_up(detector.settings)
        self._rehearsed = detector.settings
