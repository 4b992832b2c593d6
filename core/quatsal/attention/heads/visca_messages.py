"""The bytes of VISCA over IP, as in Sony's command lists for the SRG-300H and SRG-A40."""

import struct
from typing import NamedTuple

COMMAND, INQUIRY, REPLY, CONTROL = 0x0100, 0x0110, 0x0111, 0x0200
ACKNOWLEDGE, COMPLETION, ERROR = 4, 5, 6
"""The high half of a reply's second byte. The low half is the socket that holds the command."""

OUT_OF_SEQUENCE = b"\x0f\x01"
SYNTAX, FULL, BUSY = 0x02, 0x03, 0x41
REFUSALS = {0x01: "wrong length", SYNTAX: "syntax error", BUSY: "not executable now"}
"""The other errors (buffer full, cancelled, no such socket) come with ordinary use."""

TOP_SPEED, _TOP_TILT_SPEED = 0x18, 0x14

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


def move(pan: int, tilt: int, speed: int, *, one_speed: bool = False) -> Message:
    """Go to a position in motor steps. Each is 16 bits of two's complement, four bits a byte.

    Sony's newer cameras take `one_speed` for both motors, and a zero where the tilt's would be.
    """
    digits = [steps >> shift & 0xF for steps in (pan, tilt) for shift in (12, 8, 4, 0)]
    speeds = speed, 0 if one_speed else min(speed, _TOP_TILT_SPEED)
    return Message(COMMAND, bytes([0x81, 0x01, 0x06, 0x02, *speeds, *digits, 0xFF]))


def position(payload: bytes) -> tuple[int, int] | None:
    """The pan and tilt steps in the answer to `WHERE`, or None if it has another form."""
    if len(payload) != 11 or max(payload[2:10]) > 0xF:
        return None
    return struct.unpack(">hh", bytes.fromhex(payload[2:10].hex()[1::2]))


def is_reply(payload: bytes) -> bool:
    """Its first byte is the camera's address, which is not always 1."""
    return len(payload) >= 3 and payload[0] & 0x8F == 0x80 and payload[-1] == 0xFF


def unpack(datagram: bytes) -> tuple[int, Message] | None:
    """The sequence number and the message, or None if the datagram is not one."""
    if len(datagram) <= _HEADER.size:
        return None
    kind, length, sequence = _HEADER.unpack_from(datagram)
    payload = datagram[_HEADER.size :]
    whole = kind != REPLY or is_reply(payload)
    return (sequence, Message(kind, payload)) if length == len(payload) and whole else None
