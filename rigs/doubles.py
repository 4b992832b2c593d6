"""Stand-ins for the outside world: HTTP and RTSP servers on loopback."""

import io
import re
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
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


def jpeg(index, **options):
    data = io.BytesIO()
    Image.fromarray(numbered(index % 256)).save(data, "JPEG", **options)
    return data.getvalue()


def _part(data):
    head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data)
    return head + data + b"\r\n"


class _Handler(BaseHTTPRequestHandler):
    """A path is one of the server's `pages`, which are functions of this handler, or else a file.

    /live is Motion JPEG without end.
    """

    def do_GET(self):
        name = self.path.partition("?")[0].lstrip("/")
        self.server.asked.append(name)
        with suppress(OSError):
            if page := self.server.pages.get(name):
                page(self)
            else:
                self.send_file(name)

    def answer(self, status=200, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def send_file(self, name, limit=None):
        """With `limit`, only so many bytes of what the headers promise."""
        if not (file := self.server.folder / name).is_file():
            return self.send_error(404)
        data, status, headers = file.read_bytes(), 200, {}
        if self.server.ranges and (span := re.findall(r"\d+", self.headers.get("Range", ""))):
            start, last = int(span[0]), int(span[1]) if span[1:] else len(data) - 1
            headers = {"Content_Range": f"bytes {start}-{last}/{len(data)}"}
            data, status = data[start : last + 1], 206
        if not name.startswith("unsized"):
            headers["Content_Length"] = len(data)
        return self.answer(status, data[:limit], **headers)

    def send_stream(self, part=_part):
        self.answer(Content_Type="multipart/x-mixed-replace; boundary=next")
        while not self.server.done.is_set():
            if self.server.flowing:
                self.server.sent += 1
                self.wfile.write(part(jpeg(self.server.sent)))
            self.server.done.wait(self.server.pace)

    def log_message(self, *arguments):
        pass


@contextmanager
def http_server(folder, certificate=None):
    """`certificate` is a file from `self_signed`, for https."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.done, server.asked = folder, threading.Event(), []
        server.flowing, server.sent, server.pace, server.ranges = True, 0, 0.01, False
        server.pages = {"live": _Handler.send_stream}
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.done.set()
            server.shutdown()


def self_signed(path):
    """A key and a certificate for 127.0.0.1, in one file."""
    command = f"req -x509 -newkey ed25519 -nodes -subj /CN={path.stem} -addext"
    files = "-keyout", path, "-out", path
    names = "subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *command.split(), names, *files], check=True, capture_output=True)
    return path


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
