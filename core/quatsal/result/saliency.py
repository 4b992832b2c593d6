"""What a detector returns."""

import dataclasses
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Self

import numpy as np
from numpy import empty
from numpy.typing import ArrayLike

from quatsal.arrays import FLOAT, Floats
from quatsal.errors import SettingsError
from quatsal.image.color import Mixer
from quatsal.image.levels import Levels
from quatsal.image.picture import Box
from quatsal.kernels.resample import ENLARGE, enlarge
from quatsal.result.confidence import confidence
from quatsal.result.peaks import Peak, maxima
from quatsal.result.regions import Region, connected_cells
from quatsal.result.shares import attention, coverage
from quatsal.settings import Settings

_SHOWN, _LONGEST_SHOWN = 240, 960


@dataclass(eq=False, repr=False)
class Saliency:
    """One frame's map. It shares no memory with the detector or the frame: keep it at will."""

    grid: Floats
    """The map, (rows, columns), stretched to 0..1."""
    strength: float
    """Peak over mean, before stretching; 0 for a constant frame."""
    frame_size: tuple[int, int]
    """Width and height."""
    settings: Settings
    rgb: Floats
    """The frame on the grid, (3, rows, columns)."""
    scale: Floats | None = None
    """The characteristic diameter of each cell in frame pixels, if the algorithm finds one."""
    time: float | None = None
    """The frame's time in seconds; None for a still."""
    cut: bool = False
    """Whether this is the first frame after a scene cut."""
    _motion: Floats | None = None
    _confidence: float | None = None
    _faces: Floats | None = None
    """As `Algorithm.faces`."""
    path: Path | None = None
    """The file, in a result of `detect_all`."""
    _levels: Levels | None = None
    _box: Box | None = None
    _bare: "Saliency | None" = None
    """The result for `box` alone, which is finer than its part of `grid`."""

    @property
    def box(self) -> Box:
        """Where the picture lies: the whole frame, or what is between its black bars."""
        return self._box or (0, 0, *self.frame_size)

    @property
    def confidence(self) -> float:
        """0 where nothing stands out, as on a blank wall, up to 1."""
        if self._bare:
            return self._bare.confidence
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
        """The map at the frame's height and width, by bilinear interpolation, times confidence."""
        if self._bare:
            (x, y, across, down), out = self.box, np.zeros(self.frame_size[::-1], np.float32)
            out[y : y + down, x : x + across] = self._bare.resized()
            return out
        grid, (width, height) = self.grid, self.frame_size
        if self._confidence != 1.0 or grid.dtype is not FLOAT:
            return enlarge(grid * self.confidence, (height, width))
        # `enlarge`, less one call in Python, which is a twentieth of the time at a camera's pace.
        ENLARGE.call(grid, out := empty((height, width), FLOAT))
        return out

    def with_grid(self, grid: Floats) -> Self:
        """The same result with another map of the same shape, such as a steadied one."""
        grid = np.ascontiguousarray(grid, np.float32)
        return dataclasses.replace(self, grid=grid, _confidence=self.confidence, _bare=None)

    def at(self, x: float, y: float) -> float:
        """The map's value at a pixel of the frame."""
        if self._bare:
            left, top, across, down = self.box
            inside = -0.5 <= x - left <= across - 0.5 and -0.5 <= y - top <= down - 0.5
            return self._bare.at(x - left, y - top) if inside else 0.0
        axes = zip(self.grid.shape, self._cell(x, y), strict=True)
        rows, columns = (np.maximum(1 - abs(np.arange(count) - place), 0) for count, place in axes)
        return float(rows @ self.grid @ columns)

    def scale_at(self, x: float, y: float) -> float | None:
        """The characteristic diameter at a pixel of the frame, if the algorithm finds one."""
        row, column = self._cell(x, y)
        return None if self.scale is None else float(self.scale[round(row), round(column)])

    def share(self, area: ArrayLike) -> float:
        """The share of the attention, 0..1, that falls on part of the frame.

        `area` is a box, (x, y, width, height) in pixels, or a mask of the frame's height and
        width that is not zero on the part. Where nothing stands out, attention is spread evenly.
        """
        covered = coverage(area, self.frame_size, self.grid.shape)
        return min(float((attention(self) * covered).sum()), 1.0)

    def peaks(self, count: int = 5) -> list[Peak]:
        """Up to `count` local maxima, best first, to a fraction of a cell; none at confidence 0."""
        if count < 0:
            raise SettingsError(f"the number of peaks must be 0 or more, not {count}")
        if self._bare:
            left, top = self.box[:2]
            return [Peak(x + left, y + top, value) for x, y, value in self._bare.peaks(count)]
        if not self.confidence:
            return []
        (width, height), (rows, columns) = self.frame_size, self.grid.shape
        best = sorted(maxima(self.grid).tolist(), reverse=True)[:count]
        return [
            Peak(_pixel(column, columns, width), _pixel(row, rows, height), value)
            for value, row, column in best
        ]

    def regions(self, threshold: float = 0.5) -> list[Region]:
        """The connected parts of the map above `threshold`, heaviest first; none if blank."""
        if not 0 <= threshold <= 1:
            raise SettingsError(f"the threshold must be from 0 to 1, not {threshold}")
        if self._bare:
            (left, top), found = self.box[:2], self._bare.regions(threshold)
            return [r._replace(box=(r.box[0] + left, r.box[1] + top, *r.box[2:])) for r in found]
        if not self.confidence:
            return []
        (width, height), (rows, columns) = self.frame_size, self.grid.shape
        regions = []
        for mass, cells, *edges in sorted(
            connected_cells(self.grid, float(threshold)).tolist(), reverse=True
        ):
            x, y = int(edges[0] * width / columns), int(edges[1] * height / rows)
            right, bottom = ceil(edges[2] * width / columns), ceil(edges[3] * height / rows)
            area = cells * width * height / self.grid.size
            regions.append(Region((x, y, right - x, bottom - y), area, mass))
        return regions

    def __repr__(self) -> str:
        words = [self.settings.algorithm, "{}x{}".format(*self.frame_size)]
        words += [self.path.name] if self.path else []
        words += [] if self.time is None else [f"at {self.time:.3f} s"]
        top = [f"top peak ({x:.0f}, {y:.0f})" for x, y, _ in self.peaks(1)]
        return f"<Saliency {', '.join(words + (top or ['nothing stands out']))}>"

    def _repr_png_(self) -> bytes:
        """For notebooks: the picture as the grid has it, beside its map."""
        import cv2

        width, height = self.frame_size
        zoom = min(_SHOWN / min(width, height), _LONGEST_SHOWN / max(width, height))
        shape = ceil(height * zoom), ceil(width * zoom)
        picture = np.dstack([enlarge(plane, shape) for plane in self.rgb[::-1]])
        heat = cv2.convertScaleAbs(enlarge(self.grid, shape), alpha=255 * self.confidence)
        pair = (
            cv2.convertScaleAbs(picture, alpha=255),
            cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO),
        )
        return cv2.imencode(".png", np.concatenate(pair, int(width < 2.5 * height)))[1].tobytes()

    def _cell(self, x: float, y: float) -> tuple[float, float]:
        (width, height), (rows, columns) = self.frame_size, self.grid.shape
        return _pixel(y, height, rows), _pixel(x, width, columns)


def _pixel(position: float, old: int, new: int) -> float:
    """A position among `old` samples as one among `new` that span the same length."""
    return min(max((position + 0.5) * new / old - 0.5, 0.0), new - 1.0)
