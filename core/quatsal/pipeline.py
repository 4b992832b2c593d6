"""What a detector plans once for its settings: the algorithm at each scale, and the smoothing."""

from pkgutil import resolve_name

import numpy as np

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.image.picture import Size
from quatsal.image.pixels import Pixels
from quatsal.image.shrink import Shrunk, shrink
from quatsal.image.yuv import YuvImage
from quatsal.kernels.direct import Bound
from quatsal.kernels.resample import area_mean, gaussian, pooling, resize
from quatsal.motion.history import History
from quatsal.motion.warp import Pose
from quatsal.result.finishing import ADD_STRETCHED, FINISH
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
        shapes = {shape, *(each.shape for each in self._algorithms)}
        self.finest = max(each for each in shapes if pooling(each, shape))
        """The shape at which the frame is read. The grid is pooled from it."""
        on_grid = first.kernel if first.shape == shape else None
        twofold = self.finest != shape and [each.shape for each in others] == [self.finest]
        self.finer = others[0].kernel if on_grid and twofold else None
        """The algorithm's kernel at `finest`, if that is the second of two scales."""
        self.kernel = on_grid if self.finer or not others else None

    def run(
        self,
        pixels: Pixels | YuvImage,
        order: str,
        history: History | None,
        time: float | None,
        pose: Pose | None,
    ) -> Saliency:
        """Compute a still, or advance `history` by a frame."""
        shrunk = Shrunk(pixels, order)
        shrunk[self.finest] = shrink(pixels, self.finest, order)
        motion, size = None, (pixels.shape[1], pixels.shape[0])
        if history:
            rgb = shrunk[self.shape]
            motion = history.advance(rgb, time or 0.0, size, pose, self.settings.stabilize)
        return self.conclude(shrunk, size, history, time, motion)

    def conclude(
        self,
        shrunk: Shrunk,
        size: Size,
        history: History | None,
        time: float | None,
        motion: Floats | None,
    ) -> Saliency:
        """The rest of `run`, once the frame's motion is known."""
        shape, settings, first = self.shape, self.settings, self._algorithms[0]
        rgb = shrunk[shape]
        weighed, cut = motion if settings.motion else None, bool(history and history.cut)
        if self.kernel and not self.finer:
            raw = first(rgb, weighed)
        else:
            raw = self._combine(shrunk, history, Moment(time or 0.0, weighed, cut))
        grid = np.empty(shape, np.float32)
        strength, clear = self.finish(rgb, raw, grid)
        scale = None if first.scale is None else area_mean(first.scale, shape) * max(size)
        sure = 1.0 if clear else None
        return Saliency(
            grid, strength, size, settings, rgb, scale, time, cut, motion, sure, first.faces
        )

    def _combine(self, shrunk: Shrunk, history: History | None, moment: Moment) -> Floats:
        """Run the algorithm at each scale, and add up the maps on the grid."""
        maps, (time, motion, cut) = [], moment
        for index, algorithm in enumerate(self._algorithms):
            shape, algorithm.picture = algorithm.shape, shrunk
            rgb = shrunk[shape]
            if history is None:
                raw = algorithm(rgb, None)
            else:
                owner = self.settings.algorithm, index, shape
                moving = None if motion is None else resize(motion, shape)
                raw, history.learned[owner] = algorithm.advance(
                    rgb, Moment(time, moving, cut), history.recalled.get(owner)
                )
            del algorithm.picture  # It would keep the frame alive.
            maps.append(area_mean(raw, self.shape))
        if len(maps) == 1:
            return maps[0]
        total = np.zeros(self.shape, np.float32)
        for raw in maps:
            ADD_STRETCHED.call(raw, total)
        return total
