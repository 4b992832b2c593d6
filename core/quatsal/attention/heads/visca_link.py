"""A conversation with one VISCA camera, in which messages get lost or come late."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter, sleep
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from quatsal.attention.heads import visca_messages as visca
from quatsal.attention.heads.interface import PATIENCE
from quatsal.attention.heads.visca_messages import Message
from quatsal.errors import SettingsError

_PORTS = {"visca": 52381, "visca+tcp": 5678, "visca+udp": 1259}
"""Sony's header over UDP, then bare messages on the ports that PTZOptics and its like use."""
_WAIT = 0.1
_REMEMBERED = 256
_LONGEST = 16


class Address(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        with suppress(ValueError):
            parts = urlsplit(url.strip())
            extras = parts.path.strip("/") or parts.query or parts.username
            if parts.scheme in _PORTS and parts.hostname and parts.port != 0 and not extras:
                return cls(parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme])
        raise SettingsError(
            "a head is 'virtual' or visca://HOST[:PORT], or visca+tcp:// or visca+udp://"
        )


@dataclass
class _Question:
    message: Message
    sent: float
    answered: bool = False


class ViscaLink:
    """Pairs each reply with the message that it answers: by number, or else by its kind.

    `on_reply(message, time_sent, payload)` hears every reply, however late. Nothing is sent again
    under its old number: all our messages are safe to repeat, so the caller repeats what it still
    wants. For one thread.
    """

    def __init__(self, address: Address, on_reply: Callable[[Message, float, bytes], None]) -> None:
        self._bare, self._stream = address.scheme != "visca", address.scheme == "visca+tcp"
        kind = socket.SOCK_STREAM if self._stream else socket.SOCK_DGRAM
        self._peer = socket.getaddrinfo(address.host, address.port, type=kind)[0]
        self._on_reply = on_reply
        self._asked: dict[int, _Question] = {}
        self._sequence = 0
        self._numbered, self._in_step = not self._bare, self._bare
        self._connect()

    def ask(self, message: Message) -> None:
        """Send a message and wait briefly for its first reply, as the protocol requires."""
        if self._stream and perf_counter() - self._heard > 2 * PATIENCE:
            self.close()
            with suppress(OSError):
                self._connect()
        if not self._in_step:
            self._asked.clear()
            self._sequence, self._numbered = 0, True
            self._exchange(visca.RESET)
            # A camera that missed the reset will say so, and one without resets needs none.
            self._in_step = True
        self._exchange(message)

    def listen(self, seconds: float, until: _Question | None = None) -> None:
        """Hand on replies for some time, or until a question has its answer."""
        deadline = perf_counter() + seconds
        while (left := deadline - perf_counter()) > 0 and not (until and until.answered):
            try:
                self._socket.settimeout(left)
                self._receive()
            except OSError:  # a timeout, or a port that is closed for now
                sleep(min(max(deadline - perf_counter(), 0), 0.01))

    def close(self) -> None:
        self._socket.close()

    def _connect(self) -> None:
        family, kind, _, _, address = self._peer
        self._socket, self._unread, self._heard = socket.socket(family, kind), b"", perf_counter()
        self._socket.settimeout(2 * PATIENCE)
        if self._stream:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            # Some cameras answer to their own port number, whichever port asked.
            with suppress(OSError):
                self._socket.bind(("", address[1]))
        try:
            self._socket.connect(address)
        except OSError:
            self.close()
            raise

    def _exchange(self, message: Message) -> None:
        sequence, self._sequence = self._sequence, (self._sequence + 1) % 2**32
        self._asked[sequence] = question = _Question(message, perf_counter())
        self._asked.pop((sequence - _REMEMBERED) % 2**32, None)
        numbered = message.pack(sequence if self._numbered else 1)
        with suppress(OSError):
            self._socket.sendall(message.payload if self._bare else numbered)
        self.listen(_WAIT, until=question)

    def _receive(self) -> None:
        data = self._socket.recv(256)
        if self._stream and not data:
            self._heard = -PATIENCE
            raise ConnectionResetError
        self._heard = perf_counter()
        if self._bare:
            *replies, rest = (self._unread + data).split(b"\xff")
            self._unread = rest[-_LONGEST:] if self._stream else b""
            for reply in filter(visca.is_reply, (reply + b"\xff" for reply in replies)):
                self._hand_on(self._likeliest(reply), reply)
        elif received := visca.unpack(data):
            self._hear(*received)

    def _hear(self, sequence: int, reply: Message) -> None:
        question = self._asked.get(sequence)
        if reply.kind != visca.REPLY:
            self._in_step &= reply.payload != visca.OUT_OF_SEQUENCE
            if question:
                question.answered = True
            return
        # NewTek's PTZ1 gives every reply the number 1, and goes deaf to higher numbers.
        if sequence == 1 and question and question.answered and visca.position(reply.payload):
            self._numbered = False
        self._hand_on(question if self._numbered else self._likeliest(reply.payload), reply.payload)

    def _likeliest(self, reply: bytes) -> _Question | None:
        """The latest question that a reply with no number could answer."""
        latest = {question.message.kind: question for question in self._asked.values()}
        inquiry, command = latest.get(visca.INQUIRY), latest.get(visca.COMMAND)
        kind, socket = divmod(reply[1], 16)
        if kind == visca.COMPLETION and len(reply) > 3:
            return inquiry
        if command and not command.answered and kind != visca.COMPLETION:
            return command
        if kind == visca.ERROR and not socket:
            return inquiry
        # The end of some earlier command: only its socket is known.
        return _Question(Message(visca.COMMAND, b""), perf_counter())

    def _hand_on(self, question: _Question | None, reply: bytes) -> None:
        if question:
            question.answered = True
            self._on_reply(question.message, question.sent, reply)
