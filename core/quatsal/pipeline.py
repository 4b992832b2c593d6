"""What a detector plans once for its settings: the algorithm at each scale, and the smoothing."""

from pkgutil import resolve_name

import numpy as np

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.image.pixels import Pixels
from quatsal.image.shrink import shrink
from quatsal.image.yuv import YuvImage
from quatsal.kernels.direct import Bound
from quatsal.kernels.planes import stretch
from quatsal.kernels.resample import area_mean, area_means, divides, gaussian, resize
from quatsal.motion.history import History
from quatsal.motion.warp import Pose
from quatsal.result.finishing import FINISH
from quatsal.result.saliency import Saliency
from quatsal.settings import Settings


def plan(settings: Settings, shape: Shape) -> Algorithm:
    """The chosen algorithm, ready for a grid of `shape`."""
    return resolve_name(settings.entry.factory)(settings, shape)


def grid_shape(settings: Settings, portrait: bool) -> Shape:
    width, height = settings.size
    return (width, height) if portrait and width > height else (height, width)


class Pipeline:
    """From pixels to the result, on one grid."""

    def __init__(self, settings: Settings, shape: Shape) -> None:
        self.settings = settings
        rows, columns = self.shape = shape
        self._algorithms = first, *others = [
            plan(settings, (max(round(rows * k), 1), max(round(columns * k), 1)))
            for k in settings.scales
        ]
        sigma = settings.sigma * first.blur * max(settings.size)
        self.finish = Bound(FINISH, tuple(gaussian(shape, sigma)))
        # The frame is read once for the finest grid, and again for any that does not divide it.
        shapes = sorted({shape, *(each.shape for each in self._algorithms)}, reverse=True)
        self._parents = {
            shape: next((other for other in shapes[:index][::-1] if divides(shape, other)), None)
            for index, shape in enumerate(shapes)
        }
        self.one_grid = len(shapes) == 1
        self.kernel = first.kernel if self.one_grid and not others else None

    def run(
        self,
        pixels: Pixels | YuvImage,
        order: str,
        history: History | None,
        time: float | None,
        pose: Pose | None,
    ) -> Saliency:
        """Compute a still, or advance `history` by a frame."""
        shrunk: dict[Shape, Floats] = {}
        for shape, parent in self._parents.items():
            if parent:
                shrunk[shape] = area_means(shrunk[parent], shape)
            else:
                shrunk[shape] = shrink(pixels, shape, order)
        motion, size = None, (pixels.shape[1], pixels.shape[0])
        if history:
            rgb = shrunk[self.shape]
            motion = history.advance(rgb, time or 0.0, size, pose, self.settings.stabilize)
        return self.conclude(pixels, order, history, time, shrunk, motion)

    def conclude(
        self,
        pixels: Pixels | YuvImage,
        order: str,
        history: History | None,
        time: float | None,
        shrunk: dict[Shape, Floats],
        motion: Floats | None,
    ) -> Saliency:
        """The rest of `run`, from the frame's planes at each size, and its motion."""
        shape, settings, first = self.shape, self.settings, self._algorithms[0]
        rgb, size = shrunk[shape], (pixels.shape[1], pixels.shape[0])
        weighed, cut = motion if settings.motion else None, bool(history and history.cut)
        if self.kernel:
            raw = first(rgb, weighed)
        else:
            moment = Moment(time or 0.0, weighed, cut)
            raw = self._combine(pixels, order, shrunk, history, moment)
        grid = np.empty(shape, np.float32)
        strength, clear = self.finish(rgb, raw, grid)
        scale = None if first.scale is None else area_mean(first.scale, shape) * max(size)
        sure = 1.0 if clear else None
        return Saliency(
            grid, strength, size, settings, rgb, scale, time, cut, motion, sure, first.faces
        )

    def _combine(
        self,
        pixels: Pixels | YuvImage,
        order: str,
        shrunk: dict[Shape, Floats],
        history: History | None,
        moment: Moment,
    ) -> Floats:
        """Run the algorithm at each scale, and add up the maps on the grid."""
        maps, (time, motion, cut) = [], moment
        for index, algorithm in enumerate(self._algorithms):
            shape = algorithm.shape
            rgb, algorithm.aspect = shrunk[shape], pixels.shape[1] / pixels.shape[0]
            algorithm.look = lambda at: shrink(pixels, at, order)
            if history is None:
                raw = algorithm(rgb, None)
            else:
                owner = self.settings.algorithm, index, shape
                moving = None if motion is None else resize(motion, shape)
                raw, history.learned[owner] = algorithm.advance(
                    rgb, Moment(time, moving, cut), history.recalled.get(owner)
                )
            del algorithm.look  # It would keep the frame alive.
            maps.append(area_mean(raw, self.shape))
        if len(maps) == 1:
            return maps[0]
        stretched = np.empty((len(maps), *self.shape), np.float32)
        for raw, out in zip(maps, stretched, strict=True):
            stretch(raw, out)
        return np.add.reduce(stretched)
