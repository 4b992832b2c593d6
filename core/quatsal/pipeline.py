"""What a detector plans once for its settings: the algorithm at each scale, and the smoothing."""

from collections.abc import Callable
from pkgutil import resolve_name

import numpy as np

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.image.picture import Size
from quatsal.image.pixels import Pixels
from quatsal.image.shrink import shrink
from quatsal.image.yuv import YuvImage
from quatsal.kernels.banded import Banded
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.planes import FLAT, stretch
from quatsal.kernels.resample import area_mean, convolve, divides, gaussian, resize
from quatsal.kernels.simd import at, lane, load, store
from quatsal.motion.history import History
from quatsal.motion.warp import Pose
from quatsal.settings import Settings

_ROUNDING = np.float32(1e-5)
_CLEAR_STEP, _RIM, _FINEST = np.float32(0.25), 4, 64 * 48
"""A step in brightness that no noise or vignette makes, away from the rim of so many cells."""


def plan(settings: Settings, shape: Shape) -> Algorithm:
    """The chosen algorithm, ready for a grid of `shape`."""
    return resolve_name(settings.entry.factory)(settings, shape)


def grid_shape(settings: Settings, portrait: bool) -> Shape:
    width, height = settings.size
    return (width, height) if portrait and width > height else (height, width)


class Pipeline:
    """From pixels to the map, on one grid."""

    def __init__(self, settings: Settings, shape: Shape) -> None:
        rows, columns = self.shape = shape
        self._algorithms = [
            plan(settings, (max(round(rows * k), 1), max(round(columns * k), 1)))
            for k in settings.scales
        ]
        self._name, self._moves = settings.algorithm, bool(settings.motion)
        sigma = settings.sigma * self._algorithms[0].blur
        self._blur = tuple(gaussian(self.shape, sigma * max(settings.size)))
        self._stabilize = settings.stabilize
        # The frame is read once for the finest grid, and again for any that does not divide it.
        shapes = sorted({self.shape, *(each.shape for each in self._algorithms)}, reverse=True)
        self._parents = {
            shape: next((other for other in shapes[:index][::-1] if divides(shape, other)), None)
            for index, shape in enumerate(shapes)
        }
        first, *others = self._algorithms
        plain = not others and first.shape == shape and type(first).advance is Algorithm.advance
        self._plain = first.__call__ if plain else None
        """A lone algorithm that takes the grid and keeps no state, and so needs no more care."""

    def run(
        self,
        pixels: Pixels | YuvImage,
        order: str,
        history: History | None,
        time: float,
        size: Size,
        pose: Pose | None,
    ) -> tuple[Floats, Floats, float, bool, Floats | None]:
        """Compute a still, or advance `history` by a frame of `size`.

        Gives the frame on the grid, the stretched map, its strength, whether the frame clearly
        shows something, and the algorithm's scales as shares of the frame.
        """
        shape, plain = self.shape, self._plain
        if plain:
            rgb = shrink(pixels, shape, order)
        else:
            shrunk = self._shrink_for_each(pixels, order)
            rgb = shrunk[shape]
        motion = None
        if history is not None:
            history.advance(rgb, time, size, pose, self._stabilize)
            motion = history.motion if self._moves else None
        if plain:
            raw = plain(rgb, motion)
            if raw.shape != shape:
                raw = area_mean(raw, shape)
        else:
            raw = self._combine(shrunk, history, motion, lambda other: shrink(pixels, other, order))
        grid, scale = np.empty(shape, np.float32), self._algorithms[0].scale
        strength, clear = _FINISH.call(rgb, raw, self._blur, grid)
        return rgb, grid, strength, clear, None if scale is None else area_mean(scale, shape)

    def _shrink_for_each(self, pixels: Pixels | YuvImage, order: str) -> dict[Shape, Floats]:
        """The frame's red, green and blue planes on the grid, and at each algorithm's size."""
        shrunk: dict[Shape, Floats] = {}
        for shape, parent in self._parents.items():
            if parent:
                stacked = shrunk[parent].reshape(-1, parent[1])
                shrunk[shape] = area_mean(stacked, (3 * shape[0], shape[1])).reshape(3, *shape)
            else:
                shrunk[shape] = shrink(pixels, shape, order)
        return shrunk

    def _combine(
        self,
        shrunk: dict[Shape, Floats],
        history: History | None,
        motion: Floats | None,
        look: Callable[[Shape], Floats],
    ) -> Floats:
        """Run the algorithm at each scale, and add up the maps on the grid."""
        maps = []
        for index, algorithm in enumerate(self._algorithms):
            shape = algorithm.shape
            rgb, algorithm.look = shrunk[shape], look
            if history is None:
                raw = algorithm(rgb, None)
            else:
                owner = self._name, index, shape
                moving = None if motion is None else resize(motion, shape)
                raw, history.learned[owner] = algorithm.advance(
                    rgb, Moment(history.time, moving, history.cut), history.recalled.get(owner)
                )
            del algorithm.look  # It would keep the frame alive.
            maps.append(area_mean(raw, self.shape))
        if len(maps) == 1:
            return maps[0]
        stretched = np.empty((len(maps), *self.shape), np.float32)
        for raw, out in zip(maps, stretched, strict=True):
            stretch(raw, out)
        return np.add.reduce(stretched)


@kernel
def _finish(
    rgb: Floats, raw: Floats, blur: tuple[Banded, Banded, int], out: Floats
) -> tuple[float, bool]:
    """Smooth and stretch. Flatness comes first, as smoothing would darken a flat map's edges."""
    clear = _is_clear(rgb)
    if (not clear and _is_even(rgb, 3, _ROUNDING)) or _is_even(raw, 1, FLAT * at(raw, 0)):
        for i in range(out.size):
            store(out, i, 0)
        return 0.0, False
    return stretch(convolve(blur[0], blur[1], blur[2], raw), out), clear


_FINISH = Direct(_finish, strided=(1,))


@in_place
def _is_clear(rgb: Floats) -> bool:
    """Whether squares of four cells differ so much that confidence need not be weighed."""
    _, rows, columns = rgb.shape
    for y in range(_RIM, rows - _RIM - 1 if rows * columns <= _FINEST else 0):
        for x in range(_RIM, columns - _RIM - 3):
            squares = load(rgb, (1, y, x), 4) + load(rgb, (1, y + 1, x), 4)
            step = lane(squares, 0) + lane(squares, 1) - lane(squares, 2) - lane(squares, 3)
            if abs(step) > 4 * _CLEAR_STEP:
                return True
    return False


@in_place
def _is_even(planes: Floats, count: int, tolerance: np.float32) -> bool:
    """Whether each of `count` planes is constant. A real picture fails within a few cells."""
    cells = planes.size // count
    for start in range(0, planes.size, cells):
        for i in range(start, start + cells):
            if abs(at(planes, i) - at(planes, start)) > tolerance:
                return False
    return True
