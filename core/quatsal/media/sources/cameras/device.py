"""What each system's cameras have in common. FFmpeg reads them all."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import av
from av.container import InputContainer

from quatsal.image.picture import Size
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.cameras.modes import Mode

NOT_FOUND = "not found; `quatsal cameras` lists those that are plugged in"
IN_USE = "is in use by another program"


@dataclass
class Device(ABC):
    """A camera as the system knows it. Each `SourceError` gives a cause, without its name."""

    index: int
    name: str
    address: str
    """What FFmpeg opens."""

    @classmethod
    @abstractmethod
    def scan(cls) -> Sequence["Device"]:
        """The cameras that are plugged in. None is switched on or disturbed."""

    @classmethod
    def find(cls, spec: str) -> "Device":
        """The camera that a user named."""
        return only([device for device in cls.scan() if str(device.index) == spec])

    def again(self) -> "Device":
        """This camera after it was plugged in again, perhaps under another number."""
        return only([device for device in self.scan() if device.address == self.address])

    @abstractmethod
    def modes(self, rate: float | None = None, size: Size | None = None) -> list[Mode]:
        """At least one. Where it takes any in a range, the `rate` and `size` are among them."""

    @abstractmethod
    def open(self, mode: Mode) -> AbstractContextManager[InputContainer]:
        """Switch it on."""

    def wait(self) -> None:
        """Pause after a read that found no frame ready."""
        time.sleep(0.002)


def only(devices: Sequence[Device]) -> Device:
    if not devices:
        raise SourceError(NOT_FOUND)
    return devices[0]


def open_input(address: str, system: str, mode: Mode, **options: str) -> InputContainer:
    options["video_size"] = f"{mode.width}x{mode.height}"
    if mode.rate:
        options["framerate"] = str(mode.rate)
    # FFmpeg would first read up to fifty frames, to learn what is known already.
    options |= {"fpsprobesize": "0", "max_ts_probe": "0"}
    return av.open(address, "r", system, container_options=options)
