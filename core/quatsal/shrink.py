"""The exact area mean that brings a frame to the grid: the one pass over its pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.planes import recombine
from quatsal.kernels.simd import (
    LANES,
    at,
    cast,
    lane,
    load,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
)
from quatsal.pixels import ROUNDING, WHITE, Pixels, check_range, memory_of
from quatsal.yuv import YuvImage

_STRIP = 4 * LANES
_ROWS_AT_ONCE = 4
_MOST_BYTES_IN_A_SUM = 257
# These only tell the kernel, by their type, what to sum in.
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
    if pixels.flags.c_contiguous and columns * channels >= _STRIP:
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
    elif (columns - 1) * across // size + channels < _STRIP or not pixels.flags.aligned:
        # Repeating every pixel changes no area mean, and makes the rows a strip long.
        _shrink_any(pixels.repeat(-(-_STRIP // columns), axis=1), out, backwards)
    else:
        _shrink_rows(pixels, down // size, across // size, out, backwards)
    return None


def _shrink_rows(pixels: Pixels, pitch: int, step: int, out: Floats, backwards: bool) -> None:
    rows, columns, channels = pixels.shape
    white = WHITE[pixels.dtype]
    short = white == 255 and rows <= _MOST_BYTES_IN_A_SUM * out.shape[1]
    memory = memory_of(pixels)
    memory.setflags(write=False)
    layout = rows, columns, channels, pitch, step
    suspect = _area_mean(
        memory, layout, _SHORT_SUMS if short else _FLOAT_SUMS, white, backwards, out
    )
    if suspect and white == 1:
        check_range(pixels)


@inline
def _cover(cell: int, cells: int, pixels: int) -> tuple[int, int, np.float32, np.float32]:
    """The first and last pixel that `cell` touches, and how much of each it covers."""
    start, stop = cell * pixels, (cell + 1) * pixels
    first, last = start // cells, (stop - 1) // cells
    head = min(stop, (first + 1) * cells) - start
    tail = stop - last * cells if last > first else 0
    return first, last, np.float32(head / cells), np.float32(tail / cells)


@kernel
def _area_mean(
    memory: Pixels,
    layout: tuple[int, int, int, int, int],
    like: NDArray[Any],
    white: int,
    backwards: bool,
    out: Floats,
) -> bool:
    """Sum each band of rows into one line, then that line into cells.

    Returns whether any float that it met was NaN or out of range.
    """
    height, width, channels, pitch, step = layout
    planes, rows, columns = out.shape
    run = (width - 1) * step + channels
    sums = np.empty(run + _STRIP, like.dtype)
    line = np.empty(run + _STRIP, np.float32)
    cells = np.empty(4 * columns, np.float32)
    ends = np.empty((columns, 2), np.intp)
    shares = np.empty((columns, 2), np.float32)
    for x in range(columns):
        first, last, shares[x, 0], shares[x, 1] = _cover(x, columns, width)
        ends[x, 0], ends[x, 1] = first * step, last * step
    store(line, run, splat(0, _STRIP))
    gain = np.float32(rows * columns / (height * width * white))
    floats = isinstance(memory[0], (np.float32, np.float64))
    zero = cast(splat(0, _STRIP), like)
    low = high = zero
    poison = splat(0, 4)

    for y in range(rows):
        first, last, head, tail = _cover(y, rows, height)
        # Inner rows count whole. Taking a few at a time, and fetching the next few meanwhile,
        # reads as fast as a plain scan of the frame.
        for top in range(first + 1, last, _ROWS_AT_ONCE):
            for x in range(0, run, _STRIP):
                total = load(sums, x, _STRIP) if top > first + 1 else zero
                for row in range(top, min(top + _ROWS_AT_ONCE, last)):
                    here = row * pitch + min(x, run - _STRIP)
                    prefetch(memory, here + _ROWS_AT_ONCE * pitch)
                    values = cast(load(memory, here, _STRIP), like)
                    total += values
                    if floats:
                        low, high = minimum(low, values), maximum(high, values)
                store(sums, x, total)
        for x in range(0, run, _STRIP):
            start = min(x, run - _STRIP)
            prefetch(memory, (first + _ROWS_AT_ONCE) * pitch + start)
            prefetch(memory, (last + _ROWS_AT_ONCE) * pitch + start)
            upper = cast(load(memory, first * pitch + start, _STRIP), like)
            lower = cast(load(memory, last * pitch + start, _STRIP), like)
            inner = cast(load(sums, x, _STRIP) if last > first + 1 else zero, line)
            store(line, start, inner + cast(upper, line) * head + cast(lower, line) * tail)
            if floats:
                low = minimum(low, minimum(upper, lower))
                high = maximum(high, maximum(upper, lower))

        # Four lanes hold a pixel's channels; those past its last channel are dropped below.
        for x in range(columns):
            left, right = at(ends, (x, 0)), at(ends, (x, 1))
            cell = load(line, left, 4) * at(shares, (x, 0))
            cell += load(line, right, 4) * at(shares, (x, 1))
            left += step
            while left < right:
                cell += load(line, left, 4)
                left += step
            store(cells, 4 * x, cell * gain)
            if floats:
                poison += cell
        for channel in range(planes):
            plane = planes - 1 - channel if backwards else channel
            for x in range(columns):
                store(out, (plane, y, x), at(cells, 4 * x + channel))

    suspect = False
    for i in range(_STRIP if floats else 0):
        suspect |= lane(low, i) < -ROUNDING or lane(high, i) > 1 + ROUNDING
        suspect |= np.isnan(lane(poison, i % planes))
    return suspect
