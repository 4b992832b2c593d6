"""What the robot asks of a pan-tilt head."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from quatsal.attention.geometry import Angles, Camera
from quatsal.errors import QuatsalError, SettingsError
from quatsal.image.picture import Picture, size_of

PATIENCE = 0.5
"""Seconds without a frame, or without word from the head, after which the head is stopped."""


class HeadError(QuatsalError):
    """A head that cannot be reached, or that refuses its commands."""


def within(name: str, value: float, low: float, high: float) -> float:
    """Return `value`, or raise a `SettingsError` if it is not from `low` to `high`."""
    if not low <= value <= high:
        raise SettingsError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
    return value


@dataclass(frozen=True)
class Limits:
    """The lowest and highest pan and tilt in degrees, and the top speed in degrees a second."""

    pan: tuple[float, float] = (-90.0, 90.0)
    tilt: tuple[float, float] = (-30.0, 60.0)
    speed: float = 120.0

    def __post_init__(self) -> None:
        for name, (low, high), end in (("pan", self.pan, 180), ("tilt", self.tilt, 90)):
            within(f"the lowest {name}", low, -end, end)
            within(f"the highest {name}", high, low, end)
        within("speed", self.speed, 1, 2000)

    def clip(self, direction: Angles) -> Angles:
        """The nearest direction that is allowed."""
        return Angles(
            min(max(direction.pan, self.pan[0]), self.pan[1]),
            min(max(direction.tilt, self.tilt[0]), self.tilt[1]),
        )

    def inside(self, corner: Angles, opposite: Angles) -> "Limits":
        """These limits, narrowed to a head's own range."""
        ends = np.sort([tuple(corner), tuple(opposite)], axis=0)[..., None]
        pan, tilt = np.clip([self.pan, self.tilt], *ends).tolist()
        return Limits(tuple(pan), tuple(tilt), self.speed)


class Head(ABC):
    """Points a camera. A new kind of head needs only `angles`, `turn` and `stop`.

    A head is told where to go and never just to keep turning, so one that hears no more comes to
    rest inside its limits. Times are seconds on the frames' clock.
    """

    limits = Limits()
    lag = 0.15
    """Seconds by which the head trails a steadily moving aim. Pursuit aims that far ahead."""
    jitter = 0.03
    """Seconds by which a frame and the angles given for it may be out of step."""
    real = True
    """Whether it keeps moving while the program is busy, as when it compiles."""

    def __init__(self, fov: float = 60.0, limits: Limits | None = None) -> None:
        self.fov = within("fov", fov, 1, 160)
        self.limits = limits or self.limits

    @abstractmethod
    def angles(self, time: float) -> Angles | None:
        """Where the head pointed for the frame of this time; None while the link is down."""

    @abstractmethod
    def turn(self, aim: Angles, time: float) -> None:
        """Start toward `aim`, which is inside the limits, at no more than their speed."""

    @abstractmethod
    def stop(self) -> None:
        """Stop turning, and forget the aim."""

    def see(self, picture: Picture, time: float) -> tuple[Picture, Camera | None]:
        """What the head's camera sees of a source's picture, and from where."""
        gaze = self.angles(time)
        return picture, None if gaze is None else Camera(size_of(picture), self.fov, gaze)

    def close(self) -> None:
        """Stop, and let go of the hardware."""
        self.stop()


class Reports:
    """The angles that a real head has lately reported, to be read at a frame's time."""

    def __init__(self) -> None:
        self._reports: deque[tuple[float, Angles]] = deque(maxlen=2048)

    def __bool__(self) -> bool:
        return bool(self._reports)

    @property
    def latest(self) -> tuple[float, Angles]:
        return self._reports[-1]

    def add(self, time: float, angles: Angles) -> None:
        """Note a report. One that has been overtaken by a later one is dropped."""
        if not self._reports or time > self.latest[0]:
            self._reports.append((time, angles))

    def at(self, time: float) -> Angles | None:
        """Interpolate; None if the reports ended more than `PATIENCE` earlier."""
        if not self._reports or time > self.latest[0] + PATIENCE:
            return None
        return Angles(*self.sample(np.array(time)).tolist())

    def sample(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """Pan and tilt, along a new last axis, at each of `times`."""
        reports = list(self._reports)  # one step, so another thread may be adding
        start = times.min()
        needed = 1 + sum(1 for _ in takewhile(lambda report: report[0] > start, reversed(reports)))
        known, *axes = np.transpose([(time, *angles) for time, angles in reports[-needed:]])
        return np.stack([np.interp(times, known, axis) for axis in axes], axis=-1)
