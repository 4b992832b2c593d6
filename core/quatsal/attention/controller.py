"""Decides where to look: winner-take-all with hysteresis, saccades, pursuit and rest."""

import math

from quatsal.attention.evidence import Evidence
from quatsal.attention.follow import Follow
from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.interface import Head, within
from quatsal.attention.inhibition import Inhibition
from quatsal.attention.movers import Mover, MoverFinder
from quatsal.attention.places import WORTH_A_LOOK, PlaceMemory
from quatsal.attention.target import State, Target
from quatsal.result.saliency import Saliency

# Distances are shares of the field of view, so that a long lens behaves as a wide one does.
_ON_TARGET = 0.02
_SPOT = 0.075
_SLOW = 0.05
"""A target that covers less in a second is watched, not pursued."""

_SURE = 0.5
"""The confidence below which nothing stands out."""
_DRAWS, _DRAWS_WHILE_TURNING, _HOLDS = 0.02, 0.14, 0.005
"""The strength of motion that draws the eye, and that keeps it."""
_WITHIN = 1.2
"""The middle of a thing is no further from its edges than this many times its reach."""
_SURVEY_EVERY = 0.1
_LOYAL = 0.8
"""Seconds for which a mover keeps the eye from any other."""
_LINGER = 1.5
"""Seconds for which a mover that has paused is watched."""
_BORED = 4.0
"""Seconds in which a mover's claim falls by e, or one that goes nowhere is given up."""
DWELL = 0.25
"""The default. A new mover may cut short a dwell of this or less, and no longer one."""
_NOVEL, _QUIETING, _QUIETEST = 10.0, 0.2, 15.0
"""After so many seconds in a scene, fixations grow by so much a second, to so many seconds."""
_EXPECTANT = 6.0
"""Seconds for which it waits at home, after somebody has left, for the next."""
_IN_A_CROWD = 0.15
"""There, or when the source pans, places do not last, so it looks only this far from home."""
_FLATTER = 0.5
"""`gaze` gives its best place nearly everything, which would leave nothing else to explore."""
_AMONG_PEOPLE = 2.0
"""The shortest look in seconds with `gaze`: at a person, or at a thing if anything moves."""


class Attention:
    """Turns a stream of saliency maps into aims for a head.

    `dwell` is the shortest fixation in seconds. A rival must be `hysteresis` times as strong as the
    target, whose claim fades. Inhibition of return falls by a factor of e in `memory` seconds.
    With the `gaze` algorithm, people come first, and are held as `Follow` holds them.
    """

    def __init__(self, dwell: float = DWELL, hysteresis: float = 1.3, memory: float = 10.0) -> None:
        self.dwell = within("dwell", dwell, 0, 3600)
        self.hysteresis = within("hysteresis", hysteresis, 1, 100)
        self.inhibition = Inhibition(1, within("memory", memory, 0.1, 3600))
        self._company = Follow(curious=True)
        self.reset()

    def reset(self) -> None:
        """Forget everything, for a new scene."""
        self.inhibition.spots = []
        self._places = PlaceMemory()
        self._tiresome: list[tuple[Mover, float]] = []
        self._age, self._landed, self._stirred = 0.0, -math.inf, -math.inf
        self.release()

    def release(self) -> None:
        """Let go of the target, but remember where the head has looked."""
        self.state = State.REST
        self.target: Target | None = None
        self._aim = self._anchor = Angles()
        self._company.reset()
        self._suspect: Mover | None = None
        self._evidence, self._time = Evidence(), math.inf
        self._surveyed = self._rival_seen = self._since = self._due = -math.inf

    def update(self, result: Saliency, camera: Camera, head: Head, time: float) -> Angles | None:
        """Take in one frame. Gives the aim, inside the head's limits, or None to stand still."""
        elapsed, self._time = max(time - self._time, 0), time
        self.inhibition.radius = _SPOT * camera.fov
        self._age = 0 if result.cut else self._age + elapsed
        evidence = self._evidence(result, camera, time, head.jitter)
        self._people = result.settings.algorithm == "gaze"
        if self._people and not self._evidence.turning and result.motion.any():
            self._stirred = time
        if self.state == State.SACCADE:
            self._landed = time
        if aim := self._keep_company(result, camera, head, time):
            return aim
        movers = MoverFinder(evidence, result.grid, camera)
        if target := self.target:
            target.advance(time, elapsed, blind=self._evidence.blind)
            moving = target.moving(time) and elapsed > 0
            if moving and (seen := self._sighting(target, movers, result, camera)):
                target.correct(seen, time, elapsed, head)
            self._settle(target, camera, head, time)
        if (self.target and self.target.astray) or result.confidence >= _SURE:
            if self._free(time):
                winner = self._moving_winner(movers, camera, time)
                if winner := winner or self._still_winner(result, camera, head, time):
                    self._choose(winner, camera, head, time)
        elif self.state != State.SACCADE:
            self._rest()
        return self._steer(self.target, head, camera.fov) if self.target else None

    def _free(self, time: float) -> bool:
        return self.dwell <= DWELL or time - self._landed >= self.dwell

    def _keep_company(
        self, result: Saliency, camera: Camera, head: Head, time: float
    ) -> Angles | None:
        """The aim, if somebody is there. A small thing in flight is left to pursuit."""
        company, target, free = self._company, self.target, self._free(time)
        if not company.target:
            flying = target and target.moving(time) and self.state != State.FIXATION
            if not free or (flying and target and target.mover.small):
                company.reset()
                return None
        if not self._people and not company.target:
            return None
        company.dwell, had = max(self.dwell, _AMONG_PEOPLE), company.target
        aim = company.update(result, camera, head, time)
        if self._people and company.target:
            self.state, self.target = company.state, company.target
            self.inhibition.mark(company.target.position, time)
            return aim
        if had:
            company.reset()
            self._rest()
            self._surveyed = time + _EXPECTANT
            if free:
                home = Target(head.limits.clip(Angles()), 0, time, unseen=True)
                self._choose(home, camera, head, time)
        return None

    def _rest(self) -> None:
        self.state, self.target, self._places = State.REST, None, PlaceMemory()

    def _sighting(
        self, target: Target, movers: MoverFinder, result: Saliency, camera: Camera
    ) -> Mover | None:
        """Where a mover is now: the middle of all of it, or else of the edges that show it move."""
        seen = movers.near(target.position)
        if not seen or seen.strength <= _HOLDS:
            return None
        cells, seconds = self._evidence.whole(target.position)
        whole = MoverFinder(cells, result.grid, camera).near(seen.angles)
        if not whole or abs(whole.angles - seen.angles) > _WITHIN * whole.reach * camera.fov:
            return seen
        # Of a thing that has not yet moved by its own width, that shows only the front.
        gone = abs(target.velocity) * seconds
        return seen._replace(angles=whole.angles) if gone > whole.reach * camera.fov else seen

    def _settle(self, target: Target, camera: Camera, head: Head, time: float) -> None:
        """End a saccade that has landed, and tell pursuit from fixation."""
        near = _ON_TARGET * camera.fov
        if self.state == State.SACCADE:
            if abs(head.limits.clip(target.position) - camera.gaze) > near and time < self._due:
                return
            self._since = time
        if abs(target.position - self._anchor) > 2 * self.inhibition.radius:
            self._since, self._anchor = time, target.position
        slow = _SLOW * camera.fov * (0.5 if self.state == State.PURSUIT else 1)
        self.state = State.PURSUIT if abs(target.velocity) > slow else State.FIXATION
        if self.state == State.FIXATION and not target.unseen:
            self.inhibition.mark(target.position, time)

    def _moving_winner(self, movers: MoverFinder, camera: Camera, time: float) -> Target | None:
        held = self.target if self.target and self.target.moving(time) else None
        self._tiresome = [(mover, end) for mover, end in self._tiresome if time < end]
        ignored = [mover for mover, _ in self._tiresome] + ([held.mover] if held else [])
        least = _DRAWS_WHILE_TURNING if self._evidence.turning else _DRAWS
        suspect, rival = self._suspect, movers.strongest(least, ignored)
        self._suspect = rival
        # One frame's flicker is not a mover: it must be there twice running.
        if not rival or not suspect or (self._people and not (rival.small and movers.alone(rival))):
            return None
        if abs(rival.angles - suspect.angles) > 1.2 * rival.reach * camera.fov:
            return None
        if held:
            beside = abs(rival.angles - held.position) < 2 * held.reach * camera.fov
            if beside or rival.strength < held.value / 2:
                return None
            new, self._rival_seen = time - self._rival_seen > _BORED / 2, time
            claim = held.value * self.hysteresis * math.exp((held.chosen + _LOYAL - time) / _BORED)
            if time - held.chosen < _LOYAL or not (new or rival.strength > claim):
                return None
        self._age /= 2
        self._places.forget(rival.angles, 2 * rival.reach * camera.fov)
        return Target(rival.angles, rival.strength, time, moved=time, reach=rival.reach)

    def _still_winner(
        self, result: Saliency, camera: Camera, head: Head, time: float
    ) -> Target | None:
        target, claim = self.target, 0.0
        if self.state == State.SACCADE or self._suspect or time - self._surveyed < _SURVEY_EVERY:
            return None
        if target:
            watched = time - self._since
            quiet = min(_QUIETING * (self._age - _NOVEL), _QUIETEST)
            least = max(self.dwell, quiet, _AMONG_PEOPLE * (time - self._stirred < _NOVEL))
            if watched < (_BORED if time - target.moved < _LINGER else least):
                return None
            claim = target.value * self.hysteresis * math.exp(-watched / (self.dwell or 1e-3))
        self._surveyed = time
        self._places.survey(result, camera, time, _FLATTER if self._people else 1)
        limits, near = head.limits, Angles(1, 0.5) * (_IN_A_CROWD * camera.fov)
        if crowded := self._people and self._company.crowded:
            home = limits.clip(Angles())
            limits = limits.inside(home - near, home + near)
        rival = self._places.best(self.inhibition, camera, limits, time)
        # An empty view is left for anything at all.
        empty = result.confidence < _SURE
        if not rival or rival.value <= (0 if empty else max(claim, WORTH_A_LOOK)):
            if empty:
                self._rest()
            return None
        if target and target.moving(time):
            self._tiresome.append((target.mover, time + _BORED))
        place = limits.clip(rival.angles) if crowded else rival.angles
        return Target(place, rival.value, time, unseen=rival.unseen)

    def _choose(self, target: Target, camera: Camera, head: Head, time: float) -> None:
        self.target, self._since, self._anchor = target, time, target.position
        self._aim = head.limits.clip(target.position)
        distance = abs(self._aim - camera.gaze)
        self._due = time + 2 * head.lag + 1.5 * distance / head.limits.speed
        self.state = State.SACCADE if distance > _ON_TARGET * camera.fov else State.FIXATION
        self._landed = time
        if self.state == State.SACCADE:
            self._places.leave(camera.gaze, time)

    def _steer(self, target: Target, head: Head, fov: float) -> Angles:
        aim = head.limits.clip(target.position + target.velocity * head.lag)
        # A fixation holds still through the small wanderings of its target.
        if self.state != State.FIXATION or abs(aim - self._aim) > _ON_TARGET * fov:
            self._aim = aim
        return head.limits.clip(self._aim)
