"""Cameras on Linux. FFmpeg reads their frames; the rest is asked as `linux/videodev2.h` says."""

import errno
import fcntl
import os
import select
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.reformatter import ColorRange

from quatsal.image.convert import MATRIX_TAGS
from quatsal.image.picture import Size
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.cameras.device import IN_USE, NOT_FOUND, Device, only, open_input
from quatsal.media.sources.cameras.modes import Mode, rates_within

_NODES, _DESCRIPTIONS = Path("/dev"), Path("/sys/class/video4linux")

# Each request's number, and the layout of its structure on a 64-bit machine.
_CAPABILITIES = 0x80685600, "48x 32s 8x I 12x"  # bus, abilities
_FORMATS = 0xC0405602, "2I 36x 4s 16x"  # index, buffer type; code
_SIZES = 0xC02C564A, "I 4s 7I 8x"  # index, code; kind, then a size or the ranges of both sides
_INTERVALS = 0xC034564B, "I 4s 7I 16x"  # index, code, size; kind, shortest, longest
# Buffer type; size, colour space, matrix, range.
_CURRENT = 0xC0D05604, "I 4x 2I 16x I 8x 2I 156x"
_CURRENT_PLANES = 0xC0D05604, "I 4x 2I 8x I 162x 2B 16x"

_CAPTURE, _CAPTURE_PLANES, _OUTPUTS, _METADATA = 0x1, 0x1000, 0xE002, 0x800000
_DISCRETE = 1
_SPACE_709, _SPACE_JPEG, _MATRIX_709, _FULL_RANGE = 3, 7, 2, 1

_READABLE = {
    **{b"YUYV": "yuyv422", b"UYVY": "uyvy422", b"422P": "yuv422p"},
    **{b"YU12": "yuv420p", b"YV12": "yuv420p", b"NV12": "nv12"},
    **{b"BGR3": "bgr24", b"RGB3": "rgb24", b"XR24": "bgr0", b"BGR4": "bgr0", b"RGBP": "rgb565le"},
    **{b"MJPG": "mjpeg", b"JPEG": "mjpeg", b"H264": "h264", b"HEVC": "hevc"},
    **{b"BA81": "bayer_bggr8", b"GBRG": "bayer_gbrg8", b"GRBG": "bayer_grbg8"},
    **{b"RGGB": "bayer_rggb8", b"GREY": "gray", b"Y16 ": "gray16le"},
}
_LIBCAMERA = "if it needs libcamera, as Raspberry Pi modules do, serve it over RTSP"
_CAUSES = {
    errno.ENOENT: NOT_FOUND,
    errno.ENODEV: NOT_FOUND,
    errno.EACCES: "no permission to use it; add yourself to the group 'video', and log in again",
    errno.EBUSY: IN_USE,
    errno.ENOSPC: "its USB bus is full; ask for a smaller size, or use another port",
    errno.ENOTTY: "is not a video device",
    errno.EPIPE: f"its pipeline is not set up; {_LIBCAMERA}",
}


@dataclass
class V4L2Device(Device):
    """Its address is its node."""

    _place: str = field(default="", init=False)
    _links: Sequence[Path] = field(default=(), init=False)
    _others: Sequence[str] = field(default=(), init=False)
    _descriptor: int = field(default=-1, init=False)

    @classmethod
    def scan(cls) -> Sequence[Device]:
        return [device for device in _nodes() if device._is_camera()]

    @classmethod
    def find(cls, spec: str) -> Device:
        address = os.path.realpath(spec if "/" in spec else _NODES / f"video{int(spec)}")
        nodes = _nodes()
        if not Path(address).exists():
            raise SourceError(NOT_FOUND)
        # In a container, a node may have another name than its description.
        device = next((node for node in nodes if node.address == address), cls(0, spec, address))
        links = (_NODES / "v4l" / "by-id").glob("*")
        device._links = [link for link in links if os.path.realpath(link) == address]
        device._others = [node._place for node in nodes if node is not device]
        return device

    def again(self) -> Device:
        """The one in the same port, or else a newcomer with its serial number."""
        if not self._place:
            return self
        nodes, linked = _nodes(), [os.path.realpath(link) for link in self._links]
        moved = [n for n in nodes if n.address in linked and n._place not in self._others]
        return only([node for node in nodes if node._place == self._place] or moved)

    def modes(self, rate: float | None = None, size: Size | None = None) -> list[Mode]:
        with _explained(), self._asking() as node:
            buffers = _buffer_type(node)
            codes = [code for _, _, code in _each(node, _FORMATS, buffers)]
            modes = [
                Mode(*shape, each, _READABLE[code])
                for code in codes
                if code in _READABLE
                for shape in _sizes(node, code, size)
                for each in _rates(node, code, shape, rate)
            ]
        if modes:
            return modes
        if not codes or _READABLE.keys() & codes:
            raise SourceError("has no signal; a virtual camera needs a program that feeds it")
        names = ", ".join(code.decode("ascii", "replace").strip() for code in codes[:3])
        raise SourceError(f"gives only formats that cannot be read ({names}); {_LIBCAMERA}")

    @contextmanager
    def open(self, mode: Mode) -> Iterator[InputContainer]:
        with _explained():
            container = open_input(self.address, "v4l2", mode, input_format=mode.format)
        with container:
            with _explained():
                # FFmpeg would wait for a frame without end, and so never let a silent camera go.
                self._descriptor = _blocking_descriptor(self.address)
                os.set_blocking(self._descriptor, False)
                _tag_colors(container.streams.video[0].codec_context, self._descriptor)
            yield container

    def wait(self) -> None:
        select.select([self._descriptor], [], [], 0.1)

    def _is_camera(self) -> bool:
        first = self._place.endswith(" 0")
        try:
            with self._asking() as node:
                _buffer_type(node)
                # The further nodes of a built-in device are stages of its image processor.
                return first or not _ask(node, _CAPABILITIES)[0].startswith(b"platform:")
        except OSError as error:
            return first and error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY)
        except SourceError:
            return False

    @contextmanager
    def _asking(self) -> Iterator[int]:
        node = os.open(self.address, os.O_RDWR | os.O_NONBLOCK)
        try:
            yield node
        finally:
            os.close(node)


def _nodes() -> list[V4L2Device]:
    nodes = []
    for folder in _DESCRIPTIONS.glob("video[0-9]*"):
        with suppress(OSError):  # unplugged just now
            name = (folder / "name").read_text(errors="replace").strip()
            node = V4L2Device(int(folder.name[5:]), name, str(_NODES / folder.name))
            order = int((folder / "index").read_text())
            node._place = f"{(folder / 'device').resolve()} {name} {order}"
            nodes.append(node)
    return sorted(nodes, key=lambda node: node.index)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        cause = _CAUSES.get(error.errno or 0, f"cannot be started: {error.strerror}")
        raise SourceError(cause) from None


def _ask(node: int, request: tuple[int, str], *question: int | bytes) -> tuple[Any, ...]:
    """Fill in the first fields of the request's structure, and get it back complete."""
    number, layout = request
    blank = struct.unpack(layout, bytes(struct.calcsize(layout)))
    asked = struct.pack(layout, *question, *blank[len(question) :])
    return struct.unpack(layout, fcntl.ioctl(node, number, asked))


def _each(node: int, request: tuple[int, str], *question: int | bytes) -> Iterator[tuple[Any, ...]]:
    with suppress(OSError):  # which is how a list ends
        for index in count():
            yield _ask(node, request, index, *question)


def _buffer_type(node: int) -> int:
    abilities = _ask(node, _CAPABILITIES)[1]
    if abilities & (_CAPTURE | _CAPTURE_PLANES):
        return 1 if abilities & _CAPTURE else 9
    if abilities & _OUTPUTS:
        raise SourceError("is an output, or a virtual camera that no program feeds")
    what = "a camera's metadata" if abilities & _METADATA else "no video"
    raise SourceError(f"carries {what}, not pictures; `quatsal cameras` lists the cameras")


def _current(node: int) -> tuple[int, ...]:
    buffers = _buffer_type(node)
    return _ask(node, _CURRENT if buffers == 1 else _CURRENT_PLANES, buffers)[1:]


def _sizes(node: int, code: bytes, asked: Size | None) -> list[Size]:
    found = [answer[2:] for answer in _each(node, _SIZES, code)]
    if found and found[0][0] == _DISCRETE:
        return [(width, height) for _, width, height, *_ in found]
    # A grabber has the size of its signal, and may have a scaler.
    sizes = []
    with suppress(OSError):
        width, height, *_ = _current(node)
        sizes.append((width, height))
    if found and asked:
        _, narrowest, widest, _, lowest, highest, _ = found[0]
        sizes.append((min(max(asked[0], narrowest), widest), min(max(asked[1], lowest), highest)))
    return [size for size in sizes if min(size)]


def _rates(node: int, code: bytes, size: Size, asked: float | None) -> set[float] | set[None]:
    rates: set[float] = set()
    for *_, kind, seconds, frames, most_seconds, its_frames in _each(node, _INTERVALS, code, *size):
        if seconds and frames and kind == _DISCRETE:
            rates.add(frames / seconds)
        elif seconds and frames and most_seconds:
            rates |= rates_within(its_frames / most_seconds, frames / seconds, asked)
    return rates or {None}


def _blocking_descriptor(address: str) -> int:
    """FFmpeg's own. Those that ask, or that another reader has claimed, do not block."""
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            flags = fcntl.fcntl(int(link.name), fcntl.F_GETFL) & (os.O_ACCMODE | os.O_NONBLOCK)
            if flags == os.O_RDWR and link.samefile(address):
                return int(link.name)
    raise SourceError(NOT_FOUND)


def _tag_colors(decoder: av.VideoCodecContext, node: int) -> None:
    """FFmpeg leaves raw frames untagged, and most cameras use BT.601 even in high definition."""
    if decoder.name == "rawvideo":
        _, _, space, matrix, levels = _current(node)
        high = matrix == _MATRIX_709 if matrix else space == _SPACE_709
        full = levels == _FULL_RANGE if levels else space == _SPACE_JPEG
        decoder.colorspace = MATRIX_TAGS["bt709" if high else "bt601"]
        decoder.color_range = ColorRange.JPEG if full else ColorRange.MPEG
