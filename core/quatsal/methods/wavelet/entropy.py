"""What one level's sub-bands say about each place: their energy E, and their entropy H.

The kernels give E and E x H, which unlike H can be interpolated and added across levels.
"""

import math

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.elementary import log, power
from quatsal.kernels.jit import inline, kernel

TINY = np.float32(1e-30)
"""Keeps zero out of logarithms and divisors."""

SHAPES = (0.2, 2.0)
"""The generalised Gaussian's shape runs from very sparse, past the Laplacian, to the Gaussian."""


def _moment_ratio(shape: float) -> float:
    """``mean(|x|)**2 / mean(x**2)`` under a generalised Gaussian. It rises with the shape."""
    return math.gamma(2 / shape) ** 2 / (math.gamma(1 / shape) * math.gamma(3 / shape))


_SHAPES = np.geomspace(*SHAPES, 256)
_RATIOS = np.array([_moment_ratio(shape) for shape in _SHAPES])


@inline
def entropy_term(share: np.float32) -> np.float32:
    """``-p log p``, which is zero at zero."""
    return -share * log(share + TINY)


@kernel
def fit(energy: Floats) -> tuple[float, float]:
    """Width and shape of the generalised Gaussian with the moments of ``sqrt(energy)``."""
    first = second = np.float32(0)
    for n in range(len(energy)):
        first += np.sqrt(energy[n])
        second += energy[n]
    mean = float(first) / len(energy)
    ratio = min(max(mean * first / (second + TINY), _RATIOS[0]), _RATIOS[-1])
    low, high = 0, len(_RATIOS) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if _RATIOS[middle] <= ratio else (low, middle)
    part = (ratio - _RATIOS[low]) / (_RATIOS[high] - _RATIOS[low])
    shape = _SHAPES[low] + part * (_SHAPES[high] - _SHAPES[low])
    return mean * math.exp(math.lgamma(1 / shape) - math.lgamma(2 / shape)), shape


@kernel
def describe(
    energy: Floats, used: NDArray[np.bool_], floor: float, searcher: bool, out: Floats
) -> None:
    """Set `out` to E and E x H over the `used` bands of `energy` (plane, v, h, y, x).

    `floor` is first taken off those bands, in place.
    """
    total, weighted = out[0].reshape(-1), out[1].reshape(-1)
    total[:] = weighted[:] = 0
    for plane in range(len(energy)):
        for v in range(len(used)):
            for h in range(len(used)):
                if not used[v, h]:
                    continue
                band = energy[plane, v, h].reshape(-1)
                for n in range(len(band)):
                    band[n] = max(band[n] - np.float32(floor), np.float32(0))
                if searcher:
                    _add_surprise(band, total, weighted)
                else:
                    for n in range(len(band)):
                        total[n] += band[n]
                        weighted[n] += entropy_term(band[n])
    if not searcher:  # Eq. 19: -sum e log(e / E)
        for n in range(len(total)):
            weighted[n] -= entropy_term(total[n])


@inline
def _add_surprise(band: Floats, total: Floats, weighted: Floats) -> None:
    """Eqs. 20 and 21, with ``-log(g / g(0)) = (|coefficient| / width) ** shape``."""
    width, shape = fit(band)
    unit = np.float32(1 / (width * width + TINY))
    for n in range(len(band)):
        total[n] += band[n]
        weighted[n] += band[n] * power(band[n] * unit + TINY, shape / 2)
