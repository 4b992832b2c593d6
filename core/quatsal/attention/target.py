"""The thing attended to, how it moves, and what the head is doing about it."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from quatsal.attention.geometry import Angles
from quatsal.attention.heads.interface import Head
from quatsal.attention.movers import REACH, Mover

_RESPONSE = 0.11
"""The filter's time constant in seconds: shorter turns sooner, longer is steadier."""
_COAST = 0.3
"""Seconds for which a mover that is not seen is taken to be moving still; twice that if blind."""


class State(StrEnum):
    REST = "rest"
    FIXATION = "fixation"
    SACCADE = "saccade"
    PURSUIT = "pursuit"
    STOPPED = "stopped"


@dataclass
class Target:
    """A position and a velocity, filtered by a critically damped alpha-beta filter."""

    position: Angles
    value: float
    chosen: float
    """When it won."""
    moved: float = -math.inf
    """When it was last seen to move."""
    reach: float = REACH
    unseen: bool = False
    velocity: Angles = field(default_factory=Angles)
    _excused: float = 0.0

    def moving(self, time: float) -> bool:
        return time - self.moved <= _COAST

    @property
    def mover(self) -> Mover:
        return Mover(self.position, self.value, self.reach)

    @property
    def astray(self) -> bool:
        """Whether it may well have led the head to where there is nothing."""
        return self.unseen or self.moved > -math.inf

    def advance(self, time: float, elapsed: float, *, blind: bool) -> None:
        """Carry the estimate forward to a new frame. One that is `blind` could show no motion."""
        if blind and self.moving(time - elapsed) and self._excused < _COAST:
            self.moved, self._excused = self.moved + elapsed, self._excused + elapsed
        if not self.moving(time):
            self.velocity = Angles()
        self.position += self.velocity * elapsed

    def correct(self, seen: Mover, time: float, elapsed: float, head: Head) -> None:
        """Take in where the thing was seen to move."""
        self.value += (seen.strength - self.value) * min(elapsed / _COAST, 1)
        self.reach += (seen.reach - self.reach) * min(elapsed / _COAST, 1)
        # The middle of a large thing wanders as its parts move. And a frame that is out of step
        # with the angles shows the head's own speed as the target's, which must not feed back.
        response = _RESPONSE * math.sqrt(self.reach / REACH)
        memory = math.exp(
            -elapsed / max(response, math.sqrt(3 * head.lag * min(head.jitter, 0.05)))
        )
        surprise = seen.angles - self.position
        self.position += surprise * (1 - memory**2)
        self.velocity += surprise * ((1 - memory) ** 2 / elapsed)
        self.moved, self._excused = time, 0.0
