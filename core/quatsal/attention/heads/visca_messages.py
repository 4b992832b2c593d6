"""The bytes of VISCA over IP, as in Sony's command lists for the SRG-300H and SRG-120DU."""

import struct
from typing import NamedTuple

PORT = 52381
COMMAND, INQUIRY, REPLY, CONTROL = 0x0100, 0x0110, 0x0111, 0x0200
ACKNOWLEDGE, COMPLETION, ERROR = 4, 5, 6
"""The high half of a reply's second byte. The low half is the socket that holds the command."""

OUT_OF_SEQUENCE = b"\x0f\x01"
BUSY = 0x41
REFUSALS = {0x01: "wrong length", 0x02: "syntax error", BUSY: "not executable now"}
"""The other errors (buffer full, cancelled, no such socket) come with ordinary use."""

SPEEDS = (
    *(3.4, 6.7, 10, 13.4, 16.7, 20, 23.4, 26.7, 30, 33.4, 36.7, 40),
    *(43.4, 46.7, 50, 59, 69, 81, 100, 125, 155, 190, 240, 300),
)
"""Degrees a second at speeds 1 to 24. Models differ, so each is the highest in the manuals of the
Sony EVI-D100 (both modes) and the Telycam TLC-700-S: a limit holds on all of them."""
_TOP_TILT_SPEED = 0x14

_HEADER = struct.Struct(">HHI")


class Message(NamedTuple):
    kind: int
    payload: bytes

    def pack(self, sequence: int) -> bytes:
        return _HEADER.pack(self.kind, len(self.payload), sequence) + self.payload


RESET = Message(CONTROL, b"\x01")
WHERE = Message(INQUIRY, bytes.fromhex("81 09 06 12 ff"))
STOP = Message(COMMAND, bytes.fromhex("81 01 06 01 01 01 03 03 ff"))


def cancel(socket: int) -> Message:
    return Message(COMMAND, bytes([0x81, 0x20 | socket, 0xFF]))


def move(pan: int, tilt: int, speed: int) -> Message:
    """Go to a position in motor steps. Each is 16 bits of two's complement, four bits a byte."""
    digits = [steps >> shift & 0xF for steps in (pan, tilt) for shift in (12, 8, 4, 0)]
    speeds = speed, min(speed, _TOP_TILT_SPEED)
    return Message(COMMAND, bytes([0x81, 0x01, 0x06, 0x02, *speeds, *digits, 0xFF]))


def position(payload: bytes) -> tuple[int, int] | None:
    """The pan and tilt steps in the answer to `WHERE`, or None if it has another form."""
    if len(payload) != 11 or max(payload[2:10]) > 0xF:
        return None
    return struct.unpack(">hh", bytes.fromhex(payload[2:10].hex()[1::2]))


def unpack(datagram: bytes) -> tuple[int, Message] | None:
    """The sequence number and the message, or None if the datagram is not one."""
    if len(datagram) <= _HEADER.size:
        return None
    kind, length, sequence = _HEADER.unpack_from(datagram)
    payload = datagram[_HEADER.size :]
    whole = kind != REPLY or (length >= 3 and payload[0] == 0x90 and payload[-1] == 0xFF)
    return (sequence, Message(kind, payload)) if length == len(payload) and whole else None
