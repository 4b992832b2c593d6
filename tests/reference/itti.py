"""Itti, Koch and Niebur (1998) in float64, equation by equation, with SciPy."""

import numpy as np
from scipy import ndimage


def stretch(plane, shape):
    """Bilinear, with the corners of the two pictures aligned."""
    axes = [(np.arange(n) + 0.5) * m / n - 0.5 for n, m in zip(shape, plane.shape, strict=True)]
    return ndimage.map_coordinates(
        plane, np.meshgrid(*axes, indexing="ij"), order=1, mode="nearest"
    )


def pyramid(plane):
    taps = np.array([1, 4, 6, 4, 1]) / 16
    levels = [plane]
    for _ in range(6):
        blurred = ndimage.correlate(levels[-1], np.outer(taps, taps), mode="mirror")
        levels.append(stretch(blurred, [(side + 1) // 2 for side in blurred.shape]))
    return levels


def normalize(plane):
    if np.ptp(plane) < 1e-4:
        return np.zeros_like(plane)
    plane = (plane - plane.min()) / np.ptp(plane)
    inner = plane[1:-1, 1:-1]
    is_peak = (inner > plane[:-2, 1:-1]) & (inner > plane[1:-1, :-2])
    peaks = sorted(inner[is_peak & (inner >= plane[2:, 1:-1]) & (inner >= plane[1:-1, 2:])])
    others = peaks[:-1] if peaks and peaks[-1] == 1 else peaks
    return plane * (1 - (np.mean(others) if others else 0)) ** 2


def conspicuity(levels, rectify=abs):
    rows, cols = levels[2].shape
    total = 0
    for c in (0, 1, 2):
        for s in (c + 3, c + 4):
            feature = normalize(rectify(levels[c] - stretch(levels[s], levels[c].shape)))
            total = total + feature.reshape(rows, 4 >> c, cols, 4 >> c).mean(axis=(1, 3))
    return total


def gabor(plane, degrees):
    y, x = np.mgrid[-4:5, -4:5]
    bell = np.exp(-(x * x + y * y) / 8)
    phase = 2 * np.pi / 5 * (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees)))
    waves = [wave - np.average(wave, weights=bell) for wave in (np.cos(phase), np.sin(phase))]
    parts = [ndimage.correlate(plane, bell * wave / bell.sum(), mode="mirror") for wave in waves]
    return np.hypot(*parts)


def saliency(rgb):
    """The map of (3, rows, cols) planes, at a quarter of their size."""
    intensity = rgb.mean(axis=0)
    r, g, b = np.where(intensity > intensity.max() / 10, rgb / np.maximum(intensity, 1e-9), 0)
    red, green, blue, yellow = np.maximum(
        [r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, (r + g) / 2 - abs(r - g) / 2 - b], 0
    )
    levels = pyramid(intensity)
    opponents = (red - green, green - red, blue - yellow, yellow - blue)
    color = sum(conspicuity(pyramid(plane), lambda d: d.clip(0)) for plane in opponents)
    orientation = sum(
        normalize(conspicuity([gabor(level, degrees) for level in levels], lambda d: d.clip(0)))
        for degrees in (0, 45, 90, 135)
    )
    return (normalize(conspicuity(levels)) + normalize(color) + normalize(orientation)) / 3
