"""Whether anything in a frame stands out at all.

Whitening has no sense of scale: a blank wall's codec noise gives as bright a map as any scene. So
this is decided before it, for every algorithm alike, from local contrast against the picture's own
noise, range and brightness.
"""

from functools import cache
from math import sqrt

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.image.color import YUV
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.planes import recombine, summarize
from quatsal.kernels.resample import Filter, Plain, filtered, gaussian_matrix, on_standard_grid
from quatsal.kernels.simd import at

_SIGMAS = 0.8, 2.5
_MARGIN = 3
# A lone thing must beat banding, the contrast elsewhere, and the curve of a vignette.
_BANDING, _ELSEWHERE, _OF_RANGE = 2.5 / 255, 6.0, 0.02
# A busy scene must beat rounding, the noise between cells, and a share of its brightness up to
# the worst that a codec does to a wall.
_ROUNDING, _NOISES, _OF_BRIGHTNESS, _BLOTCHES = 1.1 / 255, 2.4, 0.09, 5.5 / 255
# No noise is as strong as these: a contrast, and a texture as fine as the cells.
_PLAIN_TO_SEE, _TEXTURE = 16 / 255, 9 / 255
_COLOR = 0.7
"""Contrast in U and V counts this much, as codecs keep them coarsely."""
_SURE = 1.5
"""Confidence rises from 0, where contrast equals what it must beat, to 1 at this many times it."""


def confidence(rgb: Floats) -> float:
    """From 0 for a blank frame to 1, by the largest difference of Gaussians in Y, U or V."""
    rgb = on_standard_grid(rgb)
    share = min(max((_evidence(rgb, YUV, *_blurs(rgb.shape[1:])) - 1) / (_SURE - 1), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@cache
def _blurs(shape: Shape) -> tuple[Plain, Plain]:
    """The fine and the coarse `Filter`, less the margin."""
    fine, coarse = (
        Filter.of(*(gaussian_matrix(n, sigma, extend=True)[_MARGIN:-_MARGIN] for n in shape))
        for sigma in _SIGMAS
    )
    return fine[:], coarse[:]


@kernel
def _evidence(rgb: Floats, to_yuv: Floats, fine_blur: Plain, coarse_blur: Plain) -> float:
    """The largest contrast over what it must beat. It stops as soon as that is `_SURE`."""
    yuv = np.empty(rgb.shape, np.float32)
    recombine(rgb, to_yuv, yuv)
    columns = rgb.shape[2] - 2 * _MARGIN
    best = blotches = 0.0
    for channel in range(3):
        fine = filtered(fine_blur, yuv[channel])
        coarse = filtered(coarse_blur, yuv[channel])
        low, high, mean = summarize(fine, columns)
        blotches = blotches if channel else min(_OF_BRIGHTNESS * float(mean), _BLOTCHES)
        fine -= coarse
        least, most, curve = summarize(fine, columns)
        contrast = float(max(most - curve, curve - least)) * (_COLOR if channel else 1.0)
        if contrast >= _SURE * _PLAIN_TO_SEE:
            return _SURE
        usual = np.abs(fine[:, :columns] - curve).mean()
        lone = sqrt(_BANDING**2 + (_ELSEWHERE * usual) ** 2 + (_OF_RANGE * (high - low)) ** 2)
        noise = _noise(yuv[channel])
        busy = sqrt(_ROUNDING**2 + (_NOISES * noise) ** 2 + blotches**2)
        best = max(best, contrast / min(lone, busy, _PLAIN_TO_SEE), noise / _TEXTURE)
        if best >= _SURE:
            break
    return best


@in_place
def _noise(plane: Floats) -> float:
    """The mean size of the finest chequered detail, of which scenes have little."""
    rows, columns = plane.shape
    total = np.float32(0)
    for y in range(rows - 1):
        for i in range(y * columns, (y + 1) * columns - 1):
            below = at(plane, i + columns) - at(plane, i + columns + 1)
            total += abs(at(plane, i) - at(plane, i + 1) - below)
    return float(total) / (2 * (rows - 1) * (columns - 1))
