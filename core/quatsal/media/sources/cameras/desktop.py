"""Cameras on Windows and macOS. There FFmpeg tells a camera's modes only to its log."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import av
from av.container import InputContainer

from quatsal.image.picture import Size
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.cameras.device import IN_USE, Device, only, open_input
from quatsal.media.sources.cameras.modes import Mode, rates_within

_NUMBER = r"([\d.]+(?:e[+-]\d+)?|inf)"
_MICROPHONES = "{33D9A762-90C8-11D0-BD43-00A0C911CE86}"
"""The category of DirectShow that is part of their paths."""
_listening = threading.Lock()


class DirectShowDevice(Device):
    """Its address is its path in Windows, which holds the port."""

    @classmethod
    def scan(cls) -> Sequence[Device]:
        # Not from `av.enumerate_input_devices`, which fails on a machine with no microphone.
        log = _log_of("none", "dshow", list_devices="true")
        # One that Windows will not let us inspect has the kind "none". It keeps its number.
        found = [
            (name, path)
            for name, kind, path in re.findall(r'"(.*)" \((.*)\)\s+Alternative name "(.*)"', log)
            if kind != "audio" and _MICROPHONES not in path.upper()
        ]
        return [cls(index, *each) for index, each in enumerate(found)]

    def modes(self, rate: float | None = None, size: Size | None = None) -> list[Mode]:
        log = _log_of(f"video={self.address}", "dshow", list_options="true")
        line = rf"=(\w+) +min s=\S+ fps={_NUMBER} max s=(\d+)x(\d+) fps={_NUMBER}"
        modes = [
            Mode(int(width), int(height), each, format)
            for format, slowest, width, height, fastest in re.findall(line, log)
            for each in rates_within(float(slowest), min(float(fastest), 1000), rate)
        ]
        if modes:
            return modes
        if "BindToObject" in log:
            raise SourceError(
                "Windows will not start it; let desktop apps use the camera, "
                "under Settings > Privacy & security > Camera"
            )
        raise SourceError("offers no video that can be read")

    def open(self, mode: Mode) -> InputContainer:
        # A codec cannot be named, but the size and rate select one that gives them.
        options = {"rtbufsize": "64M"}
        if mode.format not in av.codecs_available:
            options["pixel_format"] = mode.format
        # The log rounds the rates, and so may put one just outside the camera's range.
        for attempt in mode, replace(mode, rate=None):
            with suppress(av.FFmpegError):
                return open_input(f"video={self.address}", "dshow", attempt, **options)
        raise SourceError(f"will not start; most likely it {IN_USE}")


class AVFoundationDevice(Device):
    """Its address is its number. On first use macOS asks the user, and gives black until then."""

    @classmethod
    def scan(cls) -> Sequence[Device]:
        with _log():
            found = av.enumerate_input_devices("avfoundation")
        return [
            cls(int(device.name), device.description, device.name)
            for device in found
            if "video" in device.media_types and not device.description.startswith("Capture screen")
        ]

    def again(self) -> Device:
        namesakes = [device for device in self.scan() if device.name == self.name]
        return only(sorted(namesakes, key=lambda device: device.index != self.index))

    def modes(self, rate: float | None = None, size: Size | None = None) -> list[Mode]:
        # It lists them when it is asked for one that it lacks. It takes only a range's top rate.
        log = _log_of(f"{self.address}:none", "avfoundation", video_size="1x1")
        found = re.findall(rf"(\d+)x(\d+)@\[\S+ {_NUMBER}\]fps", log)
        if found:
            return [Mode(int(w), int(h), float(fastest), "uyvy422") for w, h, fastest in found]
        if "Failed to create AV capture input" in log:
            raise SourceError(
                "macOS has not let this program use it; allow your terminal under "
                "System Settings > Privacy & Security > Camera, and try again"
            )
        raise SourceError("offers no video that can be read")

    def open(self, mode: Mode) -> InputContainer:
        try:
            address = f"{self.address}:none"
            return open_input(address, "avfoundation", mode, pixel_format=mode.format)
        except av.FFmpegError:
            raise SourceError(f"will not start; most likely it {IN_USE}") from None


@contextmanager
def _log() -> Iterator[list[tuple[int, str, str]]]:
    """This thread's lines. Those of others are dropped: a stream's may hold its password."""
    with _listening, av.logging.Capture(local=False), av.logging.Capture() as lines:
        levels = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(av.logging.INFO)
        av.logging.set_skip_repeated(False)  # a line of the list comes in parts, which repeat
        try:
            yield lines
        finally:
            av.logging.set_level(levels[0])
            av.logging.set_skip_repeated(levels[1])


def _log_of(address: str, system: str, **options: str) -> str:
    with _log() as lines, suppress(av.FFmpegError):
        av.open(address, "r", system, container_options=options).close()
    return "".join(text for _, _, text in lines)
