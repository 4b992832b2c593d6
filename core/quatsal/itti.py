"""Itti, Koch and Niebur, "A model of saliency-based visual attention for rapid scene analysis"
(1998): centre-surround differences in pyramids of intensity, colour and orientation."""

from typing import cast

import cv2
import numpy as np

from quatsal.algorithm import Algorithm
from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import kernel
from quatsal.settings import MAX_SIDE, Settings

FINE = 4
"""The input is this many times the grid. It stands for the paper's level 2, the finest it uses."""
CENTERS = (0, 1, 2)
DELTAS = (3, 4)
GABOR_RADIUS, GABOR_SIGMA, GABOR_WAVELENGTH = 4, 2.0, 5.0
PEAK_FLOOR = 0.1
"""Local maxima below this share of the range are not rivals to the global one."""
NOISE_FLOOR = 1e-4
"""A map with a smaller range is rounding noise, which must not be stretched."""

Pyramid = list[Floats]


class Itti(Algorithm):
    """The mean of the intensity, colour and orientation conspicuity maps, mixed with motion's."""

    def __init__(self, settings: Settings, shape: Shape) -> None:
        fine = min(FINE, MAX_SIDE / max(shape))
        self.shape = round(shape[0] * fine), round(shape[1] * fine)
        self._grid, self._motion = shape, settings.motion
        self._gabors = [_gabor(np.radians(degrees)) for degrees in (0, 45, 90, 135)]

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        intensity, red_green, blue_yellow = map(_pyramid, _opponents(rgb))
        color = self._conspicuity(red_green) + self._conspicuity(blue_yellow)
        orientation = np.zeros(self._grid, np.float32)
        for gabor in self._gabors:
            orientation += normalize(self._conspicuity([_energy(i, gabor) for i in intensity]))
        still = normalize(self._conspicuity(intensity)) + normalize(color) + normalize(orientation)
        if motion is None:
            return still / 3
        share = self._motion / (1 + self._motion)
        return (1 - share) * still / 3 + share * normalize(self._conspicuity(_pyramid(motion)))

    def _conspicuity(self, pyramid: Pyramid) -> Floats:
        """The sum on the grid of the six normalised centre-surround maps."""
        total = np.zeros(self._grid, np.float32)
        for level in CENTERS:
            center = pyramid[level]
            surrounds = [_resize(pyramid[level + delta], center.shape) for delta in DELTAS]
            maps = sum(normalize(np.abs(center - surround)) for surround in surrounds)
            total += _resize(cast(Floats, maps), self._grid, cv2.INTER_AREA)
        return total


def _gabor(angle: float) -> Floats:
    """The even and the odd kernel of a Gabor filter that does not respond to a flat field."""
    y, x = np.mgrid[-GABOR_RADIUS : GABOR_RADIUS + 1, -GABOR_RADIUS : GABOR_RADIUS + 1]
    bell = np.exp(-(x**2 + y**2) / (2 * GABOR_SIGMA**2))
    bell /= bell.sum()
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / GABOR_WAVELENGTH)
    taps = bell * (wave - (bell * wave).sum())
    return np.array([taps.real, taps.imag], np.float32)


def _energy(plane: Floats, gabor: Floats) -> Floats:
    return cast(Floats, cv2.magnitude(*(cv2.filter2D(plane, -1, taps) for taps in gabor)))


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
    red, green, blue = rgb.reshape(3, -1)
    out = np.empty((3, len(red)), np.float32)
    zero, half = np.float32(0), np.float32(0.5)
    out[0] = (red + green + blue) / np.float32(3)
    dark = out[0].max() / np.float32(10)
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
    low, high = plane.min(), plane.max()
    if high - low < NOISE_FLOOR:
        return np.zeros_like(plane)
    floor = low + np.float32(PEAK_FLOOR) * (high - low)
    total = peaks = tops = np.float32(0)
    for y in range(1, plane.shape[0] - 1):
        above, row, below = plane[y - 1, 1:], plane[y], plane[y + 1, 1:]
        for x in range(len(row) - 2):
            value = row[x + 1]
            is_peak = (value > max(floor, above[x], row[x])) & (value >= max(below[x], row[x + 2]))
            total += np.float32(is_peak) * (value - low)
            peaks += np.float32(is_peak)
            tops += np.float32(is_peak & (value == high))
    own = min(tops, 1)
    rivals = (total / (high - low) - own) / max(peaks - own, 1)
    return (plane - low) * np.float32((1 - rivals) ** 2 / (high - low))
