"""A VISCA camera on loopback, written from Sony's command list and not from our client."""

import socket
import threading
import time


class MockCamera:
    """Moves at `rate` steps a second. `fate(direction, datagram)` is a delay, or None if lost."""

    def __init__(self, position=(0, 0), rate=2000.0):
        self.position, self.goal, self.rate = list(position), None, rate
        self.fate = lambda direction, datagram: 0.0
        self.refusal = None
        self.received, self.expected, self.busy = [], None, {}
        self._later = []
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.settimeout(0.003)
        self.url = f"visca://127.0.0.1:{self._socket.getsockname()[1]}"
        self._running = True
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        self._socket.close()

    def commands(self, start="81 01 06"):
        return [d[8:] for d in self.received if d[8:].startswith(bytes.fromhex(start))]

    def send(self, datagram):
        self._socket.sendto(datagram, self._peer)

    def _serve(self):
        before = time.monotonic()
        while self._running:
            try:
                datagram, self._peer = self._socket.recvfrom(64)
                if self.fate("in", datagram) is not None:
                    self.received.append(datagram)
                    self._obey(datagram[:2].hex(), datagram[4:8], datagram[8:])
            except TimeoutError:
                pass
            now = time.monotonic()
            self._travel(self.rate * (now - before))
            before = now
            for item in [item for item in self._later if item[0] <= now]:
                self._later.remove(item)
                self.send(item[1])

    def _travel(self, steps):
        if self.goal:
            for axis in (0, 1):
                self.position[axis] += max(
                    -steps, min(steps, self.goal[axis] - self.position[axis])
                )
            if [round(value) for value in self.position] == self.goal:
                self.goal = None
                self._finish("5{}")

    def _finish(self, form):
        for slot, number in list(self.busy.items()):
            self._reply(number, f"90 {form.format(slot)} ff")
        self.busy.clear()

    def _reply(self, number, text, kind="0111"):
        payload = bytes.fromhex(text)
        datagram = bytes.fromhex(kind) + len(payload).to_bytes(2, "big") + number + payload
        delay = self.fate("out", datagram)
        if delay is not None:
            self._later.append((time.monotonic() + delay, datagram))

    def _obey(self, kind, number, payload):
        text, count = payload.hex(" "), int.from_bytes(number, "big")
        if (kind, text) == ("0200", "01"):
            self.expected = 0
            return self._reply(number, "01", "0201")
        if self.expected is None or count < self.expected:
            return self._reply(number, "0f 01", "0200")
        self.expected = count + 1
        if (kind, text) == ("0110", "81 09 06 12 ff"):
            digits = "".join(f"{round(value) % 65536:04x}" for value in self.position)
            return self._reply(number, f"90 50 {' '.join('0' + digit for digit in digits)} ff")
        if kind == "0100" and text in ("81 21 ff", "81 22 ff"):
            if self.busy.pop(int(text[4]), None) and not self.busy:
                self.goal = None
                return self._reply(number, f"90 6{text[4]} 04 ff")
            return self._reply(number, f"90 6{text[4]} 05 ff")
        if kind != "0100" or not (1 <= payload[4] <= 0x18 and 1 <= payload[5] <= 0x14):
            return self._reply(number, "90 60 02 ff")
        if len(self.busy) == 2:
            return self._reply(number, "90 60 03 ff")
        slot = 2 if 1 in self.busy else 1
        if text.startswith("81 01 06 01") and text.endswith("03 03 ff") and len(payload) == 9:
            self.goal = None
            self.busy[slot] = number
            self._reply(number, f"90 4{slot} ff")
            return self._finish("5{}")
        if self.refusal or not (text.startswith("81 01 06 02") and len(payload) == 15):
            return self._reply(number, self.refusal or "90 60 02 ff")
        values = [int("".join(f"{b:x}" for b in payload[at : at + 4]), 16) for at in (6, 10)]
        self.goal = [value - 65536 * (value > 32767) for value in values]
        self.busy[slot] = number
        return self._reply(number, f"90 4{slot} ff")


def until(condition, meanwhile=lambda: None, seconds=20):
    """Wait for something that another thread or process brings about."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        meanwhile()
        time.sleep(0.005)
