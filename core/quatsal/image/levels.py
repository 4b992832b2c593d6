"""Which values of a deep picture are black and white.

Nothing in an array says that it holds 12 bits, or a thermal camera's sliver of 16. Its values do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Bytes
from quatsal.image.pixels import WHITE, Pixels, check_range
from quatsal.kernels.jit import in_place
from quatsal.kernels.simd import at, store

Words = NDArray[np.uint16]

_TOP = 65535
_WHITES = 255, 1023, 4095, 16383, _TOP
_NARROW, _NARROW_FLOATS = 4, 16
"""A range is stretched if it would fit this many times into that of its bit depth."""
_HEADROOM = 1.5
_LEAST_SPAN, _NOISES = 255, 64
"""A stretch leaves one step, and the mean difference of neighbours, this small a part of white."""
_SLACK = 4.5
"""A stream keeps levels that are up to this many times as wide as a frame needs."""
_PROBES = 12


class Levels(NamedTuple):
    """On a scale of 0 to 65535."""

    black: float = 0
    white: float = _TOP


FULL = Levels()


def find_levels(pixels: Pixels, held: Levels | None = None) -> Levels:
    """The levels of an array from `as_pixels`. A stream's `held` ones stand while they serve."""
    if pixels.dtype == np.uint8:
        return FULL
    height, width, channels = pixels.shape
    probes = pixels[:: height // _PROBES + 1, :: width // _PROBES + 1, channels // 3]
    wide = _TOP / _NARROW if pixels.dtype == np.uint16 else 1 / _NARROW_FLOATS
    if not float(probes.max()) - float(probes.min()) <= wide:
        return FULL
    words = _as_words(pixels)
    low, high, top, step, noise = _survey(words.reshape(height, -1), words.shape[2])
    white = next(white for white in _WHITES if top <= white)
    span = max(_HEADROOM * (high - low), _LEAST_SPAN, _NOISES * noise)
    if top and not (low % 257 or high % 257 or top % 257 or step % 257):
        wanted = FULL  # 8 bits, written as 16
    elif span * _NARROW > white or not step or abs(step - white / 255) < 1.1:
        wanted = Levels(0, white)
    else:
        black = max((low + high - span) / 2, 0)
        wanted = Levels(black, black + span)
    if held is None or low < held.black or high > held.white:
        return wanted
    return held if held.white - held.black <= _SLACK * (wanted.white - wanted.black) else wanted


def leveled(pixels: Pixels, levels: Levels) -> Pixels:
    """`pixels` with their black and white at the ends of their type's range."""
    if levels == FULL:
        return pixels
    words = _as_words(pixels)
    out = np.empty_like(words)
    _stretch(words.ravel(), float(levels.black), _TOP / (levels.white - levels.black), out.ravel())
    return out


class Exposure:
    """Shows the deep frames of one stream in 8 bits, at levels that do not flicker."""

    def __init__(self, levels: Levels | None = None) -> None:
        self._levels = levels

    def as_bytes(self, pixels: Pixels) -> Bytes:
        """Floats already say what is white, and are taken at their word."""
        if pixels.dtype == np.uint8:
            return pixels
        if pixels.dtype.kind == "f":
            check_range(pixels)
        else:
            solid = np.atleast_3d(pixels)
            self._levels = find_levels(solid, self._levels)
            shown = leveled(solid, self._levels)
            if shown.shape != solid.shape:
                shown = np.dstack([shown, solid[..., 3]])
            pixels = shown.reshape(pixels.shape)
        scaled = np.nan_to_num(pixels * np.float32(255 / WHITE[pixels.dtype]) + 0.5, copy=False)
        return scaled.clip(0, 255, out=scaled).astype(np.uint8)


def _as_words(pixels: Pixels) -> Words:
    """Packed and without alpha, and read-only so that one compiled form serves."""
    pixels = pixels[..., :3]
    if pixels.dtype.kind == "f":
        check_range(pixels)
        pixels = (pixels * np.float32(_TOP) + 0.5).clip(0, _TOP)
    words = np.require(pixels, np.uint16, ["C", "A"]).view()
    words.setflags(write=False)
    return words


@in_place
def _survey(rows: Words, channels: int) -> tuple[int, int, int, int, float]:
    """The range less lone dead pixels, the top, and neighbours' least and mean difference."""
    height, run = rows.shape
    right, below = channels * (run > channels), run * (height > 1)
    low, high, top, step = np.uint16(_TOP), np.uint16(0), np.uint16(0), np.uint16(_TOP)
    total = 0.0
    for y in range(max(height - 1, 1)):
        line = np.float32(0)
        for i in range(y * run, (y + 1) * run - right):
            a, b = at(rows, i), at(rows, i + right)
            c, d = at(rows, i + below), at(rows, i + below + right)
            least, most = min(min(a, b), min(c, d)), max(max(a, b), max(c, d))
            low, high, top = min(low, most), max(high, least), max(top, most)
            step = min(step, np.uint16(most - least - 1))  # 0 wraps round, and so never wins
            line += np.float32(np.uint16(max(a, b) - min(a, b)))
        total += float(line)
    ends = int(min(low, high)), int(max(low, high))
    return ends[0], ends[1], int(top), (int(step) + 1) % (_TOP + 1), total / rows.size


@in_place
def _stretch(words: Words, black: float, gain: float, out: Words) -> None:
    for i in range(words.size):
        value = (np.float32(at(words, i)) - np.float32(black)) * np.float32(gain)
        store(out, i, np.uint16(np.int32(min(max(value, np.float32(0)), np.float32(_TOP)))))
