"""The step that all spectral algorithms share: keep each coefficient's direction, not its size."""

from typing import Any

from quatsal.kernels.jit import inline
from quatsal.kernels.lanes import if_positive, square_root
from quatsal.kernels.simd import LANES, splat

EMPTY = 1e-5
"""A coefficient no larger than this is rounding noise, and must not be whitened into structure."""


@inline
def unit_gain(squared_norms: Any) -> Any:
    """What to multiply a vector of coefficients by, for norms of 1, or of 0 if they are empty."""
    return if_positive(
        squared_norms - EMPTY * EMPTY, 1 / square_root(squared_norms), splat(0, LANES)
    )
