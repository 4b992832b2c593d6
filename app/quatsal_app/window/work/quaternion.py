"""Pictures of a quaternion image and of its spectrum, as in Fig. 1 of the spectral paper."""

import cv2
import numpy as np

from quatsal.arrays import Bytes, Floats
from quatsal.drawing import colors
from quatsal.result import Saliency
from quatsal.spectral.fourier import spectrum

_EMPTY = 1e-5
_DECADES = 3
"""The range of magnitudes on show, below the largest after the mean's."""
_VIOLET_HUE = 140
"""In OpenCV's half degrees."""
_BLUE_BLACK_ORANGE = [
    (255, 225, 160),
    (235, 140, 30),
    (22, 18, 16),
    (40, 125, 240),
    (170, 230, 255),
]
_SIGNED = np.stack(
    [
        np.interp(range(256), (0, 55, 128, 200, 255), v)
        for v in zip(*_BLUE_BLACK_ORANGE, strict=True)
    ],
    axis=1,
).astype(np.uint8)


def panels(result: Saliency) -> tuple[Bytes, ...]:
    """BGR pictures of the four components, then of the log magnitude, eigenangle and eigenaxis."""
    components, axis = result.components(), result.settings.axis
    # One scale for all four, so that a weight shows as brightness.
    signed = components / max(np.abs(components).max(), _EMPTY)
    parts = _SIGNED[_levels(0.5 + signed / 2)]

    coefficients = np.fft.fftshift(spectrum(components, axis), axes=(1, 2))
    scalar, vector = coefficients[0], coefficients[1:]
    length = np.linalg.norm(vector, axis=0)
    magnitude = np.hypot(scalar, length)
    decades = np.log10(np.maximum(magnitude, _EMPTY))
    top = max(np.sort(decades, axis=None)[-2:][0], np.log10(_EMPTY) + _DECADES)
    log_magnitude = colors("viridis")[:, ::-1][_levels(1 + (decades - top) / _DECADES)]

    # Eqs. 4 to 6: q = |q| exp(eigenaxis * eigenangle).
    hue = np.arctan2(length, scalar) / np.pi * (_VIOLET_HUE / 255)
    hsv = _levels(np.dstack([hue, np.full_like(hue, 0.7), 0.95 * (magnitude > _EMPTY)]))
    eigenangle = np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR), np.uint8)
    direction = np.where(length > _EMPTY, vector / np.maximum(length, _EMPTY), 0)
    eigenaxis = _levels(0.5 + np.dstack(direction[::-1]) / 2)
    return (*parts, log_magnitude, eigenangle, eigenaxis)


def _levels(values: Floats) -> Bytes:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)
