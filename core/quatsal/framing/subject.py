"""Whom to follow: one subject at a time, changed only with good cause."""

import math
from typing import NamedTuple

import numpy as np

from quatsal.arrays import Matrix
from quatsal.framing.coverage import interest
from quatsal.kernels.resample import convolve, gaussian
from quatsal.result.saliency import Saliency

# Distances are shares of the window.
_SPREAD = 0.08
"""The Gaussian width of a subject."""
_STRIDE = 0.25
"""The furthest that a subject is looked for from where it was."""
_STEADY, _PACE = 0.15, 0.5
"""The time constants of a subject's place and of its velocity, in seconds."""
_BETTER, _PERSUADED = 1.6, 1.2
"""A rival must draw so many times the attention, for so many seconds."""
_GONE, _MISSED = 0.2, 0.6
"""A subject that draws less than this share of the best place's attention, so long, has left."""
_STIRS, _LIFELESS = 0.002, 12.0
"""What has shown less motion than this, for so many seconds, is furniture."""
_SURE = 0.5


def scaled(offset: complex, size: complex) -> complex:
    """`offset` as shares of `size`."""
    return complex(offset.real / size.real, offset.imag / size.imag)


class Sight(NamedTuple):
    """A rectangle of the scene."""

    middle: complex
    size: complex

    def clip(self, place: complex) -> complex:
        offset, half = place - self.middle, self.size / 2
        across = min(max(offset.real, -half.real), half.real)
        return self.middle + complex(across, min(max(offset.imag, -half.imag), half.imag))


class Subject:
    def __init__(self, dwell: float) -> None:
        self.dwell = dwell
        self.changes = 0
        """How many subjects have been taken up."""
        self.reset()

    def reset(self) -> None:
        self.place: complex | None = None
        """None while nobody is there."""
        self.velocity = 0j
        self._fresh = True
        self._chosen = self._stirred = -math.inf
        self._rival, self._case, self._missing = 0j, 0.0, 0.0

    def update(
        self, result: Saliency, time: float, elapsed: float, sight: Sight, window: complex
    ) -> None:
        scene = _Scene(result, sight, window)
        fresh, self._fresh = self._fresh, False
        best, most = scene.best()
        if self.place is None:
            if result.confidence >= _SURE and (fresh or scene.stirs(best)):
                self._take(best, time)
            return
        seen, own = scene.near(self.place + self.velocity * elapsed)
        gone = own < _GONE * most or result.confidence < _SURE
        self._missing = self._missing + elapsed if gone else 0.0
        step = 0j if gone else (seen - self.place) * -math.expm1(-elapsed / _STEADY)
        self.place += step
        if elapsed:
            self.velocity += (step / elapsed - self.velocity) * -math.expm1(-elapsed / _PACE)
        if scene.stirs(self.place):
            self._stirred = time

        if abs(scaled(best - self._rival, window)) > _STRIDE and most > _BETTER * own:
            self._case = 0.0
        if most > _BETTER * own and scene.stirs(best):
            self._rival, self._case = best, self._case + elapsed
        else:
            self._case = max(self._case - elapsed / 2, 0)
        if self._missing > _MISSED or time - self._stirred > _LIFELESS:
            self.place = None
        elif self._case > _PERSUADED and time - self._chosen >= self.dwell:
            self._take(best, time)

    def _take(self, place: complex, time: float) -> None:
        self.place, self.velocity, self.changes = place, 0j, self.changes + 1
        self._chosen = self._stirred = time
        self._case = self._missing = 0.0


class _Scene:
    """One frame's attention, gathered into subjects."""

    def __init__(self, result: Saliency, sight: Sight, window: complex) -> None:
        rows, columns = shape = result.grid.shape
        self._cell = complex(sight.size.real / columns, sight.size.imag / rows)
        self._corner = sight.middle - sight.size / 2 + self._cell / 2
        cells = scaled(window, self._cell)
        self._reach = cells * _STRIDE
        blur = gaussian(shape, round(_SPREAD * math.sqrt(cells.real * cells.imag), 1))
        self._pull = convolve(*blur, interest(result))[:rows, :columns]
        self._motion = result.motion

    def best(self) -> tuple[complex, float]:
        return self._top(0, 0, self._pull)

    def near(self, place: complex) -> tuple[complex, float]:
        """The strongest place within a stride, the nearer the better, and its strength."""
        rows, columns, bell = self._around(place)
        if not bell.size:
            return place, 0.0
        return self._top(rows.start, columns.start, self._pull[rows, columns] * bell)

    def stirs(self, place: complex) -> bool:
        rows, columns, bell = self._around(place)
        return bool((self._motion[rows, columns] * bell).sum() > _STIRS * bell.sum())

    def _around(self, place: complex) -> tuple[slice, slice, Matrix]:
        cell, reach = scaled(place - self._corner, self._cell), self._reach
        spans, bells = [], []
        axes = zip((cell.imag, cell.real), (reach.imag, reach.real), self._pull.shape, strict=True)
        for middle, half, count in axes:
            half = max(half, 1.5)
            first = min(max(math.ceil(middle - half), 0), count)
            last = max(min(math.floor(middle + half) + 1, count), first)
            spans.append(slice(first, last))
            bells.append(1 - 0.7 * ((np.arange(first, last) - middle) / half) ** 2)
        return spans[0], spans[1], np.outer(bells[0], bells[1])

    def _top(self, top: int, left: int, part: Matrix) -> tuple[complex, float]:
        row, column = divmod(int(part.argmax()), part.shape[1])
        row, column = top + row, left + column
        place = self._corner + complex(column * self._cell.real, row * self._cell.imag)
        return place, float(self._pull[row, column])
