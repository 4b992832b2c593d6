"""The two motors of a VISCA camera, driven from a thread of their own."""

import math
import threading
from time import perf_counter
from typing import NamedTuple

from quatsal.attention.geometry import Angles
from quatsal.attention.heads import visca_messages as visca
from quatsal.attention.heads.interface import PATIENCE, HeadError, Reports
from quatsal.attention.heads.speeds import Speeds
from quatsal.attention.heads.travel import Travel
from quatsal.attention.heads.visca_link import Address, ViscaLink
from quatsal.attention.heads.visca_messages import Message

MOVE_EVERY = 0.08
_POLL = 0.02
_STOP_TRIES = 8
_GREETINGS = 3
"""Positions to be heard before any command. By then the link knows how replies are numbered."""
_MINOR = 1 / 3


class _Order(NamedTuple):
    goal: Angles
    limit: float
    per_degree: Angles | None
    given: float


class _Move(NamedTuple):
    goal: Angles
    level: int


class Motors:
    """Positions are in motor steps, and times are `time.perf_counter` readings."""

    def __init__(self, address: Address, timeout: float) -> None:
        self.name = f"the VISCA camera at {address.host}:{address.port}"
        self.reports, self.travel, self.timeout = Reports(), Travel(), timeout
        self._speeds = Speeds(visca.TOP_SPEED)
        self._order: _Order | None = None
        self._sent = self._accepted = visca.STOP
        self._sent_at = -math.inf
        self._moves: dict[Message, _Move] = {}
        """What the latest messages asked for."""
        self._one_speed = self._understood = False
        self._running: list[int] = []
        self._full = self._closing = False
        self._heard, self._refused_since = 0, math.inf
        self._failure: Exception | None = None
        try:
            self._link = ViscaLink(address, self._hear)
        except (OSError, UnicodeError) as error:
            raise HeadError(f"cannot reach {self.name}: {error}") from None
        self._thread = threading.Thread(target=self._talk, name="visca", daemon=True)
        try:
            self._greet()
        except BaseException:
            self._link.close()
            raise
        self._thread.start()

    def answering(self) -> bool:
        """Whether the position is known. Raises `HeadError` once there is no hope."""
        if self._failure:
            raise self._failure
        if self._silence() > self.timeout:
            raise HeadError(f"lost the link to {self.name}")
        return self._silence() <= PATIENCE

    def go(self, goal: Angles, limit: float = 0, per_degree: Angles | None = None) -> None:
        """Turn at up to `limit` degrees a second; while `per_degree` is unknown, at the slowest.

        The order lapses unless it is given again within `PATIENCE`.
        """
        self._order = _Order(goal, limit, per_degree, perf_counter())

    def stop(self) -> None:
        self._order = None

    def close(self) -> None:
        self._closing = True
        self._thread.join()

    def _greet(self) -> None:
        deadline = perf_counter() + self.timeout
        while self._heard < _GREETINGS:
            if self._failure or perf_counter() > deadline:
                hint = (
                    "check its address, that VISCA over IP is switched on, and whether it takes "
                    "visca://, visca+tcp:// or visca+udp://"
                )
                raise self._failure or HeadError(f"no answer from {self.name}; {hint}")
            self._link.ask(visca.WHERE)
            self._link.listen(_POLL)

    def _silence(self) -> float:
        return perf_counter() - self.reports.latest[0]

    def _talk(self) -> None:
        try:
            while not self._closing and not self._failure:
                order, now = self._order, perf_counter()
                if order is None or max(now - order.given, self._silence()) > PATIENCE:
                    self._halt()
                elif now - self._sent_at > MOVE_EVERY and not self._speeds.on_trial:
                    self._move(self._plan(order))
                self._link.ask(visca.WHERE)
                self._link.listen(_POLL)
        except Exception as error:
            self._failure = error
        finally:
            for _ in range(_STOP_TRIES):
                self._halt()
            self._link.close()

    def _plan(self, order: _Order) -> _Move:
        here, goal, size = self.reports.latest[1], self.travel.clip(order.goal), order.per_degree
        if not self._understood:
            # Only its form can be wrong with a move to where the camera already is.
            return _Move(here, 1)
        if size is None:
            return _Move(goal, 1)
        pan, tilt = (abs(steps / each) for steps, each in zip(goal - here, size, strict=True))
        limit = min(math.hypot(pan, tilt) / MOVE_EVERY, order.limit)
        both = self._speeds.fastest(limit, (pan > 0, tilt > 0), size)
        alone = self._speeds.fastest(limit, (pan > tilt, pan <= tilt), size)
        # The motors share one speed, so one with little to do waits, if it would slow the other.
        if alone > both + 1 and min(pan, tilt) < _MINOR * max(pan, tilt):
            way = Angles(goal.pan, here.tilt) if pan > tilt else Angles(here.pan, goal.tilt)
            return _Move(way, alone)
        return _Move(goal, both)

    def _move(self, move: _Move) -> None:
        last = self._moves.get(self._sent) if self._accepted is self._sent else None
        if last and last.goal == move.goal and last.level >= move.level:
            return
        if self._full and self._running:
            self._link.ask(visca.cancel(self._running.pop(0)))
        pan, tilt = map(round, move.goal)
        message = visca.move(pan, tilt, move.level, one_speed=self._one_speed)
        self._moves = dict([*self._moves.items()][-16:]) | {message: move}
        self._command(message)

    def _halt(self) -> None:
        if self._sent == visca.STOP and self._accepted is self._sent:
            return
        # Moves that hold both of the camera's sockets would leave no room for the stop.
        for socket in list(self._running):
            self._link.ask(visca.cancel(socket))
        self._command(Message(*visca.STOP))

    def _command(self, message: Message) -> None:
        self._sent, self._sent_at, self._full = message, perf_counter(), False
        self._speeds.stop()
        self._link.ask(message)

    def _hear(self, message: Message, sent: float, reply: bytes) -> None:
        kind, socket = divmod(reply[1], 16)
        if kind in (visca.ACKNOWLEDGE, visca.COMPLETION, visca.ERROR):
            others = [other for other in self._running if other != socket]
            self._running = [*others, socket] if kind == visca.ACKNOWLEDGE else others
        if kind == visca.ERROR:
            self._refused(message, reply[2])
        elif message == visca.WHERE and kind == visca.COMPLETION:
            self._located(sent, visca.position(reply))
        elif kind in (visca.ACKNOWLEDGE, visca.COMPLETION) and message.payload:
            self._taken(message)

    def _located(self, time: float, steps: tuple[int, int] | None) -> None:
        if steps:
            position, self._heard = Angles(*steps), self._heard + 1
            self.travel.reach(position)
            self._speeds.add(time, position)
            self.reports.add(time, position)
        elif not self.reports:
            self._failure = HeadError(f"{self.name} gives positions in an unknown form")

    def _taken(self, message: Message) -> None:
        self._refused_since = math.inf
        if move := self._moves.get(message):
            self._understood = True
            self.travel.accept(move.goal)
        if self._accepted is not self._sent and (
            message is self._sent or (move and message == self._sent)
        ):
            self._accepted = self._sent
            if move:
                self._speeds.start(move.level, move.goal)

    def _refused(self, message: Message, code: int) -> None:
        self._full |= code == visca.FULL
        if code not in visca.REFUSALS or (code == visca.BUSY and message == visca.WHERE):
            return
        if message is self._accepted or not message.payload:  # taken, then found impossible
            self._accepted = visca.WHERE
        if code == visca.SYNTAX and (move := self._moves.get(message)):
            if message.payload[5] and (self._one_speed or not self._understood):
                self._one_speed = True
                return
            if self._understood and self.travel.refuse(move.goal):
                return
        self._refused_since = min(self._refused_since, perf_counter())
        if code != visca.BUSY or perf_counter() - self._refused_since > self.timeout:
            what = (message.payload or self._sent.payload).hex(" ")
            self._failure = HeadError(f"{self.name} refused {what}: {visca.REFUSALS[code]}")
