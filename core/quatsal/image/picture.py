"""A picture as sources give it: 8-bit, upright, with square pixels."""

from quatsal.arrays import Bytes
from quatsal.image.yuv import YuvImage

Picture = Bytes | YuvImage
Size = tuple[int, int]
"""Width, then height."""
Box = tuple[int, int, int, int]
"""x, y, width and height, in pixels."""


def size_of(picture: Picture) -> Size:
    return picture.shape[1], picture.shape[0]
