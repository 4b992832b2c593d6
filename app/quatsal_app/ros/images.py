"""The pixels of a sensor_msgs/Image, without cv_bridge."""

import re
from typing import Any

import cv2
import numpy as np

from quatsal.errors import ImageError
from quatsal.image.picture import Picture
from quatsal.image.yuv import YuvImage

_CHANNELS = {"mono": 1, "bgr": 3, "rgb": 3, "bgra": 4, "rgba": 4}
_CONVERSIONS = {
    "rgb": cv2.COLOR_RGB2BGR,
    "rgba": cv2.COLOR_RGBA2BGR,
    # OpenCV names a mosaic by its second row's second and third cells, ROS by its first four.
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_PACKED = {"yuv422": "uyvy", "uyvy": "uyvy", "yuv422_yuy2": "yuyv", "yuyv": "yuyv"}
_ALIASES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16"}
_ALIASES |= {"16uc3": "bgr16", "16uc4": "bgra16"}


def picture_of(message: Any) -> Picture:
    """A BGR or grey array, or YUV planes; a view of the message's bytes where it can be."""
    encoding = message.encoding.lower()
    encoding = _ALIASES.get(encoding, encoding)
    if order := _PACKED.get(encoding):
        pairs = _rows(message, "u1", 2)[:, : message.width // 2 * 2].reshape(message.height, -1)
        planes = (pairs[:, order.index(name) :: 2 if name == "y" else 4] for name in "yuv")
        y, u, v = map(np.ascontiguousarray, planes)
        return YuvImage(y, u, v, "bt601")
    match = re.fullmatch(r"([a-z_]+)(8|16)", encoding)
    if not match or match[1] not in _CHANNELS | _CONVERSIONS:
        known = "mono, rgb, bgr, rgba, bgra or bayer in 8 or 16 bits, yuv422 or yuv422_yuy2"
        raise ImageError(f"cannot read the encoding {message.encoding!r}; send {known}")
    layout, depth = match[1], f"u{int(match[2]) // 8}"
    pixels = _rows(message, "<>"[bool(message.is_bigendian)] + depth, _CHANNELS.get(layout, 1))
    pixels = pixels.astype(depth, copy=False)
    return cv2.cvtColor(pixels, _CONVERSIONS[layout]) if layout in _CONVERSIONS else pixels


def _rows(message: Any, kind: str, channels: int) -> Any:
    width, height, step, item = message.width, message.height, message.step, np.dtype(kind).itemsize
    if min(width, height) < 2:
        raise ImageError(f"an image of {width}x{height} pixels is too small")
    if step < width * channels * item or len(message.data) < height * step:
        found = f"{len(message.data)} bytes in rows of {step}"
        raise ImageError(f"{found} do not hold a {width}x{height} {message.encoding} image")
    strides = step, channels * item, item
    pixels: Any = np.ndarray((height, width, channels), kind, message.data, strides=strides)
    return pixels[..., 0] if channels == 1 else pixels
