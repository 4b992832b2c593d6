"""A conversation with one VISCA camera over UDP, where messages get lost or come late."""

import socket
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from quatsal.attention.heads import visca_messages as visca
from quatsal.attention.heads.visca_messages import Message

_WAIT = 0.1
_REMEMBERED = 256


class ViscaLink:
    """Numbers what is sent, and pairs each reply with the message that it answers.

    `on_reply(message, time_sent, payload)` hears every reply, however late. Nothing is sent again
    under its old number: all our messages are safe to repeat, so the caller repeats what it still
    wants. For one thread.
    """

    def __init__(
        self, host: str, port: int, on_reply: Callable[[Message, float, bytes], None]
    ) -> None:
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        self._socket = socket.socket(family, kind)
        # Some cameras answer to their own port number, whichever port asked.
        with suppress(OSError):
            self._socket.bind(("", port))
        try:
            self._socket.connect(address)
        except OSError:
            self.close()
            raise
        self._on_reply = on_reply
        self._sent: dict[int, tuple[Message, float]] = {}
        self._sequence = 0
        self._in_step = False

    def ask(self, message: Message) -> None:
        """Send a message and wait briefly for its first reply, as the protocol requires."""
        if not self._in_step:
            self._sent.clear()
            self._sequence = 0
            self._exchange(visca.RESET)
            # A camera that missed the reset will say so, and one without resets needs none.
            self._in_step = True
        self._exchange(message)

    def listen(self, seconds: float, until: int | None = None) -> None:
        """Hand on replies for some time, or until one has the sequence number `until`."""
        deadline = perf_counter() + seconds
        while (left := deadline - perf_counter()) > 0:
            self._socket.settimeout(left)
            with suppress(OSError):  # a timeout, or a port that is closed for now
                received = visca.unpack(self._socket.recv(64))
                if received and self._hear(*received) == until is not None:
                    return

    def close(self) -> None:
        self._socket.close()

    def _exchange(self, message: Message) -> None:
        sequence, self._sequence = self._sequence, (self._sequence + 1) % 2**32
        self._sent[sequence] = message, perf_counter()
        self._sent.pop((sequence - _REMEMBERED) % 2**32, None)
        with suppress(OSError):
            self._socket.send(message.pack(sequence))
        self.listen(_WAIT, until=sequence)

    def _hear(self, sequence: int, reply: Message) -> int:
        if reply.kind == visca.REPLY and sequence in self._sent:
            self._on_reply(*self._sent[sequence], reply.payload)
        elif reply.payload == visca.OUT_OF_SEQUENCE:
            self._in_step = False
        return sequence
