"""Stand-ins for the outside world: a scripted camera, and HTTP and RTSP servers on loopback."""

import io
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
from PIL import Image

from rigs.clips import SIZE, numbered, tone
from rigs.folders import ROOT

MEDIAMTX = ROOT / ".tools" / "mediamtx" / "bin" / "mediamtx"


def until(condition, seconds=30):
    """Wait for `condition()` to be true, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


class Webcam:
    """Called as `cv2.VideoCapture` is. It reports no rate, as many cameras do."""

    def __init__(self):
        self.plugged, self.size = True, SIZE
        self.awake = threading.Event()
        self.awake.set()
        self.asked, self.attempts = {}, []
        self.grabbed = self.decoded = self.handles = 0

    def __call__(self, device, backend):
        self.attempts.append((device, time.perf_counter()))
        self.handles += self.plugged
        return self

    def isOpened(self):
        return self.plugged

    def set(self, key, value):
        self.asked[key] = value

    def get(self, key):
        return self.asked.get(key, 0) if key == cv2.CAP_PROP_FPS else 0

    def grab(self):
        self.awake.wait()
        time.sleep(0.01)
        self.grabbed += 1
        return self.plugged

    def retrieve(self):
        self.decoded += 1
        return True, numbered(self.grabbed % 256, self.size)

    def release(self):
        self.handles -= 1


class _Handler(BaseHTTPRequestHandler):
    """/live is Motion JPEG without end; other paths are files, served with no ranges."""

    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        file = self.server.folder / self.path.partition("?")[0].lstrip("/")
        with suppress(OSError):
            if file.name == "live":
                self._stream()
            elif file.is_file():
                self.send_response(200)
                if not file.name.startswith("unsized"):
                    self.send_header("Content-Length", file.stat().st_size)
                self.end_headers()
                self.wfile.write(file.read_bytes())
            else:
                self.send_error(404)

    def _stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
        self.end_headers()
        while not self.server.done.wait(0.01):
            if self.server.flowing:
                self.server.sent += 1
                jpeg = io.BytesIO()
                Image.fromarray(numbered(self.server.sent % 256)).save(jpeg, "JPEG")
                head = (
                    f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
                )
                self.wfile.write(head.encode() + jpeg.getvalue() + b"\r\n")

    def log_message(self, *arguments):
        pass


@contextmanager
def http_server(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.done, server.logins = folder, threading.Event(), []
        server.flowing, server.sent = True, 0
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.done.set()
            server.shutdown()


class RtspServer:
    """MediaMTX, with a publisher that sends numbered frames and a tone every second."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"rtsp://127.0.0.1:{self.port}/camera"
        self.sent = {}
        self._folder = folder
        off = "".join(f"{name}: no\n" for name in ("rtmp", "hls", "webrtc", "srt"))
        (folder / "mediamtx.yml").write_text(
            f"{off}rtspTransports: [tcp]\nrtspAddress: 127.0.0.1:{self.port}\npaths:\n  camera:\n"
        )

    def start(self, size=SIZE):
        self._process = subprocess.Popen(
            [MEDIAMTX, "mediamtx.yml"], cwd=self._folder, stdout=subprocess.DEVNULL
        )
        until(self._listening)
        count = len(self.sent)
        self._publisher = threading.Thread(target=self._publish, args=(size,))
        self._publisher.start()
        until(lambda: len(self.sent) > count + 1)

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._publisher.join()

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _publish(self, size):
        options = {"rtsp_transport": "tcp", "max_interleave_delta": "1"}
        with suppress(av.FFmpegError), av.open(self.url, "w", "rtsp", options) as container:
            video = container.add_stream("libx264", 20, {"tune": "zerolatency", "g": "4"})
            video.width, video.height = size
            audio = container.add_stream("pcm_alaw", 8000, layout="mono")
            zero, first = time.perf_counter(), len(self.sent)
            for step in range(10_000):
                time.sleep(max(zero + step / 20 - time.perf_counter(), 0))
                frame = av.VideoFrame.from_ndarray(numbered((first + step) % 256, size), "bgr24")
                frame.pts, frame.time_base = step, Fraction(1, 20)
                container.mux(video.encode(frame))
                container.mux(audio.encode(tone(step / 20, (step + 1) / 20, step // 20 + 0.5)))
                self.sent[first + step] = zero + step / 20
