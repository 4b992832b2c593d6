"""Wavelet scale saliency.

Le Ngo, Ang, Qiu and Seng, "Wavelet-based Scale Saliency". Equation numbers are that paper's.
"""

from typing import ClassVar

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import kernel
from quatsal.kernels.matrix import aligned
from quatsal.kernels.resample import enlarge
from quatsal.methods.wavelet.basis import best_basis, packet_costs, pyramid_basis
from quatsal.methods.wavelet.entropy import TINY, describe, entropy_term
from quatsal.methods.wavelet.scale_saliency import ScaleSaliency, extents
from quatsal.methods.wavelet.transform import Transform
from quatsal.settings import Settings

LEVELS = 5
PACKET_DEPTH = LEVELS - 1
"""One short of the last level, so that any basis has two levels to compare."""
THRESHOLDS = {"searcher": 0.003, "observer": 0.01}
"""Detail fainter than this share of the frame's contrast counts as none. Entropy sees only the
proportions between bands, so faint noise would otherwise be as complex as any object."""

_DETAIL = 4
# Level m holds wavelengths of 2**m to 2**(m + 1) pixels, and answers to discs of about that size.
_DIAMETERS = 1.5 * 2 ** np.arange(1, LEVELS + 1, dtype=np.float32)


class _WaveletSaliency(ScaleSaliency):
    _by_information: ClassVar[bool]

    def __init__(self, settings: Settings, shape: Shape) -> None:
        super().__init__(settings, shape, detail=_DETAIL, step=2**LEVELS // _DETAIL)
        self._searcher = settings.mode == "searcher"
        self._threshold = THRESHOLDS[settings.mode]
        self._packets = settings.transform in ("dwptbb", "qwptbb")
        self._transform = Transform(
            self.shape,
            planes=4,
            levels=LEVELS,
            depth=PACKET_DEPTH if self._packets else 1,
            dual=settings.transform in ("qwt", "qwptbb"),
        )
        self._pyramid = pyramid_basis(LEVELS)
        self._diameters = _DIAMETERS / max(self.shape)
        self._native = [
            aligned(2, *(side >> level for side in self.shape)) for level in range(1, LEVELS + 1)
        ]
        self._sums = aligned(LEVELS, 2, *self._map.shape)

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        planes = self._planes(rgb, motion)
        _, contrast = extents(planes)
        floor = (self._threshold * contrast) ** 2
        energies = self._transform(planes)
        basis, levels = self._pyramid, list(range(LEVELS))
        if self._packets:
            basis = best_basis(packet_costs(energies[:PACKET_DEPTH])) + basis[PACKET_DEPTH:]
            levels = [n for n in levels if basis[n].any()]
        for n, sums in zip(levels, self._sums, strict=False):
            describe(energies[n], basis[n], floor, self._searcher, self._native[n])
            for part in range(2):
                sums[part] = enlarge(self._native[n][part], self._map.shape)
        _select_scale(
            self._sums,
            self._diameters[levels],
            self._searcher,
            self._by_information,
            self._map,
            self.scale,
        )
        return self._map


class Wss(_WaveletSaliency):
    """Entropy times mutual information, at the level where the entropy peaks (Eq. 28)."""

    _by_information = False


class Dis(_WaveletSaliency):
    """Entropy times mutual information, at the level where the mutual information peaks."""

    _by_information = True


@kernel
def _select_scale(
    sums: Floats,
    diameters: Floats,
    searcher: bool,
    by_information: bool,
    saliency: Floats,
    scale: Floats,
) -> None:
    """Walk from fine to coarse through each level's E and E x H, keeping the peak."""
    saliency, scale = saliency.reshape(-1), scale.reshape(-1)
    sums = sums.reshape(len(sums), 2, -1)
    total, weighted = sums[0, 0], sums[0, 1]
    peak = np.zeros_like(total)
    saliency[:] = 0
    scale[:] = diameters[-1]  # A place with no detail is larger than any wavelet.
    for level in range(1, len(diameters)):
        for n in range(len(total)):
            earlier, energy = total[n], sums[level, 0, n]
            alone = sums[level, 1, n] / (energy + TINY)
            before = weighted[n] / (earlier + TINY)
            total[n] += energy
            weighted[n] += sums[level, 1, n]
            if not searcher:  # Shannon's entropy also gains that of the choice between levels.
                weighted[n] += entropy_term(earlier) + entropy_term(energy) - entropy_term(total[n])
            entropy = max(weighted[n] / (total[n] + TINY), np.float32(0))
            information = max(alone + before - entropy, np.float32(0))  # Eq. 24
            height = information if by_information else entropy
            if energy > 0 and height > peak[n]:
                peak[n], saliency[n], scale[n] = height, entropy * information, diameters[level]
