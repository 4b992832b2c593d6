"""The exact area mean that brings a frame to the grid, whatever its layout in memory."""

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.image.cell_sums import STRIP, WIDE, sum_cells
from quatsal.image.pixels import WHITE, Pixels, check_range, memory_of
from quatsal.image.yuv import YuvImage
from quatsal.kernels.planes import recombine

_MOST_ROWS_IN_A_SHORT_SUM = 250
# These only tell the kernel, by their type, what to sum rows in.
_SHORT_SUMS = np.empty(0, np.uint16)
_FLOAT_SUMS = np.empty(0, np.float32)


def shrink(image: Pixels | YuvImage, shape: Shape, order: str = "bgr") -> Floats:
    """Return the (3, *shape) red, green and blue area means of `image`, in 0..1.

    A cell's edge pixels count by the fraction covered. `image` is an array that has passed
    `as_pixels`, or a `YuvImage`. It is read where it lies, whatever its strides.
    """
    out = np.empty((3, *shape), np.float32)
    if isinstance(image, YuvImage):
        planes = np.empty_like(out)
        for index, plane in enumerate(image.planes):
            _shrink_any(plane[..., None], planes[index : index + 1], False)
        recombine(planes, image.to_rgb, out)
        return out.clip(0, 1, out=out)
    if image.ndim == 2 or image.shape[2] == 1:
        _shrink_any(image.reshape(*image.shape[:2], 1), out[:1], False)
        out[1:] = out[0]
    else:
        _shrink_any(image, out, order == "bgr")
    return out


def _shrink_any(pixels: Pixels, out: Floats, backwards: bool) -> None:
    """Undo flips, transposes and planar layouts, which are cheap to redo on the grid."""
    rows, columns, channels = pixels.shape
    if pixels.flags.c_contiguous and columns * channels >= STRIP:
        return _shrink_rows(pixels, columns * channels, channels, out, backwards)

    pixels = pixels[..., :3]
    channels, size = pixels.shape[2], pixels.itemsize
    down, across, deep = pixels.strides
    if channels > 1 and deep == -size:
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
    elif (
        (columns - 1) * across // size + channels < STRIP
        or not channels * size <= across <= WIDE * size
        or not pixels.flags.aligned
    ):
        # Repeating every pixel changes no area mean, and gives packed rows at least a strip long.
        _shrink_any(pixels.repeat(-(-STRIP // columns), axis=1), out, backwards)
    else:
        _shrink_rows(pixels, down // size, across // size, out, backwards)
    return None


def _shrink_rows(pixels: Pixels, pitch: int, step: int, out: Floats, backwards: bool) -> None:
    memory = memory_of(pixels)
    memory.setflags(write=False)
    (height, width, channels), white = pixels.shape, WHITE[pixels.dtype]
    short = white == 255 and height <= _MOST_ROWS_IN_A_SHORT_SUM * out.shape[1]
    like = _SHORT_SUMS if short else _FLOAT_SUMS
    if sum_cells(memory, height, width, channels, pitch, (0,) * step, white, like, backwards, out):
        check_range(pixels)
