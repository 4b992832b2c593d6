"""Names for the array types that recur in signatures."""

import numpy as np
from numpy.typing import NDArray

FLOAT, BYTE = np.dtype(np.float32), np.dtype(np.uint8)

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Matrix = NDArray[np.floating]
Shape = tuple[int, int]
"""Rows, then columns. Sizes that users give are width, then height."""
