"""VISCA cameras on loopback, written from their makers' command lists and not from our client."""

import math
import select
import socket
import threading
import time
from contextlib import suppress

import cv2
import numpy as np

# Degrees a second at each speed. The first is the Sony SRG-300H's pan, the others the Telycam
# TLC-700-S's pan and tilt, and the Sony EVI-D100's.
SONY = 1.1, 1.3, 1.6, 2.2, 2.9, 6.7, 11, 23, 24, 27, 41, 43, 47, 49, 54, 57, 62, 64, 69, 72, 80, 84
SONY += 91, 101
TELYCAM = 1, 1.5, 2.2, 2.4, 2.6, 2.8, 3, 3.2, 3.4, 3.8, 4.5, 6, 9, 15, 19, 25, 32, 38, 45, 58, 75
TELYCAM += 88, 105, 120
TELYCAM_TILT = 1, 1.5, 2.2, 3.6, 4.7, 6, 8, 10, 12, 15, 18, 23, 30, 39, 48, 59, 69, *[80] * 7
EVI = 2, 2.4, 3, 3.7, 4.7, 6.1, 7.4, 9.1, 11, 14, 18, 22, 27, 34, 42, 52, 65, 81, 100, 125, 155
EVI += 190, 240, 300


def view_from(world, pan, tilt, fov=60, size=(320, 240)):
    """What a pinhole sees of a picture that spans 240 by 180 degrees."""
    x, y = np.meshgrid(*(np.arange(side) - (side - 1) / 2 for side in size))
    focal, lift = size[0] / 2 / math.tan(math.radians(fov / 2)), math.radians(tilt)
    ahead = focal * math.cos(lift) + y * math.sin(lift)
    up = focal * math.sin(lift) - y * math.cos(lift)
    across = (120 + pan + np.degrees(np.arctan2(x, ahead))) / 240 * world.shape[1]
    down = (90 - np.degrees(np.arctan2(up, np.hypot(x, ahead)))) / 180 * world.shape[0]
    return cv2.remap(world, across.astype("f4"), down.astype("f4"), cv2.INTER_CUBIC)


class MockCamera:
    """Moves at `rate` steps a second, or at those that `speeds` has for the speed asked.

    `fate(direction, datagram)` is a delay, or None if lost. With `one_speed` it takes `vv 00`, and
    with `always_one` it numbers its replies as NewTek's PTZ1 does. `ends` are its motors' ranges.
    """

    def __init__(self, position=(0, 0), rate=2000.0, scheme="visca", **quirks):
        self.position, self.goal, self.rate = list(position), None, rate
        self.speeds, self.ends = quirks.get("speeds"), quirks.get("ends", [(-8704, 8704)] * 2)
        self.one_speed, self.always_one = quirks.get("one_speed"), quirks.get("always_one")
        self.fate = lambda direction, datagram: 0.0
        self.refusal, self.fastest = None, 0
        self.received, self.payloads, self.expected, self.busy = [], [], None, {}
        self._later, self._bare, self._stream = [], scheme != "visca", scheme == "visca+tcp"
        self._socket = socket.socket(type=socket.SOCK_STREAM if self._stream else socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.client = None
        if self._stream:
            self._socket.listen()
        self.url = f"{scheme}://127.0.0.1:{self._socket.getsockname()[1]}"
        self._running = True
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        self._socket.close()
        if self.client:
            self.client.close()

    def commands(self, start="81 01 06"):
        return [payload for payload in self.payloads if payload.startswith(bytes.fromhex(start))]

    def send(self, datagram):
        if not self._stream:
            self._socket.sendto(datagram, self._peer)
        elif self.client:
            with suppress(OSError):
                for piece in (datagram[:2], datagram[2:]):
                    self.client.sendall(piece)

    def _arrivals(self):
        ready = select.select([self._socket, *filter(None, [self.client])], [], [], 0.003)[0]
        if ready and not self._stream:
            datagram, self._peer = self._socket.recvfrom(64)
            return [datagram]
        if self.client in ready:
            with suppress(OSError):
                if data := self.client.recv(1024):
                    return [piece + b"\xff" for piece in data.split(b"\xff")[:-1]]
            self.client = self.client.close()
        elif ready and not self.client:
            self.client = self._socket.accept()[0]
            self.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return []

    def _serve(self):
        before = time.monotonic()
        while self._running:
            arrivals, now = self._arrivals(), time.monotonic()
            self._travel(now - before)
            before = now
            for datagram in arrivals:
                if self.fate("in", datagram) is not None:
                    self.received.append(datagram)
                    self.payloads.append(datagram if self._bare else datagram[8:])
                    if self._bare:
                        self._obey(b"", datagram)
                    else:
                        self._count(datagram[:2].hex(), datagram[4:8], datagram[8:])
            for item in [item for item in self._later if item[0] <= time.monotonic()]:
                self._later.remove(item)
                self.send(item[1])

    def _travel(self, seconds):
        if self.goal:
            ways = np.subtract(self.goal, self.position)
            rates = np.array(
                [self.speeds[n - 1] if self.speeds else self.rate for n in self.levels]
            )
            self.fastest = max(self.fastest, math.hypot(*rates[abs(ways) > 2]))
            self.position = (self.position + ways.clip(-rates * seconds, rates * seconds)).tolist()
            if np.allclose(self.position, self.goal):
                self.goal = None
                self._finish("5{}")

    def _finish(self, form):
        for slot, number in list(self.busy.items()):
            self._reply(number, f"90 {form.format(slot)} ff")
        self.busy.clear()

    def _reply(self, number, text, kind="0111"):
        datagram = bytes.fromhex(text)
        if not self._bare:
            number = b"\0\0\0\1" if self.always_one else number
            datagram = bytes.fromhex(kind) + len(datagram).to_bytes(2, "big") + number + datagram
        delay = self.fate("out", datagram)
        if delay is not None:
            self._later.append((time.monotonic() + delay, datagram))

    def _count(self, kind, number, payload):
        count = int.from_bytes(number, "big")
        if (kind, payload) == ("0200", b"\1"):
            self.expected = 0
            self._reply(number, "01", "0201")
        elif self.always_one and count > 3:
            pass
        elif not self.always_one and (self.expected is None or count < self.expected):
            self._reply(number, "0f 01", "0200")
        elif kind != ("0110" if payload[1] == 9 else "0100"):
            self._reply(number, "0f 02", "0200")
        else:
            self.expected = count + 1
            self._obey(number, payload)

    def _obey(self, number, payload):
        text = payload.hex(" ")
        if text == "81 09 06 12 ff":
            digits = "".join(f"{round(value) % 65536:04x}" for value in self.position)
            return self._reply(number, f"90 50 {' '.join('0' + digit for digit in digits)} ff")
        if text in ("81 21 ff", "81 22 ff"):
            if self.busy.pop(int(text[4]), None) is None:
                return self._reply(number, f"90 6{text[4]} 05 ff")
            self.goal = self.goal if self.busy else None
            return self._reply(number, f"90 6{text[4]} 04 ff")
        if len(self.busy) == 2:
            return self._reply(number, "90 60 03 ff")
        slot = 2 if 1 in self.busy else 1
        if text == "81 01 06 01 01 01 03 03 ff":
            self.goal = None
            self.busy[slot] = number
            self._reply(number, f"90 4{slot} ff")
            return self._finish("5{}")
        if self.refusal or not (text.startswith("81 01 06 02") and len(payload) == 15):
            return self._reply(number, self.refusal or "90 60 02 ff")
        values = [int("".join(f"{b:x}" for b in payload[at : at + 4]), 16) for at in (6, 10)]
        goal = [value - 65536 * (value > 32767) for value in values]
        ranges = (1, 0x18), (0, 0) if self.one_speed else (1, 0x14), *self.ends
        if not all(a <= x <= b for x, (a, b) in zip([*payload[4:6], *goal], ranges, strict=True)):
            return self._reply(number, "90 60 02 ff")
        self.levels, self.goal = (payload[4], payload[5] or payload[4]), goal
        self.busy[slot] = number
        return self._reply(number, f"90 4{slot} ff")


def until(condition, meanwhile=lambda: None, seconds=20):
    """Wait for something that another thread or process brings about."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        meanwhile()
        time.sleep(0.005)
