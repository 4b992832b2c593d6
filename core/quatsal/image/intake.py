"""Whatever a caller passes as a picture, as one kind of array."""

import sys
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from quatsal.errors import ImageError
from quatsal.image.pixels import WHITE, Pixels, check_size
from quatsal.image.yuv import YuvImage

if TYPE_CHECKING:
    from PIL.Image import Image

ImageLike: TypeAlias = "Pixels | YuvImage | str | PathLike[str] | Image"


def as_frame(picture: ImageLike, order: str) -> Pixels | YuvImage:
    """As `as_pixels`, but a `YuvImage` stays as it is."""
    return picture if isinstance(picture, YuvImage) else as_pixels(picture, order)


def as_pixels(picture: ImageLike, order: str) -> Pixels:
    """Give `picture` as an array of (rows, columns, 1, 3 or 4) in `order`, of a type in `WHITE`."""
    if type(picture) is np.ndarray:
        array = picture
    elif isinstance(picture, str | PathLike) or is_pillow(picture):
        from quatsal.image.imagefile import read_pixels  # Pillow loads only if it is needed

        return read_pixels(picture)[..., :: 1 if order == "bgr" else -1]  # type: ignore[arg-type]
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


def is_pillow(picture: object) -> bool:
    """Without the cost of importing Pillow: if nobody has, this is no image of its."""
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(picture, pillow.Image)
