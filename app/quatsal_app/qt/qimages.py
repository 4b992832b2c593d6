"""Arrays as Qt images, without a copy."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from PyQt6.QtGui import QImage
from PyQt6.sip import voidptr

if TYPE_CHECKING:
    from quatsal.arrays import Bytes

_FORMATS = {
    (): QImage.Format.Format_Grayscale8,
    (3,): QImage.Format.Format_BGR888,
    (4,): QImage.Format.Format_RGB32,
}


def to_qimage(array: Bytes, *, writable: bool = False) -> QImage:
    """Wrap a grey, BGR or opaque BGRA array; BGRA is the fastest to draw.

    The image shares the array's memory and keeps it alive, but a copy that Qt holds on to (in a
    `QPixmap` or on the clipboard, say) does not: give those ``to_qimage(array).copy()``.
    Painting on a `writable` one changes the array, which must be contiguous and kept by the caller.
    """
    if not array.flags.c_contiguous:
        array = array.copy()
    height, width = array.shape[:2]
    pixels = cast(bytes, voidptr(array.ctypes.data) if writable else array.data)
    return QImage(pixels, width, height, array[0].nbytes, _FORMATS[array.shape[2:]])
