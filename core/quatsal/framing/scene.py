"""What one frame shows of people: where attention gathers, and the figures that move."""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Matrix
from quatsal.framing.coverage import interest
from quatsal.framing.faces import LIKELY, SURE, head_chances
from quatsal.kernels.resample import convolve, gaussian
from quatsal.result.saliency import Saliency

# Distances are shares of the window.
_SPREAD = 0.06
"""The Gaussian width of a face, as a share of the frame."""
STRIDE = 0.25
"""The furthest that a face is looked for from where it was."""
_STIRS = 0.0003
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
_HAS_A_FACE, _IS_A_FACE = 0.3, 0.5
"""Shares of the attention at a figure's top that are better than it; the second if cut off."""
_HEADLESS = 0.3
"""In choosing the best place, this is added to its chance of being a head."""
_BROW = 0.5
"""Attention goes to the lower part of a face. Its middle is so many deviations higher."""
_RIM = 2
"""Cells from an edge within which a figure may go on beyond it."""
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
        self._window = scaled(window, self._cell)
        sigma = _SPREAD * math.sqrt(rows * columns)
        self._interest = interest(result)
        blurred = convolve(*gaussian(shape, sigma), self._interest)[:rows, :columns]
        self._pull = blurred * (4 * math.pi * sigma**2)
        self._heads, self.tells_heads = head_chances(result), result._faces is not None
        self.blank = result.confidence < _SURE
        self._motion, self._turn = result.motion, scaled(turn, self._cell)

    def best(self) -> Spot:
        return self._top(0, 0, self._pull * (self._heads + _HEADLESS))

    def action(self) -> complex | None:
        """The middle of all the attention, if anybody is there or anything moves."""
        if self.blank or not (self._heads.max() > SURE or self._motion.mean() > _STIRS):
            return None
        sums = cv2.moments(self._interest)
        return self._place(sums["m10"] / sums["m00"], sums["m01"] / sums["m00"])

    def near(self, place: complex) -> Spot:
        """The strongest place within a stride, the nearer the better."""
        rows, columns, bell = self._around(place)
        if not bell.size:
            return Spot(place, 0.0)
        return self._top(rows.start, columns.start, self._pull[rows, columns] * bell)

    def has_head(self, place: complex) -> bool:
        rows, columns, bell = self._around(place)
        return bool((self._heads[rows, columns] * bell).max(initial=0) > SURE)

    def chin(self) -> complex | None:
        """Where the frame's top edge seems to cut a head off."""
        top, middle = self._heads[0], self._heads[len(self._heads) // 2]
        column = int(top.argmax())
        return self._place(column, 0) if top[column] > LIKELY > middle[column] else None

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
        """The largest first. What is as wide as the window, and lies flat, is none."""
        if self.busy:
            return []
        _, labels, parts, _ = cv2.connectedComponentsWithStats(self._moving)
        window, cell = self._window, self._cell
        return [
            self._silhouette(labels == label, *box)
            for label in np.argsort(-parts[1:, 4]) + 1
            for *box, area in [parts[label].tolist()]
            if area >= _SMALLEST * window.real * window.imag
            if box[2] <= _BUSY * window.real or box[2] * cell.real <= box[3] * cell.imag
        ]

    def _silhouette(
        self, cells: NDArray[np.bool_], left: int, top: int, width: int, height: int
    ) -> Silhouette:
        window, cell, turn = self._window, self._cell, self._turn
        tall = _CROWN * window.imag
        crown = np.nonzero(cells[top : top + math.ceil(tall)])[1]
        across = (crown.min() + crown.max()) / 2
        face = self.near(self._place(across, top + STRIDE * window.imag))
        if top <= _RIM + max(-turn.imag, 0) and height > tall:
            head, least = self._place(across, -_BEYOND * window.imag), _IS_A_FACE
            if self.tells_heads and not self.has_head(face.place):
                least = math.inf  # It is their chest that draws the eye.
        else:
            half = min(np.ptp(crown) * cell.real / cell.imag, height - 1, 2 * tall) / 2
            head, least = self._place(across, top + half), _HAS_A_FACE
        middle = self._place(left + (width - 1) / 2, top + (height - 1) / 2)
        before, after = left + min(turn.real, 0), cells.shape[1] - left - width - max(turn.real, 0)
        return Silhouette(
            face.place if face.share > least else head,
            Sight(middle, complex(width * cell.real, height * cell.imag)),
            float(self._motion[cells].sum()) / (window.real * window.imag),
            (after <= _RIM) - (before <= _RIM),
        )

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
        # The top of a large face hops between eyes and mouth, but the middle of them all is steady.
        rows, columns, bell = self._around(self._place(column, row))
        sums = cv2.moments(self._interest[rows, columns] * bell)
        mass = sums["m00"] or 1
        spread = math.sqrt(max(sums["mu02"], 0) / mass)
        across, down = sums["m10"] / mass + columns.start, sums["m01"] / mass + rows.start
        return Spot(self._place(across, down - _BROW * spread), float(self._pull[row, column]))
