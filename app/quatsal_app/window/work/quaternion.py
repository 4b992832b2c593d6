"""Pictures of a quaternion image and of its spectrum, as in Fig. 1 of the spectral paper."""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Bytes
from quatsal.drawing.heatmap import colors
from quatsal.methods.spectral.fourier import spectrum
from quatsal.result.saliency import Saliency

_EMPTY = 1e-5
_DECADES = 3
"""The range of magnitudes on show, below the second largest: the mean's would drown the rest."""
_STOPS = (0, 55, 128, 200, 255)
_BLUE_BLACK_ORANGE = ((255, 235, 22, 40, 170), (225, 140, 18, 125, 230), (160, 30, 16, 240, 255))
_SIGNED = np.column_stack([np.interp(range(256), _STOPS, v) for v in _BLUE_BLACK_ORANGE]).astype(
    "u1"
)


def panels(result: Saliency) -> tuple[Bytes, ...]:
    """BGR pictures of the four components, then of the log magnitude, eigenangle and eigenaxis."""
    components = result.components()
    # One scale for all four, so that a weight shows as brightness; the root lifts the faint ones.
    strength = np.sqrt(np.abs(components) / max(np.abs(components).max(), _EMPTY))
    parts = _SIGNED.take(_levels(0.5 + np.copysign(strength, components) / 2), axis=0)

    # Eqs. 4 to 6: each coefficient is magnitude * exp(eigenaxis * eigenangle).
    coefficients = np.fft.fftshift(spectrum(components, result.settings.axis), axes=(1, 2))
    scalar, vector = coefficients[0], coefficients[1:]
    length = np.linalg.norm(vector, axis=0)
    magnitude = np.hypot(scalar, length)
    decades = np.log10(np.maximum(magnitude, _EMPTY))
    top = max(np.sort(decades, axis=None)[-2:][0], np.log10(_EMPTY) + _DECADES)
    angle = np.where(magnitude > _EMPTY, np.arctan2(length, scalar), 0)
    direction = np.where(length > _EMPTY, vector / np.maximum(length, _EMPTY), 0)
    return (
        *parts,
        _colored(1 + (decades - top) / _DECADES, "viridis"),
        _colored(angle / np.pi, "plasma"),
        _levels(0.5 + direction[::-1].transpose(1, 2, 0) / 2),
    )


def _colored(values: NDArray[np.floating], colormap: str) -> Bytes:
    return colors(colormap)[:, ::-1].take(_levels(values), axis=0)


def _levels(values: NDArray[np.floating]) -> Bytes:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)
