"""Black bars: level, black, on opposite sides, and ending in a straight, sharp edge.

A dark scene has no such edge, and an object on a black ground does not reach from side to side.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.image.picture import Box
from quatsal.image.pixels import WHITE, Pixels
from quatsal.kernels.jit import inline

# Brightness is on a scale of 0 to 255. Video's black, 16, is often taken for grey.
DARK = 26
_LIT, _MARK = 4, 40
"""Above a bar's own black: the faintest picture, and a mark that is too bright for noise."""
_RINGING = 16
"""Lines of a bar that compression may soil."""
_SAMPLES = 48
_THINNEST = 0.0075
_LEAST_CENTRED, _LEAST_OTHERWISE = 0.2, 0.5
"""The share of the frame's side that the picture has: an upright phone's has 0.26 of 16:9."""
_FILLED = 0.9
"""How much of its outline a picture with bars all round must fill."""
_GONE = 0.15
"""Subtitles and logos light less of the bars than this."""
_SECONDS = 1.0
"""Between searches in a dark stream, unless it brightens."""


class Bars(NamedTuple):
    """What the last search found."""

    box: Box | None
    """The picture between the bars, if there are any."""
    black: float
    time: float
    brightness: float


def find_bars(pixels: Pixels, time: float, held: Bars | None) -> Bars | None:
    """Follow the bars of an array from `as_pixels`. `held` is what the frame before gave.

    Bars stand until the picture spills into them, so they outlast dark scenes and fades.
    """
    height, width, channels = pixels.shape
    if held is None or held.box is None:
        dark, green = DARK / 255 * WHITE[pixels.dtype], channels // 3
        if rim_is_lit.py_func(pixels, dark):  # type: ignore[attr-defined]
            return None
        x, y = width // 2, height // 2
        points = (y, x), (y // 2, x), (y + y // 2, x), (y, x - x // 4), (y, x + x // 4)
        brightness = sum(pixels.item(*point, green) for point in points) / 5 * DARK / dark
        if held and abs(time - held.time) < _SECONDS and brightness < 1.5 * held.brightness + 2:
            return held
        return Bars(*_search(pixels), time, brightness)

    probes, outside = _probes(held.box, width, height, channels)
    lit = pixels[probes] > (held.black + 3 * _LIT) / 255 * WHITE[pixels.dtype]
    spilt, edged = np.count_nonzero(lit[:outside]), np.count_nonzero(lit[outside:])
    if spilt > _GONE * outside:
        return Bars(*_search(pixels), time, 0)
    if edged > _GONE * (len(lit) - outside) or abs(time - held.time) < _SECONDS:
        return held
    # The picture has left its edges: it is dark, or has another shape now.
    box, black = _search(pixels)
    return Bars(box, black, time, 0) if box or spilt else held._replace(time=time)


@inline
def rim_is_lit(pixels: Pixels, dark: float) -> bool:
    """Whether there can be no bars. Two pixels are all that an ordinary frame pays."""
    height, width, channels = pixels.shape
    x, y, green = width // 2, height // 2, channels // 3
    return bool(
        (float(pixels[0, x, green]) > dark or float(pixels[-1, x, green]) > dark)
        and (float(pixels[y, 0, green]) > dark or float(pixels[y, -1, green]) > dark)
    )


def _luma(pixels: Pixels) -> Floats:
    """The same for either order of the channels."""
    return pixels[..., :3] @ _weights(pixels.shape[-1], WHITE[pixels.dtype])


@lru_cache
def _weights(channels: int, white: int) -> Floats:
    return np.array([1] if channels == 1 else [0.25, 0.5, 0.25], np.float32) * (255 / white)


@lru_cache(8)
def _probes(
    box: Box, width: int, height: int, channels: int
) -> tuple[tuple[NDArray[np.intp], ...], int]:
    """Indices of points in the bars and then on the picture's edges, and how many are in bars."""
    x, y, across, down = box
    along = np.linspace(0.02, 0.98, 24)
    outside, inside = [], []
    for start, length, whole, turned in (y, down, height, False), (x, across, width, True):
        others = y + along * down if turned else x + along * across
        for edge, bar in (start, -start), (start + length - 1, whole - start - length):
            if bar:
                lines = [edge + bar * depth for depth in (0.25, 0.6, 0.9)] + [edge - np.sign(bar)]
                points = [
                    np.broadcast_arrays(line, others)[:: -1 if turned else 1] for line in lines
                ]
                outside += points[:-1]
                inside += points[-1:]
    rows, columns = np.hstack(outside + inside).astype(np.intp)
    return (rows, columns, np.arange(len(rows)) % min(channels, 3)), len(outside) * len(along)


class _Side(NamedTuple):
    clear: int
    """Lines with nothing on them."""
    edge: int
    """The first line of the picture; 0 if it has no straight, sharp edge."""

    @property
    def is_bar(self) -> bool:
        return 0 < self.edge <= self.clear + _RINGING and self.clear > 0


def _search(pixels: Pixels) -> tuple[Box | None, float]:
    height, width = pixels.shape[:2]
    if min(height, width) < 2 * _RINGING:
        return None, 0
    rims = _luma(_sampled(pixels[0])), _luma(_sampled(pixels[:, 0]))
    black = min(float(rim.mean()) for rim in rims)
    if not black <= DARK:
        return None, 0
    turned = pixels.swapaxes(0, 1)
    top, bottom, left, right = (
        _side(lines, black) for lines in (pixels, pixels[::-1], turned, turned[::-1])
    )
    (y, down), (x, across) = _between(top, bottom, height), _between(left, right, width)
    if (across, down) == (width, height):
        return None, 0
    margins = min(top.clear, bottom.clear) / height, min(left.clear, right.clear) / width
    if min(margins) >= _THINNEST:
        inner = pixels[y : y + down, x : x + across]
        outline = np.vstack(
            [_sampled(line) for line in (inner[0], inner[-1], inner[:, 0], inner[:, -1])]
        )
        filled = (_luma(outline) > black + _LIT).mean() >= _FILLED
        centred = max(abs(2 * x + across - width) / width, abs(2 * y + down - height) / height)
        large = min(across / width, down / height) >= _LEAST_OTHERWISE
        if not (filled and large and centred < 0.02):
            return None, 0
    return (x, y, across, down), black


def _sampled(line: Pixels) -> Pixels:
    step = len(line) // _SAMPLES + 1
    return line[step // 2 :: step]


def _side(lines: Pixels, black: float) -> _Side:
    """What lies between the first of `lines` and their middle."""
    rim = _luma(_sampled(lines[0])) - black
    if not (rim.mean() <= _LIT and rim.max() <= _MARK):
        return _Side(0, 0)
    values = _luma(_sampled(lines[: len(lines) // 2].swapaxes(0, 1))) - black
    means = values.mean(axis=0)
    clear = _first((means > _LIT) | (values.max(axis=0) > _MARK))
    start = _first((values > _LIT).mean(axis=0) >= 0.5)
    if not 0 < start < len(means) - 2:
        return _Side(clear, 0)
    near = means[start - 1 : start + _RINGING]
    rises = np.diff(near)
    first = _first(rises >= rises.max() / 3)
    if rises[first : first + 2].sum() < max(_LIT, near.max() / 4):
        return _Side(clear, 0)
    # Scaling leaves a line that is part bar and part picture.
    mixed = first + 1 < len(rises) and rises[first + 1] > rises[first] / 3
    return _Side(clear, start + first + int(mixed))


def _first(flags: NDArray[np.bool_]) -> int:
    return int(flags.argmax()) if flags.any() else len(flags)


def _between(before: _Side, after: _Side, length: int) -> tuple[int, int]:
    """The picture's start and length. One bar vouches for its twin, under subtitles or night."""
    first, last = before.edge, after.edge
    if not (before.is_bar and after.is_bar):
        bar, twin = (before, after) if before.is_bar else (after, before)
        hidden = twin.clear >= max(bar.clear - 2, 1) or abs(twin.edge - bar.edge) <= 2
        first = last = bar.edge if bar.is_bar and hidden else 0
    centred = abs(first - last) <= 0.02 * length
    least = _LEAST_CENTRED if centred else _LEAST_OTHERWISE
    if min(first, last) < _THINNEST * length or length - first - last < least * length:
        return 0, length
    return first, length - first - last
