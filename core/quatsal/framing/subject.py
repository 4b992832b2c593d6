"""Whom to follow: one subject at a time, held by the head, and changed only with good cause."""

import math

from quatsal.framing.scene import STRIDE, Scene, Sight, Silhouette, scaled
from quatsal.motion.history import LAGS
from quatsal.result.saliency import Saliency

# Times are seconds, and distances are shares of the window.
_STEADY, _PACE = 0.12, 0.3
"""The time constants of a subject's place and of its velocity."""
_FACE, _NOTICED = 0.35, 0.2
"""A place that draws this share of the attention, and stirs, for so long, is somebody."""
_WALKS, _HALTING = 0.03, 1.0
"""The sweep of a figure that walks, and how long its lesser movements then still count."""
_AWAY = 0.15
"""A subject so far from where they have lately been is walking, even with a fifth of that sweep."""
_BETTER, _PERSUADED = 1.6, 1.2
"""A rival must draw so many times the attention, for so long."""
_TIRES = 8.0
"""The time in which a subject's claim on the curious falls by e."""
_GONE, _MISSED = 0.1, 0.6
"""A face that draws less than this share, so long, has left."""
_LIFELESS = 30.0
"""What has not stirred for so long is furniture."""
_FROZEN = 3.0
_SETTLING = 1.0
_ARMS = 0.7
"""What is in a cone of this slope below a subject is their hands."""
_NOD = 0.12
"""How far the attention may lead a subject down from where their head was seen to walk."""
_BRISK, _ASIDE = 0.1, 0.3
"""Who vanishes at this speed, or this share of the frame from its middle, has gone out of it."""


class Subject:
    """A face is known by the attention that it draws, and a back by the top of what walks."""

    def __init__(self, dwell: float) -> None:
        self.dwell = dwell
        self.curious = False
        """Whether it tires of a subject when others are near."""
        self.changes = 0
        """How many subjects have been taken up."""
        self.reset()

    def reset(self, *, eager: bool = False) -> None:
        """If `eager`, the first frame's best place is taken with no wait for a sign of life."""
        self.place: complex | None = None
        """None while nobody is there."""
        self.velocity = self._middle = self._rival = self._trail = 0j
        self._fresh, self._leaving = eager, False
        self._chosen = self._stirred = self._walked = -math.inf
        self._case, self._missing, self._lowest = 0.0, 0.0, math.inf

    def update(
        self, result: Saliency, time: float, elapsed: float, sight: Sight, window: complex
    ) -> None:
        turn = (sight.middle - self._middle) * max(LAGS[0] / elapsed, 1) if elapsed else 0j
        scene, claim = Scene(result, sight, window, turn), 0.0
        self._window, self._middle = window, sight.middle
        if self.place is not None:
            claim = self._track(self.place, scene, sight, time, elapsed)
            if self.curious:
                claim *= math.exp((max(self._chosen, self._walked) - time) / _TIRES)
        if not scene.blank:
            self._choose(scene, claim, time, elapsed)
        self._fresh = False

    def _track(
        self, place: complex, scene: Scene, sight: Sight, time: float, elapsed: float
    ) -> float:
        """Move with the subject, and give the share of the attention that they draw."""
        seen, expected = place, place + self.velocity * elapsed
        face, figure = scene.near(expected), self._figure(scene, sight.clip(expected), time)
        if stirs := figure or scene.stirs(expected):
            self._stirred = time
        if figure:
            seen = figure.head
            self._leaving = figure.side * scaled(self.velocity, self._window).real > _BRISK
        elif self._leaving:
            seen = place + self.velocity * _STEADY
        elif face.share >= _GONE and (stirs or time - self._chosen < _SETTLING):
            seen = face.place if face.place.imag <= self._lowest else place
        step = (seen - place) * -math.expm1(-elapsed / _STEADY)
        self.place = place + step
        self._trail += (place - self._trail) * -math.expm1(-elapsed / _HALTING)
        if self._walked == time:
            self._lowest = sight.clip(self.place).imag + _NOD * self._window.imag
        if elapsed:
            self.velocity += (step / elapsed - self.velocity) * -math.expm1(-elapsed / _PACE)

        # Who was seen to walk here, and not to leave, is here for a while whatever the map says.
        walked = self._walked >= self._chosen and time - self._stirred < _FROZEN
        aside = abs(scaled(place - sight.middle, sight.size).real) > _ASIDE
        gone = self._leaving or (face.share < _GONE and (aside or scene.blank or not walked))
        self._missing = self._missing + elapsed if gone and not figure else 0.0
        if self._missing > _MISSED or time - self._stirred > _LIFELESS:
            self.place, self.velocity = None, 0j
        return face.share

    def _figure(self, scene: Scene, place: complex, time: float) -> Silhouette | None:
        """The subject's own, if they are walking."""
        for figure in scene.figures:
            # If only the arms move, the top of the movement is not the head.
            gap = scaled(figure.body.clip(place) - place, self._window)
            if abs(gap.real) < STRIDE and gap.imag < _NOD:
                away = abs(scaled(place - self._trail, self._window).real) > _AWAY
                if figure.sweep > (_WALKS / 5 if away else _WALKS):
                    self._walked = time
                return figure if time - self._walked < _HALTING else None
        return None

    def _choose(self, scene: Scene, claim: float, time: float, elapsed: float) -> None:
        idle = self.place is None or time - self._stirred > self.dwell
        walker = next((one for one in scene.figures if one.sweep > _WALKS), None) if idle else None
        rival = walker.head if walker else self._other_face(scene, claim)
        if rival is None:
            self._case = max(self._case - elapsed / 2, 0)
            return
        if abs(scaled(rival - self._rival, self._window)) > 2 * STRIDE:
            self._case = 0.0
        self._rival, self._case = rival, self._case + elapsed
        if self.place is None or walker:
            persuaded = self._fresh or self._case >= _NOTICED
        else:
            persuaded = self._case > _PERSUADED and time - self._chosen >= self.dwell
        if persuaded:
            self.place, self.velocity, self.changes = rival, 0j, self.changes + 1
            self._chosen = self._stirred = time
            self._trail = rival
            self._walked, self._lowest = time if walker else -math.inf, math.inf
            self._case, self._missing, self._leaving = 0.0, 0.0, False

    def _other_face(self, scene: Scene, claim: float) -> complex | None:
        best = scene.best()
        alive = self._fresh or scene.stirs(best.place)
        if not alive or best.share <= max(_FACE, _BETTER * claim):
            return None
        if self.place is None:
            return best.place
        offset = scaled(best.place - self.place, self._window)
        own = abs(offset.real) < STRIDE + _ARMS * max(offset.imag, 0) and offset.imag > -STRIDE
        return None if own else best.place
