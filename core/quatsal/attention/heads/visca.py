"""Real pan-tilt cameras, through VISCA over IP."""

import math
import threading
from bisect import bisect
from time import perf_counter
from urllib.parse import urlsplit

from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads import visca_messages as visca
from quatsal.attention.heads.delay import VideoDelay
from quatsal.attention.heads.interface import PATIENCE, Head, HeadError, Limits, Reports, within
from quatsal.attention.heads.visca_link import ViscaLink
from quatsal.attention.heads.visca_messages import Message
from quatsal.errors import SettingsError
from quatsal.image.picture import Picture

_POLL = 0.02
_MOVE_EVERY = 0.08
_STOP_TRIES = 8
_UNMEASURED = 0.3
"""The doubt in seconds about a video delay that is still to be measured."""


class ViscaHead(Head):
    """The camera at ``visca://HOST[:PORT]``. Frame times must be `time.perf_counter` readings.

    `steps` is the camera's motor steps per degree (negative if it hangs upside down), and
    `video_delay` the seconds that a picture takes to arrive; left out, it is measured from the
    first turns. A camera that is silent, or refuses to
    move, for `timeout` seconds raises `HeadError`. A thread does the talking, so no call waits.
    """

    def __init__(
        self,
        url: str,
        fov: float = 60.0,
        limits: Limits | None = None,
        *,
        steps: float = 14.4,
        video_delay: float | None = None,
        latency: float = 0.1,
        timeout: float = 3.0,
    ) -> None:
        super().__init__(fov, limits)
        host, port = _address(url)
        self.name = f"the VISCA camera at {host}:{port}"
        within("a VISCA head's speed", self.limits.speed, visca.SPEEDS[0], 2000)
        self._steps = math.copysign(within("steps per degree", abs(steps), 1, 180), steps)
        self._latency = within("latency", latency, 0, 2)
        self._meter = VideoDelay() if video_delay is None else None
        self._set_delay(within("the video delay", video_delay or 0, 0, 5))
        self._timeout = timeout
        self._reports = Reports()
        self._order: tuple[Angles, float] | None = None
        """The aim and when it was last given; None to stand still."""
        self._sent = self._accepted = visca.STOP
        self._sent_at = -math.inf
        self._running: dict[int, Message] = {}
        self._refused_since = math.inf
        self._failure: Exception | None = None
        self._closing = False
        try:
            self._link = ViscaLink(host, port, self._hear)
        except (OSError, UnicodeError) as error:
            raise HeadError(f"cannot reach {self.name}: {error}") from None
        self._thread = threading.Thread(target=self._talk, name="visca", daemon=True)
        try:
            self._greet()
        except BaseException:
            self._link.close()
            raise
        self._thread.start()

    def angles(self, time: float) -> Angles | None:
        if self._failure:
            raise self._failure
        if self._silence() > self._timeout:
            raise HeadError(f"lost the link to {self.name}")
        return None if self._silence() > PATIENCE else self._reports.at(time - self.video_delay)

    def see(self, picture: Picture, time: float) -> tuple[Picture, Camera | None]:
        if meter := self._meter:
            meter.add(picture, time, self._reports)
            self._set_delay(meter.seconds)
            self.jitter = Head.jitter if meter.known else _UNMEASURED
        return super().see(picture, time)

    def turn(self, aim: Angles, time: float) -> None:
        self._order = self.limits.clip(aim), perf_counter()

    def stop(self) -> None:
        self._order = None

    def close(self) -> None:
        self._closing = True
        self._thread.join()

    def _set_delay(self, seconds: float) -> None:
        self.video_delay, self.lag = seconds, self._latency + seconds + _MOVE_EVERY

    def _greet(self) -> None:
        deadline = perf_counter() + self._timeout
        while not self._reports:
            if self._failure or perf_counter() > deadline:
                hint = "check its address, and that VISCA over IP (UDP) is switched on"
                raise self._failure or HeadError(f"no answer from {self.name}; {hint}")
            self._link.ask(visca.WHERE)
            self._link.listen(_POLL)

    def _silence(self) -> float:
        return perf_counter() - self._reports.latest[0]

    def _talk(self) -> None:
        try:
            while not self._closing and not self._failure:
                order = self._order
                if order is None or max(perf_counter() - order[1], self._silence()) > PATIENCE:
                    self._halt()
                elif perf_counter() - self._sent_at > _MOVE_EVERY:
                    self._move(order[0])
                self._link.ask(visca.WHERE)
                self._link.listen(_POLL)
        except Exception as error:
            self._failure = error
        finally:
            for _ in range(_STOP_TRIES):
                self._halt()
            self._link.close()

    def _move(self, aim: Angles) -> None:
        wanted = abs(aim - self._reports.latest[1]) / _MOVE_EVERY
        speed = max(bisect(visca.SPEEDS, min(wanted, self.limits.speed)), 1)
        pan, tilt = (
            self._whole_steps(angle, *ends)
            for angle, ends in zip(aim, (self.limits.pan, self.limits.tilt), strict=True)
        )
        move = visca.move(pan, tilt, speed)
        same_place = move.payload[6:] == self._sent.payload[6:]
        if not same_place or self._accepted is not self._sent:
            self._command(move)

    def _whole_steps(self, angle: float, low: float, high: float) -> int:
        """The nearest step, short of a limit and not past it."""
        size = abs(self._steps)
        steps = min(max(round(angle * size), math.ceil(low * size)), math.floor(high * size))
        return steps if self._steps > 0 else -steps

    def _halt(self) -> None:
        if self._sent == visca.STOP and self._accepted is self._sent:
            return
        # Moves that hold both of the camera's sockets would leave no room for the stop.
        for socket in list(self._running):
            self._link.ask(visca.cancel(socket))
        self._command(Message(*visca.STOP))

    def _command(self, message: Message) -> None:
        self._sent, self._sent_at = message, perf_counter()
        self._link.ask(message)

    def _hear(self, message: Message, sent: float, reply: bytes) -> None:
        kind, socket = divmod(reply[1], 16)
        if kind == visca.ERROR:
            self._running.pop(socket, None)
            self._refused(message, reply[2])
        elif message == visca.WHERE and kind == visca.COMPLETION:
            if steps := visca.position(reply):
                self._reports.add(sent, Angles(*steps) * (1 / self._steps))
            elif not self._reports:
                self._failure = HeadError(f"{self.name} gives positions in an unknown form")
        elif kind in (visca.ACKNOWLEDGE, visca.COMPLETION):
            self._refused_since = math.inf
            if message == self._sent and (message is self._sent or message != visca.STOP):
                self._accepted = self._sent
            if kind == visca.ACKNOWLEDGE:
                self._running[socket] = message
            else:
                self._running.pop(socket, None)

    def _refused(self, message: Message, code: int) -> None:
        if code not in visca.REFUSALS or (code == visca.BUSY and message == visca.WHERE):
            return
        if message is self._accepted:  # acknowledged at first, then found impossible
            self._accepted = visca.WHERE
        self._refused_since = min(self._refused_since, perf_counter())
        if code != visca.BUSY or perf_counter() - self._refused_since > self._timeout:
            what = f"{message.payload.hex(' ')}: {visca.REFUSALS[code]}"
            self._failure = HeadError(f"{self.name} refused {what}")


def _address(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url.strip())
        extras = parts.path.strip("/") or parts.query or parts.username
        if parts.scheme == "visca" and parts.hostname and parts.port != 0 and not extras:
            return parts.hostname, parts.port or visca.PORT
    except ValueError:
        pass
    raise SettingsError("a head is 'virtual' or visca://HOST[:PORT]")
