"""Itti, Koch and Niebur, "A model of saliency-based visual attention for rapid scene analysis"
(1998): centre-surround differences in pyramids of intensity, colour and orientation.

The paper takes every difference's absolute value. Here colour keeps its two signs in separate maps,
or a red thing among green ones would not stand out; and an orientation counts only where the centre
has more of it, or the blank places beside coarse edges would be as salient as the edges.
"""

from collections.abc import Callable, Sequence
from typing import cast

import cv2
import numpy as np

from quatsal.algorithm import Algorithm
from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import kernel
from quatsal.kernels.planes import summarize
from quatsal.kernels.simd import at
from quatsal.settings import MAX_SIDE, Settings

FINE = 4
"""The input is this many times the grid. It stands for the paper's level 2, the finest it uses."""
CENTERS = (0, 1, 2)
DELTAS = (3, 4)
GABOR_RADIUS, GABOR_SIGMA, GABOR_WAVELENGTH = 4, 2.0, 5.0
NOISE_FLOOR = 1e-4
"""A map with a smaller range is rounding noise, which must not be stretched."""

Pyramid = Sequence[Floats]


class Itti(Algorithm):
    """The mean of the intensity, colour and orientation conspicuity maps, and of motion's."""

    def __init__(self, settings: Settings, shape: Shape) -> None:
        fine = min(FINE, MAX_SIDE / max(shape))
        self.shape = round(shape[0] * fine), round(shape[1] * fine)
        self._grid, self._motion = shape, settings.motion

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        gray, *opponents = map(_pyramid, _opponents(rgb))
        intensity = self._conspicuity(gray, np.abs)
        color = sum(self._conspicuity(pyramid, _more, _less) for pyramid in opponents)
        angles = zip(*map(_orientations, gray), strict=True)
        orientation = sum(normalize(self._conspicuity(pyramid, _more)) for pyramid in angles)
        still = np.mean([normalize(cast(Floats, m)) for m in (intensity, color, orientation)], 0)
        if motion is None:
            return still
        # Not normalised: a moving thing's two edges would cancel each other as rival peaks.
        center, *_, surround = _pyramid(motion)[max(CENTERS) :]
        moving = _more(_resize(center, self._grid) - _resize(surround, self._grid))
        share = self._motion / (3 + self._motion)
        return (1 - share) * still + share * moving / max(moving.max(), NOISE_FLOOR)

    def _conspicuity(self, pyramid: Pyramid, *rectifiers: Callable[[Floats], Floats]) -> Floats:
        """The sum on the grid of the six centre-surround maps, each rectified and normalised."""
        total = np.zeros(self._grid, np.float32)
        for level in CENTERS:
            center = pyramid[level]
            steps = [center - _resize(pyramid[level + delta], center.shape) for delta in DELTAS]
            maps = sum(normalize(rectify(step)) for step in steps for rectify in rectifiers)
            total += _resize(cast(Floats, maps), self._grid, cv2.INTER_AREA)
        return total


def _more(step: Floats) -> Floats:
    return np.maximum(step, 0)


def _less(step: Floats) -> Floats:
    return np.maximum(-step, 0)


def _wave(cycles: float) -> tuple[Floats, Floats]:
    """A cosine and a sine of so many cycles a pixel, under the Gabor filter's bell."""
    offsets = np.arange(-GABOR_RADIUS, GABOR_RADIUS + 1)
    bell = np.exp(-0.5 * (offsets / GABOR_SIGMA) ** 2)
    taps = bell / bell.sum() * np.exp(2j * np.pi * cycles * offsets)
    return taps.real.astype(np.float32), taps.imag.astype(np.float32)


_BELL = _wave(0)[0]
_STRAIGHT, _DIAGONAL = _wave(1 / GABOR_WAVELENGTH), _wave(0.5**0.5 / GABOR_WAVELENGTH)


def _orientations(plane: Floats) -> list[Floats]:
    """The magnitudes of zero-mean Gabor filters at 0, 90, 45 and 135 degrees, done separably."""

    def filtered(across: Floats, down: Floats) -> Floats:
        return cast(Floats, cv2.sepFilter2D(plane, -1, across, down))

    even, odd = _STRAIGHT[0] - _STRAIGHT[0].sum() * _BELL, _STRAIGHT[1]
    cos_cos, cos_sin, sin_cos, sin_sin = (filtered(a, b) for a in _DIAGONAL for b in _DIAGONAL)
    cos_cos -= filtered(_BELL * _DIAGONAL[0].sum() ** 2, _BELL)
    pairs = (
        (filtered(even, _BELL), filtered(odd, _BELL)),
        (filtered(_BELL, even), filtered(_BELL, odd)),
        (cos_cos - sin_sin, sin_cos + cos_sin),
        (cos_cos + sin_sin, sin_cos - cos_sin),
    )
    return [cast(Floats, cv2.magnitude(*pair)) for pair in pairs]


def _resize(plane: Floats, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR) -> Floats:
    return cast(Floats, cv2.resize(plane, shape[::-1], interpolation=how))


def _pyramid(plane: Floats) -> Pyramid:
    # Not pyrDown, which keeps the even pixels and so moves each level towards the top left.
    levels = [plane]
    for _ in range(max(CENTERS) + max(DELTAS)):
        blurred = cast(Floats, cv2.GaussianBlur(levels[-1], (5, 5), 0))
        levels.append(_resize(blurred, tuple((side + 1) // 2 for side in blurred.shape)))
    return levels


@kernel
def _opponents(rgb: Floats) -> Floats:
    """Intensity, R - G and B - Y. Hue is divided by intensity, and is not seen in the dark."""
    red, green, blue = rgb[0].ravel(), rgb[1].ravel(), rgb[2].ravel()
    out = np.empty((3, len(red)), np.float32)
    zero, half = np.float32(0), np.float32(0.5)
    for i in range(len(red)):
        out[0, i] = (red[i] + green[i] + blue[i]) / np.float32(3)
    dark = summarize(out[:1], len(red))[1] / np.float32(10)
    for i in range(len(red)):
        gain = np.float32(1) / out[0, i] if out[0, i] > dark else zero
        r, g, b = red[i] * gain, green[i] * gain, blue[i] * gain
        out[1, i] = max(r - half * (g + b), zero) - max(g - half * (r + b), zero)
        out[2, i] = max(b - half * (r + g), zero) - max(min(r, g) - b, zero)
    return out.reshape(rgb.shape)


@kernel
def normalize(plane: Floats) -> Floats:
    """The operator N: stretch to 0..1, then scale by (1 - the other local maxima's mean) squared.

    A map with one strong peak keeps it, and one with many alike all but vanishes.
    """
    low, high, _ = summarize(plane, plane.shape[1])
    if high - low < NOISE_FLOOR:
        return np.zeros_like(plane)
    total = peaks = tops = np.float32(0)
    for y in range(1, plane.shape[0] - 1):
        for x in range(1, plane.shape[1] - 1):
            value = at(plane, (y, x))
            before = max(at(plane, (y - 1, x)), at(plane, (y, x - 1)))
            after = max(at(plane, (y + 1, x)), at(plane, (y, x + 1)))
            is_peak = (value > before) & (value >= after)
            total += np.float32(is_peak) * (value - low)
            peaks += np.float32(is_peak)
            tops += np.float32(is_peak & (value == high))
    own = np.float32(tops > 0)
    rivals = (total / (high - low) - own) / (peaks - own if peaks > own else 1)
    return (plane - low) * np.float32((1 - rivals) ** 2 / (high - low))
