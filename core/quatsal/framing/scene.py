"""What one frame shows of people: where attention gathers, and the figures that move."""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from quatsal.arrays import Matrix
from quatsal.framing.coverage import interest
from quatsal.kernels.resample import convolve, gaussian
from quatsal.result.saliency import Saliency

# Distances are shares of the window.
_SPREAD = 0.06
"""The Gaussian width of a face."""
STRIDE = 0.25
"""The furthest that a face is looked for from where it was."""
_STIRS = 0.001
_MOVES = 0.015
"""Changes of luma: the mean about something alive, and the least in a cell of a figure."""
_GAPS = 0.15
"""Parts that move this close together are one figure."""
_SMALLEST = 0.02
"""Of the window's area."""
_BUSY = 0.85
"""When movement spans this share of the frame's width, it is a crowd or the camera."""
_CROWN = 0.2
"""The top of a figure, which gives its head's place and width."""
_SURE = 0.5
_RIM = 2
"""Cells."""
_BEYOND = 0.1
"""How far above the frame a head is guessed to be, when the frame cuts its figure off."""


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


class Spot(NamedTuple):
    place: complex
    share: float
    """About how much of the frame's attention is there."""


class Silhouette(NamedTuple):
    """Something large that moves before a still background."""

    head: complex
    body: Sight
    sweep: float
    """The change of luma that it makes, spread over the window. A stride makes more than a nod."""
    side: int
    """-1 if it reaches the frame's left edge, 1 if the right, and else 0."""


class Scene:
    def __init__(self, result: Saliency, sight: Sight, window: complex, turn: complex) -> None:
        """`turn` is how far the sight has lately moved. What is newly in it shows no motion."""
        rows, columns = shape = result.grid.shape
        self._cell = complex(sight.size.real / columns, sight.size.imag / rows)
        self._corner = sight.middle - sight.size / 2 + self._cell / 2
        self._window = cells = scaled(window, self._cell)
        # Few different widths, so that their filters are made once.
        sigma = max(round(_SPREAD * math.sqrt(cells.real * cells.imag) * 2) / 2, 0.5)
        blurred = convolve(*gaussian(shape, sigma), interest(result))[:rows, :columns]
        self._pull = blurred * (4 * math.pi * sigma**2)
        self.blank = result.confidence < _SURE
        self._motion, self._turn = result.motion, scaled(turn, self._cell)

    def best(self) -> Spot:
        return self._top(0, 0, self._pull)

    def near(self, place: complex) -> Spot:
        """The strongest place within a stride, the nearer the better."""
        rows, columns, bell = self._around(place)
        if not bell.size:
            return Spot(place, 0.0)
        return self._top(rows.start, columns.start, self._pull[rows, columns] * bell)

    def stirs(self, place: complex) -> bool:
        rows, columns, bell = self._around(place)
        return bool((self._motion[rows, columns] * bell).sum() > _STIRS * bell.sum())

    @cached_property
    def _moving(self) -> cv2.typing.MatLike:
        gaps = np.ones([int(_GAPS * side) | 1 for side in (self._window.imag, self._window.real)])
        return cv2.morphologyEx((self._motion > _MOVES).astype(np.uint8), cv2.MORPH_CLOSE, gaps)

    @cached_property
    def busy(self) -> bool:
        return bool(self._moving.any(axis=0).mean() > _BUSY)

    @cached_property
    def figures(self) -> list[Silhouette]:
        """The largest first."""
        if self.busy:
            return []
        _, labels, parts, _ = cv2.connectedComponentsWithStats(self._moving)
        window, turn, found = self._window, self._turn, []
        for label in np.argsort(-parts[1:, 4]) + 1:
            left, top, width, height, area = parts[label].tolist()
            if area < _SMALLEST * window.real * window.imag:
                break
            sweep = float(self._motion[labels == label].sum()) / (window.real * window.imag)
            crown = np.nonzero(labels[top : top + math.ceil(_CROWN * window.imag)] == label)[1]
            cut_off = top <= _RIM + max(-turn.imag, 0) and height > _CROWN * window.imag
            half = (
                min(
                    np.ptp(crown) * self._cell.real / self._cell.imag,
                    height - 1,
                    2 * _CROWN * window.imag,
                )
                / 2
            )
            down = -_BEYOND * window.imag if cut_off else top + half
            middle = self._place(left + (width - 1) / 2, top + (height - 1) / 2)
            body = Sight(middle, complex(width * self._cell.real, height * self._cell.imag))
            margins = left + min(turn.real, 0), labels.shape[1] - left - width - max(turn.real, 0)
            head = self._place((crown.min() + crown.max()) / 2, down)
            found.append(Silhouette(head, body, sweep, (margins[1] <= _RIM) - (margins[0] <= _RIM)))
        return found

    def _place(self, column: float, row: float) -> complex:
        return self._corner + complex(column * self._cell.real, row * self._cell.imag)

    def _around(self, place: complex) -> tuple[slice, slice, Matrix]:
        cell, reach = scaled(place - self._corner, self._cell), self._window * STRIDE
        spans, bells = [], []
        axes = zip((cell.imag, cell.real), (reach.imag, reach.real), self._pull.shape, strict=True)
        for middle, half, count in axes:
            half = max(half, 1.5)
            first = min(max(math.ceil(middle - half), 0), count)
            last = max(min(math.floor(middle + half) + 1, count), first)
            spans.append(slice(first, last))
            bells.append(1 - 0.7 * ((np.arange(first, last) - middle) / half) ** 2)
        return spans[0], spans[1], np.outer(bells[0], bells[1])

    def _top(self, top: int, left: int, part: Matrix) -> Spot:
        row, column = divmod(int(part.argmax()), part.shape[1])
        row, column = top + row, left + column
        return Spot(self._place(column, row), float(self._pull[row, column]))
