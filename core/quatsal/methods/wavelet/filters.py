"""The filter banks, as the matrices that take one axis of an image down one level.

A matrix gives the low-pass half and then the high-pass half, with the mirrored border folded in.
In a dual tree, even samples belong to one tree and odd samples to the other.
"""

from typing import Literal

import numpy as np
import pywt
from numpy.typing import ArrayLike

from quatsal.arrays import Matrix

_CDF_97 = pywt.Wavelet("bior4.4")
_LOW, _HIGH = (np.trim_zeros(np.array(taps)) for taps in (_CDF_97.dec_lo, _CDF_97.dec_hi))

# Kingsbury's 14-tap Q-shift filter. It is orthonormal and centred a quarter of a sample off its
# middle, so that it and its reverse differ by the half sample that makes a Hilbert pair.
_QSHIFT_LOW = np.array([
    0.00325314276365, -0.00388321199916, 0.03466034684485, -0.03887280126883, -0.11720388769912,
    0.27529538466888, 0.75614564389252, 0.56881042071212, 0.01186609203380, -0.10671180468667,
    0.02382538479492, 0.01702522388155, -0.00543947593727, -0.00455689562848,
])  # fmt: skip
_QSHIFT_HIGH = _QSHIFT_LOW[::-1] * (-1) ** np.arange(len(_QSHIFT_LOW))
_QSHIFT_HIGH -= _QSHIFT_HIGH.mean()  # As published it lets through a millionth of a flat image.


def _filter(
    taps: Matrix, centres: ArrayLike, length: int, border: Literal["reflect", "symmetric"]
) -> Matrix:
    """One row for each centre, holding `taps` (an odd number of them) around it."""
    samples = np.pad(np.arange(length), len(taps) // 2, border)
    windows = np.lib.stride_tricks.sliding_window_view(samples, len(taps))[np.asarray(centres)]
    matrix = np.zeros((len(windows), length))
    np.add.at(matrix, (np.arange(len(windows))[:, None], windows), taps)
    return matrix


def cdf_97(length: int) -> Matrix:
    """The CDF 9/7 pair: low-pass at even samples and high-pass at odd ones, as in JPEG 2000."""
    even = np.arange(0, length, 2)
    return np.vstack(
        [_filter(_LOW, even, length, "reflect"), _filter(_HIGH, even + 1, length, "reflect")]
    )


def first_stage(length: int) -> Matrix:
    """CDF 9/7 at every sample, which starts two trees that are one sample apart."""
    every = np.arange(length)
    both = [_filter(taps, every, length, "symmetric") for taps in (_LOW, _HIGH)]
    return np.vstack(both) / np.sqrt(2)


def q_shift(length: int) -> Matrix:
    """The Q-shift pair on one tree and its reverse on the other. An orthogonal matrix.

    The mirror image of each tree is the other, so each runs into the other at the border.
    """
    matrix = np.zeros((2, length // 4, 2, length))
    for band, taps in enumerate((_QSHIFT_LOW, _QSHIFT_HIGH)):
        spaced = np.kron(taps, (1, 0))[:-1]
        centres = np.arange(1, length, 4)
        matrix[band, :, 0] = _filter(spaced, centres, length, "symmetric")
        matrix[band, :, 1] = _filter(spaced[::-1], centres + 1, length, "symmetric")
    return matrix.reshape(length, length)


def split(length: int, level: int, band: int, *, dual: bool) -> Matrix:
    """The matrix that makes two bands of `level` from `band` of the level before.

    `length` counts the band's places, each of which has two samples in a dual tree. The binary
    digits of `band` are its path from the image, 0 for low-pass and 1 for high-pass.
    """
    if not dual:
        return cdf_97(length)
    if level == 1:
        return first_stage(length)
    # The trees become a Hilbert pair at their first high-pass filter after the first stage. From
    # there on only a filter that both share keeps them one.
    if band % 2 ** (level - 2) == 0:
        return q_shift(2 * length)
    return np.kron(cdf_97(length), np.eye(2))
