"""Scales a frame to the screen, so that painting it is a plain copy."""

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.image.yuv import YuvImage


def fit(picture: Bytes | YuvImage, size: tuple[int, int]) -> Bytes:
    """A new, opaque BGRA array of `size` (width, height), from a BGR array or decoded video."""
    if isinstance(picture, YuvImage):
        bgr = cv2.merge([_resize(plane, size) for plane in picture.planes])
        cv2.transform(bgr, picture.to_rgb[::-1] * np.array([1, 1, 1, 255], np.float32), bgr)
    else:
        bgr = _resize(picture, size)
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA), np.uint8)


def _resize(image: Bytes, size: tuple[int, int]) -> Bytes:
    # Bilinear sampling skips pixels below half size, and INTER_AREA is only fast for exact halves.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * rows, : 2 * columns]
        image = np.asarray(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(image, size))
