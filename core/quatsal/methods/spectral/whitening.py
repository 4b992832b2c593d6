"""The step that all spectral algorithms share: keep each coefficient's direction, not its size."""

import numpy as np

from quatsal.kernels.jit import inline

EMPTY = 1e-5
"""A coefficient no larger than this is rounding noise, and must not be whitened into structure."""


@inline
def unit_gain(squared_norm: np.float32) -> np.float32:
    """What to multiply a coefficient by to give it a norm of 1, or of 0 if it is empty."""
    gain = np.float32(1) / np.sqrt(squared_norm)
    return gain if squared_norm > np.float32(EMPTY * EMPTY) else np.float32(0)
