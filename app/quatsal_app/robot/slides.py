"""Photographs as a source that a head can explore."""

from quatsal.arrays import Bytes
from quatsal.media.frame import Frame
from quatsal.media.sources.base import Source

_RATE = 30.0
_SECONDS = 10
"""How long each photograph is explored."""


class Still(Source):
    """One picture for ever, as frames in time."""

    endless = True
    rate = _RATE

    def __init__(self, name: str, picture: Bytes) -> None:
        super().__init__(name)
        self.kind, self._picture, self._index = "demo", picture, -1

    def read(self, timeout: float | None = None) -> Frame | None:
        self._index += 1
        return Frame(self._picture, self._index / _RATE, self._index, self.name, self._epoch)


class Slides(Still):
    """Each photograph of a source in turn, for some seconds."""

    def __init__(self, photographs: Source) -> None:
        super().__init__(photographs.name, next(photographs).image)
        self._photographs = photographs
        self.files, self.problems = photographs.files, photographs.problems
        self.kind, self.endless, self.seekable = "images", False, True
        self.duration = len(self.files) * _SECONDS

    def read(self, timeout: float | None = None) -> Frame | None:
        if self._index > 0 and (self._index + 1) % (_SECONDS * _RATE) == 0:
            self._turn()
        return None if self.ended else super().read()

    def _seek(self, time: float) -> None:
        self._photographs.seek(0)
        self._turn()
        self._index = -1

    def _turn(self) -> None:
        if frame := self._photographs.read():
            self._picture, self._epoch = frame.image, self._epoch + 1
        self.ended = frame is None
