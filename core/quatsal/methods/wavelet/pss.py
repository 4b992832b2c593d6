"""Kadir and Brady's scale saliency, from histograms in discs of growing radius.

Equation numbers are those of Le Ngo et al., "Wavelet-based Scale Saliency".
"""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import inline, kernel
from quatsal.methods.wavelet.entropy import entropy_term
from quatsal.methods.wavelet.scale_saliency import ScaleSaliency, extents
from quatsal.settings import Settings

Counts = NDArray[np.uint16]

BINS = 16
RADIUS = 16
"""Of the largest disc, in pixels. There are 2x2 pixels to a cell of the map."""
VOTES = 16
"""A pixel shares its votes between the two nearest bins, so that noise cannot flip it over."""


class Pss(ScaleSaliency):
    """Entropy times its rate of change with scale, at the entropy's best peak, for each channel.

    The channels share one bin width, so a channel of lower weight is seen more coarsely.
    """

    def __init__(self, settings: Settings, shape: Shape) -> None:
        super().__init__(settings, shape, detail=2)
        self._rows, self._columns = (
            np.pad(np.arange(side), RADIUS, "symmetric") for side in self.shape
        )
        self._tallies = np.zeros(
            (len(self._rows) + 1, 2, BINS * len(self._columns) // 2), np.uint16
        )
        self._strongest = np.zeros_like(self._map)

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        planes = self._planes(rgb, motion)
        ranges, contrast = extents(planes)
        gain = (BINS - 1) * VOTES / contrast
        self._map[:] = self._strongest[:] = 0
        self.scale[:] = RADIUS  # Where entropy has no peak, the place is larger than any disc.
        for plane, (low, high) in zip(planes, ranges, strict=True):
            if top := round((high - low) * gain):
                bins = min(top // VOTES + 2, BINS)
                _tally(plane, low, gain, self._rows, self._columns, self._tallies)
                _add_peaks(self._tallies, bins, self._map, self._strongest, self.scale)
        self.scale *= 2 / max(self.shape)
        return self._map


@kernel
def _tally(
    plane: Floats,
    low: float,
    gain: float,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    tallies: Counts,
) -> None:
    """Running sums of each bin's votes down the mirrored plane: (y, x % 2, bin and x // 2).

    With even and odd columns apart, the same column of neighbouring discs lies side by side.
    """
    width = len(columns) // 2
    for y in range(len(rows)):
        above, below = tallies[y].reshape(-1), tallies[y + 1].reshape(-1)
        for n in range(len(above)):
            below[n] = above[n]
        for x in range(len(columns)):
            value = int((plane[rows[y], columns[x]] - low) * gain + 0.5)
            lower = min(value // VOTES, BINS - 2)
            upper_votes = value - lower * VOTES
            tallies[y + 1, x % 2, lower * width + x // 2] += VOTES - upper_votes
            tallies[y + 1, x % 2, (lower + 1) * width + x // 2] += upper_votes


@inline
def _count(tallies: Counts, y: int, radius: int, counts: Counts) -> int:
    """Histograms of the discs about one row of cells. Returns the votes in a disc."""
    counts[:] = 0
    pixels = 0
    for offset in range(-radius, radius):
        reach = int(np.sqrt(radius**2 - (offset + 0.5) ** 2) + 0.5)
        x = RADIUS + 1 + offset
        top = tallies[2 * y + RADIUS + 1 - reach, x % 2, x // 2 :]
        bottom = tallies[2 * y + RADIUS + 1 + reach, x % 2, x // 2 :]
        for n in range(len(counts)):
            counts[n] += bottom[n] - top[n]
        pixels += 2 * reach
    return pixels * VOTES


@kernel
def _add_peaks(
    tallies: Counts, bins: int, saliency: Floats, strongest: Floats, radii: Floats
) -> None:
    """Add one channel's saliency, and note its radius wherever it is the `strongest` so far."""
    rows, columns = saliency.shape
    width = columns + RADIUS
    counts = np.empty(bins * width - RADIUS, np.uint16)
    shares = np.zeros((bins, columns), np.float32)
    entropy = np.empty((RADIUS + 1, columns), np.float32)
    change = np.empty((RADIUS + 1, columns), np.float32)
    for y in range(rows):
        entropy[:] = change[:] = 0
        for radius in range(1, RADIUS + 1):
            unit = np.float32(1 / _count(tallies, y, radius, counts))
            for b in range(bins):
                votes = counts[b * width :]
                for x in range(columns):
                    share = np.float32(votes[x]) * unit
                    entropy[radius, x] += entropy_term(share)  # Eq. 8
                    change[radius, x] += abs(share - shares[b, x])
                    shares[b, x] = share
        for x in range(columns):
            best, chosen = np.float32(0), 0
            for radius in range(2, RADIUS):
                weight = np.float32(radius**2 / (2 * radius - 1)) * change[radius, x]  # Eq. 9
                peak = entropy[radius, x] > max(entropy[radius - 1, x], entropy[radius + 1, x])
                value = entropy[radius, x] * weight if peak else np.float32(0)  # Eqs. 7 and 10
                best, chosen = (value, radius) if value > best else (best, chosen)
            saliency[y, x] += best
            if best > strongest[y, x]:
                strongest[y, x], radii[y, x] = best, chosen
