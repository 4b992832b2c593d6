"""What a detector plans once for its settings: the algorithm at each scale, and the smoothing."""

from collections.abc import Callable
from pkgutil import resolve_name

import numpy as np

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.image.pixels import Pixels
from quatsal.image.shrink import shrink
from quatsal.image.yuv import YuvImage
from quatsal.kernels.banded import Banded
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.planes import FLAT, stretch
from quatsal.kernels.resample import area_mean, convolve, divides, gaussian, resize
from quatsal.kernels.simd import at
from quatsal.motion.history import History
from quatsal.settings import Settings

_ROUNDING = np.float32(1e-5)


def plan(settings: Settings, shape: Shape) -> Algorithm:
    """The chosen algorithm, ready for a grid of `shape`."""
    return resolve_name(settings.entry.factory)(settings, shape)


def grid_shape(settings: Settings, portrait: bool) -> Shape:
    width, height = settings.size
    return (width, height) if portrait and width > height else (height, width)


class Pipeline:
    def __init__(self, settings: Settings, shape: Shape) -> None:
        rows, columns = self.shape = shape
        self._algorithms = [
            plan(settings, (max(round(rows * k), 1), max(round(columns * k), 1)))
            for k in settings.scales
        ]
        self._name, self._moves = settings.algorithm, bool(settings.motion)
        sigma = settings.sigma * self._algorithms[0].blur
        self._blur = gaussian(self.shape, sigma * max(settings.size))
        # The frame is read once for the finest grid, and again for any that does not divide it.
        shapes = sorted({self.shape, *(each.shape for each in self._algorithms)}, reverse=True)
        self._parents = {
            shape: next((other for other in shapes[:index][::-1] if divides(shape, other)), None)
            for index, shape in enumerate(shapes)
        }

    def shrink(self, pixels: Pixels | YuvImage, order: str) -> dict[Shape, Floats]:
        """The frame's red, green and blue planes on the grid, and at each algorithm's size."""
        shrunk: dict[Shape, Floats] = {}
        for shape, parent in self._parents.items():
            if parent:
                stacked = shrunk[parent].reshape(-1, parent[1])
                shrunk[shape] = area_mean(stacked, (3 * shape[0], shape[1])).reshape(3, *shape)
            else:
                shrunk[shape] = shrink(pixels, shape, order)
        return shrunk

    def map(
        self, shrunk: dict[Shape, Floats], history: History | None, look: Callable[[Shape], Floats]
    ) -> tuple[Floats, float, Floats | None]:
        """The stretched map, its strength, and the algorithm's scales as shares of the frame.

        `history` has been advanced to this frame, or is None for a still.
        """
        maps = []
        for index, algorithm in enumerate(self._algorithms):
            shape = algorithm.shape
            rgb, algorithm.look = shrunk[shape], look
            if history is None:
                raw = algorithm(rgb, None)
            else:
                motion, owner = history.motion, (self._name, index, shape)
                motion = resize(motion, shape) if self._moves and motion is not None else None
                raw, history.learned[owner] = algorithm.advance(
                    rgb, Moment(history.time, motion, history.cut), history.recalled.get(owner)
                )
            del algorithm.look  # It would keep the frame alive.
            maps.append(area_mean(raw, self.shape))
        grid = np.empty(self.shape, np.float32)
        total = maps[0]
        if len(maps) > 1:
            total = np.zeros_like(grid)
            for raw in maps:
                stretch(raw, grid)
                total += grid
        scale = self._algorithms[0].scale
        if scale is not None:
            scale = area_mean(scale, self.shape)
        return grid, _finish(rgb, total, *self._blur, grid), scale


@kernel
def _finish(
    rgb: Floats, raw: Floats, down: Banded, across: Banded, rows: int, out: Floats
) -> float:
    """Smooth and stretch. Flatness comes first, as smoothing would darken a flat map's edges."""
    if _is_even(rgb, _ROUNDING) or _is_even(raw[None], FLAT * at(raw, 0)):
        out[:] = 0
        return 0.0
    return stretch(convolve(down, across, rows, raw), out)


@in_place
def _is_even(planes: Floats, tolerance: np.float32) -> bool:
    """Whether each plane is constant. A real picture fails within a few cells."""
    count = planes.shape[1] * planes.shape[2]
    for start in range(0, planes.size, count):
        for i in range(start, start + count):
            if abs(at(planes, i) - at(planes, start)) > tolerance:
                return False
    return True
