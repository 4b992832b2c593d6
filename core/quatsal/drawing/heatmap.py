"""Draws a map on a frame.

Every style comes down to ``pixel * keep + add``. Both terms are looked up on the grid and
interpolated, so the frame is read and written once, with no table look-up per pixel.
"""

import dataclasses
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quatsal.arrays import Bytes, Floats
from quatsal.drawing.palette import COLORMAPS, STYLES
from quatsal.errors import ImageError, SettingsError
from quatsal.image.intake import ImageLike, as_pixels, is_pillow
from quatsal.image.levels import Exposure
from quatsal.image.pixels import ORDERS, ROUNDING, memory_of
from quatsal.image.shrink import shrink
from quatsal.image.yuv import YuvImage
from quatsal.kernels.blend import blend
from quatsal.kernels.jit import kernel
from quatsal.kernels.simd import at, load, store
from quatsal.result.saliency import Saliency
from quatsal.settings import choose

_LEVELS = 256
_CONTOUR_LEVELS = 0.3, 0.5, 0.7, 0.9
_SUBPIXEL_BITS = 4
_MOST_CELLS = 2**20
"""A larger map is shrunk before it is drawn, as each cell takes 24 bytes."""


@cache
def colors(name: str) -> Bytes:
    """A colour map as (256, 3) red, green and blue."""
    import cv2

    code = getattr(cv2, f"COLORMAP_{choose('colour map', name, COLORMAPS).upper()}")
    bgr = cv2.applyColorMap(np.arange(_LEVELS, dtype=np.uint8), code)
    table = bgr.reshape(-1, 3)[:, ::-1].astype(np.uint8, order="C")
    table.setflags(write=False)
    return table


def overlay(
    image: ImageLike,
    result: Saliency | ArrayLike,
    *,
    style: str = "overlay",
    colormap: str = "inferno",
    opacity: float = 0.75,
    order: str | None = None,
    out: Any = None,
) -> Any:
    """Return `image` with the map drawn on it. The map fades out with `result.confidence`.

    Parameters
    ----------
    image
        Anything that a `Detector` takes, at any size. It is left as it is, unless it is `out`.
    result
        What a `Detector` returns, or any map of the whole picture: 2-D, of any size, 0 to 1.
    style
        "overlay", "heatmap" (the map alone), "spotlight" (dims the rest) or "contours".
    opacity
        0 to 1: of the overlay at the peak, of the spotlight's shade, or of the contours' tint.
    order
        The order of the channels, in and out: "rgb" for a Pillow image, and otherwise "bgr".
    out
        Where to draw, of the result's shape. Its rows may be apart, as in part of a wider canvas.

    Returns
    -------
    uint8 (height, width, 3), or 4 channels if given 4; for a `YuvImage`, another of the same kind.
    """
    heat = (
        (result.grid, result.confidence) if isinstance(result, Saliency) else (_plain(result), 1.0)
    )
    order = order or ("rgb" if is_pillow(image) else "bgr")
    style, order = choose("style", style, STYLES), choose("order", order, ORDERS)
    if not 0 <= opacity <= 1:
        raise SettingsError(f"opacity must be from 0 to 1, not {opacity}")
    if isinstance(image, YuvImage):
        if out is None:
            y, u, v = (np.empty(plane.shape, np.uint8) for plane in image.planes)
            out = dataclasses.replace(image, y=y, u=u, v=v)
        for row, source, target in zip(image.from_rgb, image.planes, out.planes, strict=True):
            _draw(
                source[..., None], target[..., None], *heat, style, colormap, opacity, (tuple(row),)
            )
        return out
    source = as_pixels(image, order)
    if source.dtype != np.uint8:
        source = Exposure(result._levels if isinstance(result, Saliency) else None).as_bytes(source)
    if source.shape[2] == 1:
        source = source.repeat(3, axis=2)
    if out is None:
        out = np.empty(source.shape, np.uint8)
    _draw(source, out, *heat, style, colormap, opacity, _FROM_RGB[order])
    return out


Conversion = tuple[tuple[float, ...], ...]
"""For each channel drawn on, its share of red, green and blue, and its offset."""
_FROM_RGB: dict[str, Conversion] = {"rgb": ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0))}
_FROM_RGB["bgr"] = _FROM_RGB["rgb"][::-1]


def _plain(heat: ArrayLike) -> Floats:
    values = np.asarray(heat)
    if values.ndim != 2 or not values.size or values.dtype.kind not in "buif":
        found = f"{values.dtype} of {values.shape}" if values.ndim else type(heat).__name__
        raise ImageError(f"a map must be what a Detector returns or a 2-D array, not {found}")
    low, high = values.min(), values.max()
    if not (low >= -ROUNDING and high <= 1 + ROUNDING):
        raise ImageError(f"a map must be from 0 to 1, but this runs from {low:.4g} to {high:.4g}")
    grid = np.ascontiguousarray(values, np.float32)
    if grid.size <= _MOST_CELLS:
        return grid
    rows, columns = (max(int(side * (_MOST_CELLS / grid.size) ** 0.5), 1) for side in grid.shape)
    return shrink(grid, (rows, columns))[0]


def _draw(
    source: Bytes,
    out: Bytes,
    grid: Floats,
    confidence: float,
    style: str,
    colormap: str,
    opacity: float,
    conversion: Conversion,
) -> None:
    height, width, channels = source.shape
    if (
        out.shape != source.shape
        or out.dtype != np.uint8
        or not _packed(out)
        or not out.flags.writeable
    ):
        raise ImageError(f"out must be a writable uint8 array of {source.shape}, with packed rows")
    if not _packed(source):
        source = np.ascontiguousarray(source)
    table = _table(style, colormap, conversion)
    level, cover = (confidence, 1.0) if style == "heatmap" else (1.0, opacity * confidence)
    memory = memory_of(source)
    memory.setflags(write=False)
    blend(
        memory,
        memory_of(out),
        (height, width * channels, source.strides[0], out.strides[0]),
        _terms(grid, table, channels, level, cover),
        grid.shape[1],
        channels,
    )
    if style == "contours":
        _trace(out, grid, table[:, 1], confidence)


def _packed(pixels: Bytes) -> bool:
    _, width, channels = pixels.shape
    down, across, deep = pixels.strides
    return down >= 0 and (width == 1 or across == channels) and (channels == 1 or deep == 1)


@lru_cache(64)
def _table(style: str, colormap: str, conversion: Conversion) -> Floats:
    """For each level of the map and each channel, the alpha and the paint (0 to 255)."""
    heat = np.linspace(0, 1, _LEVELS)
    rgb = colors(colormap) / 255 * (style != "spotlight")
    alpha = {
        "overlay": _ramp(heat, 0.05, 0.65),
        "heatmap": np.ones(_LEVELS),
        "spotlight": 1 - _ramp(heat, 0.1, 0.6),
        "contours": 0.3 * _ramp(heat, 0.2, 0.9),
    }[style]
    table = np.zeros((_LEVELS, 2, 4), np.float32)
    table[:, 0, : len(conversion)] = alpha[:, None]
    paint = np.column_stack([rgb, np.ones(_LEVELS)]) @ np.transpose(conversion)
    table[:, 1, : len(conversion)] = 255 * paint.clip(0, 1)
    return table


def _ramp(values: NDArray[np.float64], start: float, stop: float) -> NDArray[np.float64]:
    share = np.clip((values - start) / (stop - start), 0, 1)
    return share * share * (3 - 2 * share)


@kernel
def _terms(grid: Floats, table: Floats, channels: int, level: float, cover: float) -> Floats:
    """Keep and add for each cell, laid out for `blend`."""
    rows, columns = grid.shape
    # Each cell stores four lanes, and the next cell overwrites those that are too many.
    terms = np.empty((2 * rows + 2, columns * channels + 4), np.float32)
    for y in range(rows + 1):
        for x in range(columns):
            heat = at(grid, (min(y, rows - 1), x)) * np.float32(level * (_LEVELS - 1))
            index = min(max(int(heat + np.float32(0.5)), 0), _LEVELS - 1)
            alpha = load(table, (index, 0, 0), 4) * cover
            store(terms, (2 * y, x * channels), 1 - alpha)
            store(terms, (2 * y + 1, x * channels), alpha * load(table, (index, 1, 0), 4) + 0.5)
    return terms


def _trace(out: Bytes, grid: Floats, paint: Floats, confidence: float) -> None:
    """Draw the map's contour lines, to a fraction of a pixel."""
    import contourpy
    import cv2

    height, width, channels = out.shape
    cell = np.array([width / grid.shape[1], height / grid.shape[0]])
    tracer = contourpy.contour_generator(z=np.pad(grid * confidence, 1, "edge"))
    for level in _CONTOUR_LEVELS:
        lines = [
            np.rint(((np.asarray(line) - 0.5) * cell - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
            for line in tracer.lines(level)
        ]
        color = [*paint[round(level * (_LEVELS - 1)), : min(channels, 3)].tolist(), 255]
        thickness = max(round(max(width, height) / 640), 1)
        cv2.polylines(out, lines, False, color, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
