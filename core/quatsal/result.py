"""What a detector returns."""

import dataclasses
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.confidence import confidence
from quatsal.errors import SettingsError
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.resample import enlarge
from quatsal.kernels.simd import at
from quatsal.settings import Settings
from quatsal.spectral.color import Mixer

_FAINTEST_PEAK = 0.05


class Peak(NamedTuple):
    """A local maximum of the map. (0, 0) is the centre of the frame's top left pixel."""

    x: float
    y: float
    value: float


class Region(NamedTuple):
    """A proto-object: a connected part of the map that is above a threshold."""

    box: tuple[int, int, int, int]
    """x, y, width and height, in frame pixels."""
    area: float
    """In frame pixels."""
    mass: float
    """Its share of the whole map's sum."""


@dataclass(eq=False)
class Saliency:
    """One frame's map. It shares no memory with the detector or the frame: keep it at will."""

    grid: Floats = field(repr=False)
    """The map, (rows, columns), stretched to 0..1."""
    strength: float
    """Peak over mean, before stretching; 0 for a constant frame."""
    frame_size: tuple[int, int]
    """Width and height."""
    settings: Settings = field(repr=False)
    rgb: Floats = field(repr=False)
    """The frame on the grid, (3, rows, columns)."""
    scale: Floats | None = field(default=None, repr=False)
    """The characteristic diameter of each cell in frame pixels, if the algorithm finds one."""
    _motion: Floats | None = field(default=None, repr=False)
    _confidence: float | None = field(default=None, repr=False)

    @property
    def confidence(self) -> float:
        """0 where nothing stands out, as on a blank wall, up to 1."""
        if self._confidence is None:
            self._confidence = confidence(self.rgb) if self.strength else 0.0
        return self._confidence

    @property
    def motion(self) -> Floats:
        """The unweighted motion channel, (rows, columns): change in luma, 0..1."""
        return np.zeros_like(self.grid) if self._motion is None else self._motion

    def components(self) -> Floats:
        """The weighted quaternion image, (4, rows, columns): motion, then i, j and k."""
        return Mixer(self.settings, self.grid.shape)(self.rgb, self._motion)

    def resized(self) -> Floats:
        """The map at the frame's height and width, by bilinear interpolation."""
        return enlarge(self.grid, self.frame_size[::-1])

    def with_grid(self, grid: Floats) -> Self:
        """The same result with another map of the same shape, such as a steadied one."""
        return dataclasses.replace(self, grid=np.ascontiguousarray(grid, np.float32))

    def at(self, x: float, y: float) -> float:
        """The map's value at a pixel of the frame."""
        axes = zip(self.grid.shape, self._cell(x, y), strict=True)
        rows, columns = (np.maximum(1 - abs(np.arange(count) - place), 0) for count, place in axes)
        return float(rows @ self.grid @ columns)

    def scale_at(self, x: float, y: float) -> float | None:
        """The characteristic diameter at a pixel of the frame, if the algorithm finds one."""
        row, column = self._cell(x, y)
        return None if self.scale is None else float(self.scale[round(row), round(column)])

    def peaks(self, count: int = 5) -> list[Peak]:
        """Up to `count` local maxima, best first, to a fraction of a cell; none at confidence 0."""
        if count < 0:
            raise SettingsError(f"the number of peaks must be 0 or more, not {count}")
        if not self.confidence:
            return []
        (width, height), (rows, columns) = self.frame_size, self.grid.shape
        found = np.empty((self.grid.size, 3))
        best = sorted(found[: _find_maxima(self.grid, found)].tolist(), reverse=True)[:count]
        return [
            Peak(_pixel(column, columns, width), _pixel(row, rows, height), value)
            for value, row, column in best
        ]

    def regions(self, threshold: float = 0.5) -> list[Region]:
        """The connected parts of the map above `threshold`, heaviest first; none if blank."""
        if not 0 <= threshold <= 1:
            raise SettingsError(f"the threshold must be from 0 to 1, not {threshold}")
        if not self.confidence:
            return []
        import cv2

        above = (self.grid >= threshold).view(np.uint8)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(above)
        masses = np.bincount(labels.ravel(), self.grid.ravel()).tolist()
        (width, height), (rows, columns) = self.frame_size, self.grid.shape
        regions = []
        for (x, y, across, down, cells), mass in zip(stats[1:].tolist(), masses[1:], strict=True):
            left, top = x * width // columns, y * height // rows
            right, bottom = -(-(x + across) * width // columns), -(-(y + down) * height // rows)
            box = left, top, right - left, bottom - top
            regions.append(Region(box, cells * width * height / self.grid.size, mass / sum(masses)))
        return sorted(regions, key=lambda region: -region.mass)

    def _cell(self, x: float, y: float) -> tuple[float, float]:
        (width, height), (rows, columns) = self.frame_size, self.grid.shape
        return _pixel(y, height, rows), _pixel(x, width, columns)


def _pixel(position: float, old: int, new: int) -> float:
    """A position among `old` samples as one among `new` that span the same length."""
    return min(max((position + 0.5) * new / old - 0.5, 0.0), new - 1.0)


@inline
def _vertex(before: float, middle: float, after: float) -> float:
    """The offset of the top of the parabola through three samples."""
    curvature = 2 * middle - before - after
    return (after - before) / (2 * curvature) if curvature > 0 else 0.0


@kernel
def _find_maxima(grid: Floats, out: NDArray[np.float64]) -> int:
    """Fill `out` with rows of value, row and column, and return how many."""
    rows, columns = grid.shape
    count = 0
    for y in range(rows):
        for x in range(columns):
            value = at(grid, (y, x))
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            if value < _FAINTEST_PEAK or value < max(at(grid, (y, left)), at(grid, (y, right))):
                continue
            above, below = max(y - 1, 0), min(y + 1, rows - 1)
            highest = True
            for v in range(above, below + 1):
                for u in range(left, right + 1):
                    # Of equal neighbours, the first in reading order wins.
                    earlier = v * columns + u < y * columns + x
                    highest &= at(grid, (v, u)) < value if earlier else at(grid, (v, u)) <= value
            if highest:
                down = _vertex(at(grid, (above, x)), value, at(grid, (below, x)))
                across = _vertex(at(grid, (y, left)), value, at(grid, (y, right)))
                out[count, 0] = value
                out[count, 1] = y + (down if above < y < below else 0.0)
                out[count, 2] = x + (across if left < x < right else 0.0)
                count += 1
    return count
