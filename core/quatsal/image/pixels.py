"""The types, sizes and ranges that an array of pixels may have."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from quatsal.errors import ImageError

Pixels = NDArray[Any]


ORDERS = ("bgr", "rgb")
MAX_PIXELS = 150_000_000
WHITE: dict[np.dtype[Any], int] = {
    np.dtype(np.uint8): 255,
    np.dtype(np.uint16): 65535,
    np.dtype(np.float32): 1,
    np.dtype(np.float64): 1,
}
ROUNDING = 1e-3
"""How far outside 0..1 a float pixel may stray."""


def check_size(width: int, height: int) -> None:
    """Refuse a picture that is empty or past `MAX_PIXELS`."""
    if not 0 < width * height <= MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise ImageError(f"the picture is {width}x{height}; allowed is from 1x1 up to {limit}")


def memory_of(pixels: Pixels) -> Pixels:
    """A flat view from the first element of `pixels` to the last. No stride may be negative.

    Kernels take this and a pitch, so that one compiled form serves every layout.
    """
    if pixels.flags.c_contiguous:
        return pixels.ravel()
    span = sum(
        (count - 1) * stride for count, stride in zip(pixels.shape, pixels.strides, strict=True)
    )
    return as_strided(pixels, (span // pixels.itemsize + 1,), (pixels.itemsize,))


def check_range(pixels: Pixels) -> None:
    """Refuse float pixels that are NaN or outside 0..1. A fourth channel is not looked at."""
    low, high = pixels[..., :3].min(), pixels[..., :3].max()
    if np.isnan(low):
        raise ImageError("the picture has NaN pixels; floats must be from 0 to 1")
    if low < -ROUNDING or high > 1 + ROUNDING:
        raise ImageError(
            f"float pixels must be from 0 to 1, but these run from {low:.4g} to {high:.4g}; "
            "scale or clip them, or pass uint8"
        )
