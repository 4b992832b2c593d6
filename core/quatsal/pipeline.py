"""What a detector plans once for its settings: the algorithm at each scale, and the smoothing."""

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import kernel
from quatsal.kernels.planes import is_flat, stretch, summarize
from quatsal.kernels.resample import area_mean, convolve, gaussian, resize
from quatsal.kernels.simd import at
from quatsal.pixels import Pixels
from quatsal.settings import Settings
from quatsal.shrink import shrink
from quatsal.yuv import YuvImage

_ROUNDING = np.float32(1e-5)


class Pipeline:
    def __init__(self, settings: Settings, portrait: bool) -> None:
        width, height = settings.size
        rows, columns = self.shape = (
            (width, height) if portrait and width > height else (height, width)
        )
        self._algorithms = [
            settings.entry.create(settings, (max(round(rows * k), 1), max(round(columns * k), 1)))
            for k in settings.scales
        ]
        self._blur = gaussian(self.shape, settings.sigma * max(self.shape))
        # The frame is read once for the finest grid, and again only for one that does not divide it.
        shapes = sorted({self.shape, *(each.shape for each in self._algorithms)}, reverse=True)
        self._parents = {
            shape: next((other for other in shapes[:index][::-1] if _divides(shape, other)), None)
            for index, shape in enumerate(shapes)
        }

    def shrink(self, pixels: Pixels | YuvImage, order: str) -> dict[Shape, Floats]:
        """The frame's red, green and blue planes on the grid, and at each algorithm's size."""
        shrunk: dict[Shape, Floats] = {}
        for shape, parent in self._parents.items():
            if parent:
                shrunk[shape] = np.stack([area_mean(plane, shape) for plane in shrunk[parent]])
            else:
                shrunk[shape] = shrink(pixels, shape, order)
        return shrunk

    def map(
        self, shrunk: dict[Shape, Floats], motion: Floats | None
    ) -> tuple[Floats, float, Floats | None]:
        """The stretched map, its strength, and the algorithm's scales as shares of the frame."""
        several = len(self._algorithms) > 1
        total, scale = None, None
        for algorithm in self._algorithms:
            rgb = shrunk[algorithm.shape]
            raw = algorithm(rgb, None if motion is None else resize(motion, algorithm.shape))
            raw = area_mean(raw, self.shape)
            if scale is None and algorithm.scale is not None:
                scale = area_mean(algorithm.scale, self.shape)
            if several:
                stretched = np.empty(self.shape, np.float32)
                stretch(raw, stretched)
                raw = stretched
            total = raw if total is None else total + raw
        grid = np.empty(self.shape, np.float32)
        return grid, _finish(rgb, total, *self._blur, grid), scale


def _divides(small: Shape, large: Shape) -> bool:
    return not (large[0] % small[0] or large[1] % small[1])


@kernel
def _finish(rgb: Floats, raw: Floats, left: Floats, right: Floats, out: Floats) -> float:
    """Smooth and stretch. Flatness is decided first, as smoothing would darken a flat map's edges."""
    if _is_constant(rgb) or is_flat(*summarize(raw, raw.shape[1])[:2]):
        out[:] = 0
        return 0.0
    return stretch(convolve(left, right, raw), out)


@kernel
def _is_constant(planes: Floats) -> bool:
    count = planes.shape[1] * planes.shape[2]
    for start in range(0, planes.size, count):
        for i in range(start, start + count):
            if abs(at(planes, i) - at(planes, start)) > _ROUNDING:
                return False
    return True
