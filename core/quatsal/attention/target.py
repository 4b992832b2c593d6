"""The thing attended to, and how it moves."""

import math
from dataclasses import dataclass, field

from quatsal.attention.geometry import Angles

_RESPONSE = 0.11
"""The filter's time constant in seconds: shorter turns sooner, longer is steadier."""
_COAST = 0.3
"""Seconds for which a mover that is not seen is taken to be moving still."""


@dataclass
class Target:
    """A position and a velocity, filtered by a critically damped alpha-beta filter."""

    position: Angles
    value: float
    chosen: float
    """When it won."""
    moved: float = -math.inf
    """When it was last seen to move."""
    velocity: Angles = field(default_factory=Angles)

    def moving(self, time: float) -> bool:
        return time - self.moved <= _COAST

    def advance(self, time: float, elapsed: float) -> None:
        """Carry the estimate forward to a new frame."""
        if not self.moving(time):
            self.velocity = Angles()
        self.position += self.velocity * elapsed

    def correct(self, seen: Angles, time: float, elapsed: float) -> None:
        """Take in where the thing was seen to move."""
        memory = math.exp(-elapsed / _RESPONSE)
        surprise = seen - self.position
        self.position += surprise * (1 - memory**2)
        self.velocity += surprise * ((1 - memory) ** 2 / elapsed)
        self.moved = time
