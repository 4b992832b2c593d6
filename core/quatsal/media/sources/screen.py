"""What is on a screen, or on a part of it."""

import os
import re
import sys
from functools import partial

import cv2
import mss
import numpy as np
from mss.exception import ScreenShotError

from quatsal.arrays import Bytes
from quatsal.image.picture import Size
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.live import Connection, LiveSource

RATE = 30.0
_NAME = re.compile(r"screen(?::(\d{1,3}))?(?::(\d{1,6}),(\d{1,6}),(\d{1,6}),(\d{1,6}))?")


def list_screens() -> list[Size]:
    """The size of ``screen:1``, ``screen:2`` and so on. Empty where none can be captured."""
    try:
        with _grabber("screen") as grabber:
            return [(screen["width"], screen["height"]) for screen in _screens(grabber)]
    except (SourceError, ScreenShotError):
        return []


class Screen(LiveSource):
    """``screen``, ``screen:2``, or a region in a screen's own pixels: ``screen:2:X,Y,W,H``."""

    kind = "screen"
    rate: float

    def __init__(self, name: str, rate: float | None = None, size: Size | None = None) -> None:
        super().__init__(name)
        if not (match := _NAME.fullmatch(name.replace(" ", ""))):
            raise SourceError(f"{name}: write screen, screen:2 or screen:2:X,Y,WIDTH,HEIGHT")
        self._number = int(match[1] or 1)
        self._region = [int(number) for number in match.groups()[1:]] if match[2] else None
        self.rate = rate or RATE
        try:
            with _grabber(name) as grabber:
                grabber.grab(self._area(grabber))
        except ScreenShotError as error:
            raise SourceError(f"{name}: cannot be captured: {_line(error)}") from None

    def _connect(self) -> Connection:
        try:
            with _grabber(self.name) as grabber:  # each belongs to the thread that made it
                yield from self._poll(self.rate, partial(_grab, grabber, self._area(grabber)))
        except ScreenShotError:
            return  # as when a screen is unplugged, or changes its size

    def _area(self, grabber: mss.MSS) -> dict[str, int]:
        screens = _screens(grabber)
        if not 1 <= self._number <= len(screens):
            there = "only screen:1" if len(screens) == 1 else f"screen:1 to screen:{len(screens)}"
            raise SourceError(f"{self.name}: no such screen; there is {there}")
        screen = screens[self._number - 1]
        right, bottom = screen["width"], screen["height"]
        x, y, width, height = self._region or (0, 0, right, bottom)
        if not (x < x + width <= right and y < y + height <= bottom):
            raise SourceError(f"{self.name}: the region must lie within {right}x{bottom} pixels")
        left, top = screen["left"] + x, screen["top"] + y
        return {"left": left, "top": top, "width": width, "height": height}


def _grab(grabber: mss.MSS, area: dict[str, int]) -> Bytes:
    return np.asarray(cv2.cvtColor(np.asarray(grabber.grab(area)), cv2.COLOR_BGRA2BGR), np.uint8)


def _screens(grabber: mss.MSS) -> list[dict[str, int]]:
    """The main screen first. A display that names no monitors is one screen."""
    whole, *screens = grabber.monitors
    return sorted(screens, key=lambda screen: not screen.get("is_primary")) or [whole]


def _grabber(name: str) -> mss.MSS:
    if sys.platform == "linux":
        # Wayland's X server would give a black picture, and no error.
        if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
            raise SourceError(f"{name}: cannot be captured on Wayland; log in to an X11 session")
        if not os.environ.get("DISPLAY"):
            raise SourceError(f"{name}: there is no display to capture (DISPLAY is not set)")
    return mss.MSS()


def _line(error: ScreenShotError) -> str:
    return " ".join(str(error).split())
