"""Whom to follow: one subject at a time, held by the head, and changed only with good cause."""

import math

from quatsal.framing.scene import STRIDE, Scene, Sight, Silhouette, Spot, scaled
from quatsal.motion.past import LAGS
from quatsal.result.saliency import Saliency

# Times are seconds, distances are shares of the window, and shares are of the attention.
_STEADY, _PACE, _LATELY = 0.12, 0.3, 1.0
"""The time constants of a subject's place, of its velocity, and of what it has lately done."""
_FACE, _NOTICED = 0.4, 0.2
"""A place that draws this share, and stirs, for so long, is somebody."""
_BUSTLE, _IN_A_BUSTLE, _CALM = 2.0, 0.25, 0.3
"""A crowd or a moving camera is judged over so long. There everything stirs, so a face needs this
much more share. Walkers are told apart only while it has been so for less than this of the time."""
_AMID = 0.4
"""There it must also be noticed for this much longer, as most are passing by."""
_WALKS = 0.025
"""The sweep of a figure that walks."""
_AWAY = 0.13 + 0.3j
"""A subject so far from where they have lately been is walking, even with a fifth of that sweep."""
_BETTER, _PERSUADED = 1.6, 1.2
"""A rival must draw so many times the attention, for so long."""
_TIRES = 8.0
"""The time in which a subject's claim on the curious falls by e."""
_GONE, _MISSED = 0.15, 0.6
"""A face that draws less than this share, so long, has left."""
_FROZEN, _LIFELESS = 3.0, 20.0
"""How long a sign of life counts, and how long without one makes a subject furniture."""
_ARMS = 0.7
"""What is in a cone of this slope below a subject is their hands."""
_NOD = 0.12
"""A figure that starts further below a subject than this is only a part of them."""
_SINK, _PLAINLY = 0.2, 0.6
"""A subject sinks no further than this, unless they walk or draw this share."""
_BRISK, _ASIDE = 0.1, 0.3
"""Who vanishes at this speed, or this share of the frame from its middle, has gone out of it."""
_STILL = 0.002
"""While the camera turns by more than this, faint motion may be its own."""
_HIGH, _TRIAL = 0.25, 5.0
"""A face this far above the middle gets one look with no sign of life, and so long to give one."""
_PASSING, _WARY_FOR, _WARILY = 2.0, 5.0, 1.0
"""After a subject who stayed less than this, for so long, the next must be there so long."""


def eased(elapsed: float, constant: float) -> float:
    return -math.expm1(-elapsed / constant)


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
        self._eager = eager
        self._middle = self._rival = 0j
        self._bustle = self._watched = 0.0
        self._lively = 0j, -math.inf
        self._passed, self._stroll = -math.inf, (0j, 0j)
        self._hold(None, -math.inf)

    @property
    def crowded(self) -> bool:
        """Whether movement has lately filled the frame."""
        return self._bustle >= _CALM

    @property
    def share(self) -> float:
        """Of the attention, now or lately. A lone face that is sharply drawn counts more than 1."""
        return max(self._share, self._draws)

    def _hold(self, place: complex | None, time: float) -> None:
        self.place = place
        """None while nobody is there."""
        self.velocity, self._trail = 0j, place or 0j
        self.changes += place is not None
        self._chosen, self._stirred, self._alive = time, time, False
        self._walked, self._lowest, self._leaving = -math.inf, math.inf, False
        self._case = self._missing = self._draws = 0.0
        self._share = math.inf
        self._doubted: complex | None = None
        """Where a figure began that has yet to show a head or go anywhere, as a screen does not."""

    def update(
        self, result: Saliency, time: float, elapsed: float, sight: Sight, window: complex
    ) -> Scene:
        """Take in a frame, and give what it showed."""
        turn = (sight.middle - self._middle) * max(LAGS[0] / elapsed, 1) if elapsed else 0j
        scene, claim = Scene(result, sight, window, turn), 0.0
        self._window, self._middle = window, sight.middle
        self._steady = abs(scaled(turn, window)) < _STILL
        if elapsed and (self._steady or scene.busy):  # A turning camera cannot vouch for calm.
            self._watched = min(self._watched + elapsed, _BUSTLE)
            self._bustle += (scene.busy - self._bustle) * elapsed / self._watched
        if result.cut:
            self._hold(None, time)
        if self.place is not None:
            claim = self._share = self._track(self.place, scene, sight, time, elapsed)
            if self.curious:
                claim *= math.exp((max(self._chosen, self._walked) - time) / _TIRES)
        if not scene.blank:
            self._choose(scene, claim, time, elapsed)
        self._eager = False
        return scene

    def _track(
        self, place: complex, scene: Scene, sight: Sight, time: float, elapsed: float
    ) -> float:
        """Move with the subject, and give the share of the attention that they draw."""
        seen, expected = place, sight.clip(place + self.velocity * elapsed)
        face, figure = scene.near(expected), self._figure(scene, expected, time)
        self._draws += (face.share - self._draws) * eased(elapsed, _LATELY)
        stirs = figure or scene.stirs(expected)
        # A gesture shows that somebody is still there, though it does not move them.
        body = (expected + strides * STRIDE * self._window.imag * 1j for strides in (1.5, 3))
        if stirs or any(map(scene.stirs, body)):
            self._stirred = time
            self._alive |= self._steady or bool(figure)
        plain = min(face.share, self._draws) > _PLAINLY
        if figure:
            seen = figure.head
            self._leaving = figure.side * scaled(self.velocity, self._window).real > _BRISK
        elif self._leaving:
            # The window may have caught up with them.
            inside = abs(scaled(face.place - sight.middle, sight.size).real) < _ASIDE / 2
            self._leaving = not (inside and face.share >= _GONE and stirs)
            seen = place + self.velocity.real * _STEADY
        elif face.share >= _GONE and (stirs or time - self._chosen < _LATELY):
            seen = face.place if plain or face.place.imag <= self._lowest else place
        self._move(place, seen, elapsed)
        sunk = sight.clip(place).imag + _SINK * self._window.imag
        self._lowest = sunk if plain or self._walked == time else min(sunk, self._lowest)

        gone = not figure and self._gone(
            face, scene, scaled(place - sight.middle, sight.size), time
        )
        if self._doubted is not None:
            went = abs(scaled(place - self._doubted, self._window).real)
            if went > STRIDE or scene.has_head(place):
                self._doubted = None
            gone |= not figure
        self._missing = self._missing + elapsed if gone else 0.0
        if self._missing > _MISSED or time - self._stirred > (_LIFELESS if self._alive else _TRIAL):
            if time - self._chosen < _PASSING:
                self._passed = time
            self._hold(None, time)
        return face.share

    def _move(self, place: complex, seen: complex, elapsed: float) -> None:
        step = (seen - place) * eased(elapsed, _STEADY)
        self.place = place + step
        self._trail += (place - self._trail) * eased(elapsed, _LATELY)
        if elapsed:
            self.velocity += (step / elapsed - self.velocity) * eased(elapsed, _PACE)

    def _gone(self, face: Spot, scene: Scene, offset: complex, time: float) -> bool:
        if self._leaving or scene.blank:
            return True
        # Who was seen to walk here, and not to leave, is here for a while whatever the map says.
        walked = (
            not self.crowded and self._walked >= self._chosen and time - self._stirred < _FROZEN
        )
        faded = face.share < _GONE * (1 + self._bustle)
        return faded and (abs(offset.real) > _ASIDE or not walked)

    def _figure(self, scene: Scene, place: complex, time: float) -> Silhouette | None:
        """The subject's own, if they are walking."""
        away = abs(scaled(scaled(place - self._trail, self._window), _AWAY)) > 1
        # A face that fills the window sweeps as much with a nod.
        facing = self._draws > _FACE or scene.has_head(place)
        least = _WALKS * (0.2 if away else 3 if facing else 1)
        for figure in [] if self.crowded else scene.figures:
            # If only the arms move, the top of the movement is not the head.
            gap = scaled(figure.body.clip(place) - place, self._window)
            if abs(gap.real) < STRIDE and gap.imag < _NOD:
                if figure.sweep > least:
                    self._walked = time
                return figure if time - self._walked < _LATELY else None
        return None

    def _choose(self, scene: Scene, claim: float, time: float, elapsed: float) -> None:
        idle = self.place is None or time - self._stirred > self.dwell
        figures = scene.figures if idle and not self.crowded else []
        walker = self._walker(figures, elapsed)
        rival = walker.head if walker else self._other_face(scene, claim, time)
        if rival is None:
            self._case = max(self._case - elapsed / 2, 0)
            return
        if abs(scaled(rival - self._rival, self._window)) > 2 * STRIDE:
            self._case = 0.0
        self._rival, self._case = rival, self._case + elapsed
        if self.place is None or walker:
            wary = time - self._passed < _WARY_FOR
            needed = _WARILY if wary else _NOTICED + _AMID * self._bustle
            persuaded = self._eager or self._case >= needed
        else:
            persuaded = self._case > _PERSUADED and time - self._chosen >= self.dwell
        if persuaded:
            self._hold(rival, time)
            if walker:
                self._walked, self._doubted = time, rival if scene.tells_heads else None

    def _walker(self, figures: list[Silhouette], elapsed: float) -> Silhouette | None:
        """One that strides, or else the largest, if it has gone steadily to one side."""
        first, last = self._stroll
        if figures:
            now = figures[0].body.middle
            same = abs(scaled(now - last, self._window)) < _NOD
            self._stroll = first + (now - first) * eased(elapsed, _LATELY) if same else now, now
            if same and abs(scaled(now - first, self._window).real) > _AWAY.real:
                return figures[0]
        return next((figure for figure in figures if figure.sweep > _WALKS), None)

    def _other_face(self, scene: Scene, claim: float, time: float) -> complex | None:
        best = scene.best()
        if self._eager or (self._steady and scene.stirs(best.place)):
            self._lively = best.place, time
        where, when = self._lively
        alive = time - when < _FROZEN and abs(scaled(best.place - where, self._window)) < STRIDE
        # Somebody who sits very still, with their head cut off, gets one look.
        if not (self.changes or self.curious):
            plain = self._eager or self.crowded or scene.has_head(best.place)
            if not plain and (chin := scene.chin()) is not None:
                return chin
            alive |= scaled(best.place - self._middle, self._window).imag < -_HIGH
        if not alive or best.share <= max(_FACE + _IN_A_BUSTLE * self._bustle, _BETTER * claim):
            return None
        if self.place is None:
            return best.place
        offset = scaled(best.place - self.place, self._window)
        own = abs(offset.real) < STRIDE + _ARMS * max(offset.imag, 0) and offset.imag > -STRIDE
        return None if own else best.place
