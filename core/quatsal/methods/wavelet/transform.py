"""The four wavelet transforms, from an image to the energy of each sub-band."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.kernels.banded import Banded, for_columns, for_rows, separable
from quatsal.kernels.jit import kernel
from quatsal.kernels.matrix import BLOCK, aligned
from quatsal.methods.wavelet.filters import split


@dataclass(frozen=True)
class _Level:
    down: Banded
    across: Banded
    half: Floats
    coefficients: Floats
    energy: Floats


class Transform:
    """A planned decomposition of planes of `shape`, whose sides are multiples of ``2**levels``.

    Down to level `depth` every band is split, which makes packets; below it only the low-pass
    band is, which makes a pyramid. A `dual` tree gives each coefficient four parts (the trees hh,
    hg, gh and gg), which lie in a 2x2 block and are the components of a quaternion.
    """

    def __init__(
        self, shape: Shape, planes: int, *, levels: int, depth: int = 1, dual: bool = False
    ) -> None:
        self._dual = dual
        trees = 2 if dual else 1
        # The levels take turns with two buffers, which then stay in the cache.
        buffers = aligned(2, trees * shape[0] * (trees * shape[1] + BLOCK))
        self._levels = []
        for level in range(1, levels + 1):
            parents = 2 ** (level - 1) if level <= depth else 1
            down, across = (_stage(side, level, parents, dual) for side in shape)
            width = math.ceil(len(across) / BLOCK) * BLOCK
            half, out = (
                buffer[: rows * width].reshape(rows, width)
                for buffer, rows in zip(buffers, down.shape[::-1], strict=True)
            )
            energy = aligned(planes, 2 * parents, 2 * parents, *(side >> level for side in shape))
            self._levels.append(_Level(for_columns(down), for_rows(across), half, out, energy))

    def coefficients(self, plane: Floats) -> Iterator[Floats]:
        """Each level's bands side by side, low-pass first. Each array overwrites the last."""
        for level in self._levels:
            separable(plane, level.down, level.across, level.half, level.coefficients)
            plane = level.coefficients
            yield plane

    def __call__(self, planes: list[Floats]) -> list[Floats]:
        """For each level, the energy per pixel: (plane, vertical band, horizontal band, y, x)."""
        for index, plane in enumerate(planes):
            for n, coefficients in enumerate(self.coefficients(plane)):
                _energy(coefficients, self._dual, 0.25 ** (n + 1), self._levels[n].energy[index])
        return [level.energy[: len(planes)] for level in self._levels]


def _stage(side: int, level: int, parents: int, dual: bool) -> Floats:
    """The block-diagonal matrix that splits the first `parents` bands along an axis."""
    blocks = [split(side >> (level - 1), level, band, dual=dual) for band in range(parents)]
    rows, columns = blocks[0].shape
    matrix = np.zeros((parents, rows, parents, columns), np.float32)
    matrix[range(parents), :, range(parents)] = blocks
    return matrix.reshape(parents * rows, parents * columns)


@kernel
def _energy(coefficients: Floats, dual: bool, gain: float, out: Floats) -> None:
    """Squared magnitudes, rearranged so that each band is in one piece."""
    bands, _, rows, columns = out.shape
    for v in range(bands):
        for y in range(rows):
            for h in range(bands):
                top, left, energy = v * rows + y, h * columns, out[v, h, y]
                if dual:
                    a, b = coefficients[2 * top, 2 * left :], coefficients[2 * top + 1, 2 * left :]
                    for x in range(columns):
                        hh, hg, gh, gg = a[2 * x], a[2 * x + 1], b[2 * x], b[2 * x + 1]
                        energy[x] = (hh * hh + hg * hg + gh * gh + gg * gg) * np.float32(gain)
                else:
                    a = coefficients[top, left:]
                    for x in range(columns):
                        energy[x] = a[x] * a[x] * np.float32(gain)
