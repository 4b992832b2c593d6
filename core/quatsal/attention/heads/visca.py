"""Real pan-tilt cameras, through VISCA over IP."""

import math

from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.calibration import Calibration
from quatsal.attention.heads.delay import VideoDelay
from quatsal.attention.heads.interface import Head, Limits, within
from quatsal.attention.heads.speeds import SLOWEST
from quatsal.attention.heads.visca_link import Address
from quatsal.attention.heads.visca_motors import MOVE_EVERY, Motors
from quatsal.image.picture import Picture

_UNMEASURED = 0.3
"""The doubt in seconds about a video delay that is still to be measured."""


class ViscaHead(Head):
    """The camera at ``visca://HOST[:PORT]``, or for bare VISCA ``visca+tcp://`` or ``visca+udp://``.

    `steps` is the camera's motor steps per degree (negative if it hangs upside down), and
    `video_delay` the seconds that a picture takes to arrive; left out, each is measured from the
    first turns. A camera that is silent, or refuses to move, for `timeout` seconds raises
    `HeadError`. A thread does the talking, so no call waits. Frame times must be
    `time.perf_counter` readings.
    """

    per_degree: Angles | None = None
    """Each motor's steps. Until they are known the head has no angles, and ignores `turn`."""

    def __init__(
        self,
        url: str,
        fov: float = 60.0,
        limits: Limits | None = None,
        *,
        steps: float | None = None,
        video_delay: float | None = None,
        latency: float = 0.1,
        timeout: float = 3.0,
    ) -> None:
        super().__init__(fov, limits)
        address, self._allowed = Address.of(url), self.limits
        within("a VISCA head's speed", self.limits.speed, SLOWEST, 2000)
        self._calibration = Calibration(fov, self.limits) if steps is None else None
        if steps is not None:
            within("steps per degree", abs(steps), 1, 180)
            self.per_degree = Angles(steps, steps)
        self._latency = within("latency", latency, 0, 2)
        self._meter = VideoDelay() if video_delay is None else None
        self._set_delay(within("the video delay", video_delay or 0, 0, 5))
        self._motors = Motors(address, timeout)

    def angles(self, time: float) -> Angles | None:
        motors = self._motors
        if not motors.answering() or not (size := self.per_degree):
            return None
        self.limits = self._allowed.inside(*(_degrees(end, size) for end in motors.travel.ends))
        steps = motors.reports.at(time - self.video_delay)
        return steps and _degrees(steps, size)

    def see(self, picture: Picture, time: float) -> tuple[Picture, Camera | None]:
        motors = self._motors
        if meter := self._meter:
            # Even before the steps are known, so that it is compiled before anything moves.
            meter.add(picture, time, motors.reports, self.per_degree or Angles(math.inf, math.inf))
            self._set_delay(meter.seconds)
            self.jitter = Head.jitter if meter.known else _UNMEASURED
        if (calibration := self._calibration) and motors.answering():
            calibration.add(picture, time, motors.reports)
            if calibration.per_degree:
                self.per_degree, self._calibration = calibration.per_degree, None
                self._meter = self._meter and VideoDelay()
            elif calibration.goal:
                motors.go(calibration.goal)
        return super().see(picture, time)

    def turn(self, aim: Angles, time: float) -> None:
        if size := self.per_degree:
            ends = self._allowed.pan, self._allowed.tilt
            self._motors.go(Angles(*map(_whole_steps, aim, size, ends)), self.limits.speed, size)

    def stop(self) -> None:
        self._motors.stop()

    def close(self) -> None:
        self._motors.close()

    def _set_delay(self, seconds: float) -> None:
        self.video_delay, self.lag = seconds, self._latency + seconds + MOVE_EVERY


def _degrees(steps: Angles, per_degree: Angles) -> Angles:
    return Angles(steps.pan / per_degree.pan, steps.tilt / per_degree.tilt)


def _whole_steps(angle: float, per_degree: float, ends: tuple[float, float]) -> int:
    """The nearest step, short of a limit and not past it."""
    low, high = sorted(end * per_degree for end in ends)
    return min(max(round(angle * per_degree), math.ceil(low)), math.floor(high))
