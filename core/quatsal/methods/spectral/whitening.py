"""What all spectral algorithms share: keep each coefficient's direction, not its size."""

from typing import Any

from quatsal.algorithm import Algorithm
from quatsal.arrays import Floats, Shape
from quatsal.image.color import Mixer
from quatsal.kernels.direct import Bound, Direct
from quatsal.kernels.jit import inline
from quatsal.kernels.lanes import if_positive, square_root
from quatsal.kernels.matrix import aligned
from quatsal.kernels.simd import LANES, splat

EMPTY = 1e-5
"""A coefficient no larger than this is rounding noise, and must not be whitened into structure."""


class Whitening(Algorithm):
    """One kernel, of the mixer's ingredients, an output, the mixer's matrices and a `plan`."""

    def __init__(self, shape: Shape, mixer: Mixer, kernel: Direct, *plan: object) -> None:
        self.shape, self._mixer, self._out = shape, mixer, aligned(*shape)
        self._whiten = Bound(kernel, mixer.matrices, *plan)
        self.kernel = self._whiten if mixer.linear else None

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        self._whiten(*self._mixer.ingredients(rgb, motion), self._out)
        return self._out


@inline
def unit_gain(squared_norms: Any) -> Any:
    """What to multiply a vector of coefficients by, for norms of 1, or of 0 if they are empty."""
    return if_positive(
        squared_norms - EMPTY * EMPTY, 1 / square_root(squared_norms), splat(0, LANES)
    )
