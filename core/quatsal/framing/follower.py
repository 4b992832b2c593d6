"""A camera operator: holds one subject calmly, knowing only the past.

Places are complex numbers, across + down * 1j, in any unit that is fixed to the scene: pixels for a
crop, degrees for a pan-tilt head.
"""

import math

from quatsal.framing.coverage import HEADROOM
from quatsal.framing.scene import Sight, scaled
from quatsal.framing.subject import Subject
from quatsal.result.saliency import Saliency

LOYALTY = 3.0
"""Seconds for which a subject is kept, unless they leave."""
# Distances are shares of the window.
_DEAD_ZONE = 0.16
_ARRIVED = 0.04
_SLOW = 0.04
"""A window that covers less in a second may stop."""
_LONGEST_STEP = 0.5
_LEAD = 1.7
"""The window aims ahead of a subject by so many time constants, to make up for its easing."""
_EASE = 0.3
"""The time constant of a move, in seconds."""
_FURTHEST_PULL = 0.6
"""A goal further off pulls no harder, so that a change of subject is a pan and not a whip."""
_HURRY = 0.5
"""The speed of a subject, in windows a second, that halves that time."""


class Follower:
    """Gives the middle of the window for each frame of a stream.

    The window stays still while its subject is inside a dead zone, eases after it with headroom,
    and goes `home` when nobody is there. A subject is kept for at least `dwell` seconds.
    """

    def __init__(self, home: complex = 0j, dwell: float = LOYALTY) -> None:
        self.home, self.subject = home, Subject(dwell)
        self.reset()

    def reset(self, place: complex | None = None) -> None:
        """Forget the scene. The window starts from `place`, or else right on its first subject."""
        self.subject.reset(eager=place is None)
        self.start_from(place)
        self._time: float | None = None

    def start_from(self, place: complex | None) -> None:
        """Something else has put the window here."""
        self.moving = self.arrived = False
        self._place, self._velocity = place, 0j

    def __call__(
        self, result: Saliency, time: float, sight: Sight, window: complex, reach: Sight
    ) -> complex:
        """`sight` is what the frame shows, `window` a size, and `reach` where its middle may go."""
        elapsed = 0 if self._time is None else min(max(time - self._time, 0), _LONGEST_STEP)
        self._time, subject = time, self.subject
        subject.update(result, time, elapsed, sight, window)
        goal = ahead = reach.clip(self.home)
        ease = _EASE / (1 + abs(scaled(subject.velocity, window)) / _HURRY)
        if subject.place is not None:
            framed = subject.place + HEADROOM * window.imag * 1j
            goal, ahead = reach.clip(framed), reach.clip(framed + _LEAD * ease * subject.velocity)
        if self._place is None:
            self._place = goal
        miss = scaled(goal - self._place, window)
        self.arrived = abs(miss) < _DEAD_ZONE / 2
        if max(abs(miss.real), abs(miss.imag)) > (
            _ARRIVED if subject.place is None else _DEAD_ZONE
        ):
            self.moving = True
        elif abs(miss) < _ARRIVED and abs(scaled(self._velocity, window)) < _SLOW:
            self.moving = False
        ahead = Sight(self._place, 2 * _FURTHEST_PULL * window).clip(ahead)
        self._ease(self._place, ahead if self.moving else None, elapsed, ease)
        self._place = reach.clip(self._place)
        return self._place

    def _ease(self, place: complex, goal: complex | None, elapsed: float, ease: float) -> None:
        """A critically damped spring, solved exactly, so that the frame rate does not matter."""
        if goal is None:
            goal = place + self._velocity * ease  # coast to a stop
        gap, decay = place - goal, math.exp(-elapsed / ease)
        pull = (self._velocity + gap / ease) * elapsed
        self._place = goal + (gap + pull) * decay
        self._velocity = (self._velocity - pull / ease) * decay
