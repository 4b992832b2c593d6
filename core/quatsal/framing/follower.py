"""A camera operator: holds one subject calmly, knowing only the past.

Places are complex numbers, across + down * 1j, in any unit that is fixed to the scene: pixels for a
crop, degrees for a pan-tilt head.
"""

import math

from quatsal.framing.coverage import HEADROOM
from quatsal.framing.scene import Sight, scaled
from quatsal.framing.subject import Subject, eased
from quatsal.result.saliency import Saliency

LOYALTY = 3.0
"""Seconds for which a subject is kept, unless they leave."""
# Distances are shares of the window.
_DEAD_ZONE = 0.12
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
_LEAN = 0.6
"""The window goes this share of the way from home to the action, and so does not stray."""
_STEADY, _QUIET = 0.1, 4.0
"""The time constant of the action's place, and the seconds of stillness in which it lapses."""
_SLACK, _ALONE, _TRAVELS = 0.4, 1.5, 0.2
"""How far the window may leave a subject for the action. That is less the more they draw and the
faster they go, and nothing at this share or at this speed."""
_LOWER, _HIGHER = 0.08, 0.3
"""Downwards it stops short of cutting their head. Upwards it has this share of the slack."""


class Follower:
    """Gives the middle of the window for each frame of a stream.

    The window stays still while its subject is inside a dead zone, and eases after it with headroom
    and room for whatever else draws the eye. With no subject it leans towards the action, and it
    goes `home` when nothing moves. A subject is kept for at least `dwell` seconds.
    """

    def __init__(self, home: complex = 0j, dwell: float = LOYALTY) -> None:
        self.home, self.subject = home, Subject(dwell)
        self.reset()

    def reset(self, place: complex | None = None) -> None:
        """Forget the scene. The window starts from `place`, or else right on its first subject."""
        self.subject.reset(eager=place is None)
        self.start_from(place)
        self._time: float | None = None
        self._lean, self._stirred = 0j, -math.inf

    @property
    def deserted(self) -> bool:
        """Whether there is neither a subject nor any action."""
        return self.subject.place is None and not self._lean

    def start_from(self, place: complex | None) -> None:
        """Something else has put the window here."""
        self.moving = self.arrived = False
        self._place, self._velocity = place, 0j

    def __call__(
        self, result: Saliency, time: float, sight: Sight, window: complex, reach: Sight
    ) -> complex:
        """`sight` is what the frame shows, `window` a size, and `reach` where its middle may go."""
        elapsed = 0 if self._time is None else min(max(time - self._time, 0), _LONGEST_STEP)
        self._time, subject, home = time, self.subject, reach.clip(self.home)
        had = subject.place is not None
        action = subject.update(result, time, elapsed, sight, window).action()
        if action is not None:
            self._stirred = time
        if result.cut or time - self._stirred > _QUIET or (had and subject.place is None):
            self._lean, self._stirred = 0j, -math.inf
        elif action is not None:
            self._lean += ((action - home) * _LEAN - self._lean) * eased(elapsed, _STEADY)
        goal = ahead = nearest = reach.clip(home + self._lean)
        speed = abs(scaled(subject.velocity, window))
        ease = _EASE / (1 + speed / _HURRY)
        if subject.place is not None:
            slack = _SLACK * max(1 - max(subject.share / _ALONE, speed / _TRAVELS), 0)
            room = _room(subject.place, window, slack)
            framed = room.clip(goal)
            # Only the subject starts a move, and so a hand or a passer-by cannot.
            nearest = reach.clip(room.clip(framed if self._place is None else self._place))
            goal, ahead = reach.clip(framed), reach.clip(framed + _LEAD * ease * subject.velocity)
        if self._place is None:
            self._place = goal
        miss, out = (scaled(each - self._place, window) for each in (goal, nearest))
        self.arrived = abs(miss) < _DEAD_ZONE / 2
        if max(abs(out.real), abs(out.imag)) > (_ARRIVED if self.deserted else _DEAD_ZONE):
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


def _room(subject: complex, window: complex, slack: float) -> Sight:
    """The places for the window's middle that frame a subject well."""
    top, bottom = HEADROOM - _HIGHER * slack, HEADROOM + min(slack, _LOWER)
    size = complex(2 * slack * window.real, (bottom - top) * window.imag)
    return Sight(subject + (top + bottom) / 2 * window.imag * 1j, size)
