"""What gets timed: detectors and OpenCV's peer, on frames that change from call to call."""

from collections.abc import Callable
from itertools import islice
from typing import TypeVar

import cv2

from quatsal import Detector, Saliency, Settings, open_source
from quatsal.errors import QuatsalError
from quatsal.image.pixels import Pixels, check_size

R = TypeVar("R")

RATE = 30
Rival = Callable[[Pixels, float], object]
"""Takes a frame and its time."""


class Clip:
    """Sixteen consecutive frames of a source at one size, played to and fro without end."""

    def __init__(self, source: str, size: tuple[int, int], skip: int = 0) -> None:
        check_size(*size)
        with open_source(source) as frames:
            self.frames: list[Pixels] = [
                cv2.resize(frame.image, size) for frame in islice(frames, skip, skip + 16)
            ]
        if not self.frames:
            raise QuatsalError("the source has no frames to time")

    def __getitem__(self, number: int) -> Pixels:
        cycle = self._cycle()
        return cycle[number % len(cycle)]

    def feeding(self, function: Callable[[Pixels], object]) -> Callable[[int], object]:
        """A call for `interleave` that hands `function` the next frame."""
        cycle = self._cycle()
        return lambda number: function(cycle[number % len(cycle)])

    def playing(self, rival: Callable[[Pixels, float], R]) -> Callable[[int], R]:
        """The same with times, so that motion applies."""
        cycle = self._cycle()
        return lambda number: rival(cycle[number % len(cycle)], number / RATE)

    def detecting(self, settings: Settings, order: str = "bgr") -> Callable[[int], Saliency]:
        return self.playing(Detector(settings, order=order))

    def _cycle(self) -> list[Pixels]:
        return self.frames + self.frames[-2:0:-1]


def opencv_peer() -> Callable[[Pixels], object] | None:
    """OpenCV contrib's spectral residual on one thread, if that variant of OpenCV is installed."""
    if not (module := getattr(cv2, "saliency", None)):
        return None
    cv2.setNumThreads(1)
    return module.StaticSaliencySpectralResidual_create().computeSaliency
