"""What counts as a picture."""

import sys
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from quatsal.errors import ImageError
from quatsal.yuv import YuvImage

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[Any]
Picture: TypeAlias = "Pixels | YuvImage | str | PathLike[str] | Image"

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


def as_pixels(picture: Picture, order: str) -> Pixels:
    """Give `picture` as an array of (rows, columns, 1, 3 or 4) in `order`, of a type in `WHITE`."""
    if type(picture) is np.ndarray:
        array = picture
    elif isinstance(picture, str | PathLike) or _is_pillow(picture):
        from quatsal.imagefile import read_image

        return read_image(picture)[..., :: 1 if order == "bgr" else -1]  # type: ignore[arg-type]
    elif hasattr(picture, "__array__"):
        array = np.asarray(picture)
    else:
        kind = "None" if picture is None else type(picture).__name__
        raise ImageError(f"a picture must be an array, a path or a Pillow image, not {kind}")

    if array.ndim == 2:
        array = array[..., None]
    shape = array.shape
    if len(shape) != 3 or not 1 <= shape[2] <= 4:
        raise ImageError(
            "a picture's shape must be (height, width) or (height, width, 1 to 4 channels), "
            f"not {shape}"
        )
    check_size(shape[1], shape[0])
    if shape[2] == 2:
        array = array[..., :1]
    if array.dtype in WHITE:
        return array
    if array.dtype.kind in "bf":
        return array.astype(np.float32)
    if array.dtype.newbyteorder() in WHITE:
        return array.astype(array.dtype.newbyteorder())
    raise ImageError(f"pixels must be uint8, uint16 or floats from 0 to 1, not {array.dtype}")


def _is_pillow(picture: object) -> bool:
    """Without the cost of importing Pillow: if nobody has, this is no image of its."""
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(picture, pillow.Image)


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
