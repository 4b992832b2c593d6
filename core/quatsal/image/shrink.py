"""The exact area mean that brings a frame to the grid, whatever its layout in memory."""

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.image.cell_sums import STRIP, WIDE, sum_cells
from quatsal.image.pixels import WHITE, Pixels, check_range
from quatsal.image.yuv import YuvImage
from quatsal.kernels.direct import Bound, Direct
from quatsal.kernels.jit import in_place
from quatsal.kernels.planes import recombine
from quatsal.kernels.resample import area_means, pooling
from quatsal.kernels.simd import at, store

_FORMS = {
    dtype.itemsize: [Bound(direct, white if white > 1 else None, backwards) for backwards in (0, 1)]
    for dtype, white in WHITE.items()
    for direct in [Direct(sum_cells, strided=(0,))]
}
"""The kernel's form for each size of an element, in bytes."""


def shrink(image: Pixels | YuvImage, shape: Shape, order: str = "bgr") -> Floats:
    """Return the (3, *shape) red, green and blue area means of `image`, in 0..1.

    A cell's edge pixels count by the fraction covered. `image` is an array that has passed
    `as_pixels`, or a `YuvImage`. It is read where it lies, whatever its strides.
    """
    out = np.empty((3, shape[0], shape[1]), np.float32)
    if isinstance(image, YuvImage):
        planes = np.empty((3, 1, shape[0], shape[1]), np.float32)
        _shrink_any(image.y[:, :, None], planes[0], False)
        _shrink_any(image.u[:, :, None], planes[1], False)
        _shrink_any(image.v[:, :, None], planes[2], False)
        _TO_RGB.call(planes, image.to_rgb, out)
    elif image.ndim == 2 or image.shape[2] == 1:
        _shrink_any(image.reshape(*image.shape[:2], 1), out[:1], False)
        out[1:] = out[0]
    else:
        _shrink_any(image, out, order == "bgr")
    return out


class Shrunk(dict[Shape, Floats]):
    """A picture's planes at any size, each made on first use, from a multiple if there is one."""

    __slots__ = "_image", "_order"

    def __init__(self, image: Pixels | YuvImage, order: str = "bgr") -> None:
        self._image, self._order = image, order

    @property
    def aspect(self) -> float:
        """The picture's width over its height."""
        return self._image.shape[1] / self._image.shape[0]

    def __missing__(self, shape: Shape) -> Floats:
        finer = next((each for size, each in self.items() if pooling(size, shape)), None)
        self[shape] = planes = (
            shrink(self._image, shape, self._order) if finer is None else area_means(finer, shape)
        )
        return planes


@in_place
def _to_rgb(planes: Floats, matrix: Floats, out: Floats) -> None:
    recombine(planes, matrix, out)
    for i in range(out.size):
        store(out, i, min(max(at(out, i), np.float32(0)), np.float32(1)))


_TO_RGB = Direct(_to_rgb)


def shrinker(pixels: Pixels, backwards: bool) -> Bound | None:
    """The kernel that takes `pixels` and an output, if it can read them as they lie."""
    (_, columns, channels), (down, across, deep) = pixels.shape, pixels.strides
    size = pixels.itemsize
    if (
        across <= WIDE * size
        and (deep == size or channels == 1)
        and down >= across >= channels * size
        and (columns - 1) * across + channels * size >= STRIP * size
        and not (down % size or across % size)
    ):
        return _FORMS[size][backwards]
    return None


def _shrink_any(pixels: Pixels, out: Floats, backwards: bool) -> None:
    """Undo flips, transposes and planar layouts, which are cheap to redo on the grid."""
    if kernel := shrinker(pixels, backwards):
        if kernel(pixels, out):
            check_range(pixels)
        return
    (rows, columns, channels), (down, across, deep) = pixels.shape, pixels.strides
    size = pixels.itemsize
    if channels > 3:
        _shrink_any(pixels[..., :3], out, backwards)
    elif channels > 1 and deep == -size:
        _shrink_any(pixels[..., ::-1], out, not backwards)
    elif channels > 1 and deep != size:
        for index in range(3):
            plane = 2 - index if backwards else index
            _shrink_any(pixels[..., index, None], out[plane : plane + 1], False)
    elif min(down, across) < 0:
        flip = np.s_[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
        _shrink_any(pixels[flip], out, backwards)
        out[:] = out[:, *flip]
    elif 0 < down < across and rows > 1:
        turned = np.empty((len(out), out.shape[2], out.shape[1]), np.float32)
        _shrink_any(pixels.swapaxes(0, 1), turned, backwards)
        out[:] = turned.swapaxes(1, 2)
    else:
        # Repeating every pixel changes no area mean, and gives packed rows at least a strip long.
        packed = np.empty((rows, columns, -(-STRIP // columns), channels), pixels.dtype)
        packed[:] = pixels[:, :, None]
        _shrink_any(packed.reshape(rows, -1, channels), out, backwards)
