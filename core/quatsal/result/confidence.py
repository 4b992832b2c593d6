"""Whether anything in a frame stands out at all.

Whitening has no sense of scale: a blank wall's codec noise gives as bright a map as any scene. So
this is decided before it, for every algorithm alike, from absolute local contrast.
"""

from functools import cache
from typing import Any

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.image.color import YUV
from quatsal.kernels.jit import kernel
from quatsal.kernels.planes import recombine, summarize
from quatsal.kernels.resample import Filter, convolve, gaussian_matrix, on_standard_grid
from quatsal.kernels.simd import at, store

# Compressed, vignetted walls reach about 2/255, and photographs start near 28/255.
_BLANK, _CLEAR = 3 / 255, 5 / 255
_SIGMAS = 0.5, 2.5
_MARGIN = 3


def confidence(rgb: Floats) -> float:
    """From 0 for a blank frame to 1, by the largest difference of Gaussians in Y, U or V."""
    rgb = on_standard_grid(rgb)
    contrast = _largest_difference(rgb, YUV, *_blurs(rgb.shape[1:]))
    share = min(max((contrast - _BLANK) / (_CLEAR - _BLANK), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@cache
def _blurs(shape: Shape) -> tuple[Any, ...]:
    """The fine and the coarse `Filter`, less the margin. numba takes plain tuples faster."""
    fine, coarse = (
        Filter.of(*(gaussian_matrix(n, sigma, extend=True)[_MARGIN:-_MARGIN] for n in shape))
        for sigma in _SIGMAS
    )
    return tuple(fine), tuple(coarse)


@kernel
def _largest_difference(rgb: Floats, to_yuv: Floats, fine_blur: Any, coarse_blur: Any) -> float:
    yuv = np.empty(rgb.shape, np.float32)
    recombine(rgb, to_yuv, yuv)
    largest = 0.0
    for channel in range(3):
        fine = convolve(fine_blur[0], fine_blur[1], fine_blur[2], yuv[channel])
        coarse = convolve(coarse_blur[0], coarse_blur[1], coarse_blur[2], yuv[channel])
        for i in range(fine.size):
            store(fine, i, abs(at(fine, i) - at(coarse, i)))
        largest = max(largest, float(summarize(fine, fine.shape[1])[1]))
    return largest
