"""Decoded frames as a player shows them: upright, with square pixels, in standard range."""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from quatsal.arrays import Bytes
from quatsal.image.convert import MATRIX_TAGS, Matrix, planes_of, reformat, to_yuv420
from quatsal.image.imagefile import BACKDROP
from quatsal.image.picture import Picture, Size
from quatsal.image.pixels import check_size
from quatsal.image.yuv import YuvImage

if TYPE_CHECKING:
    from quatsal.image.levels import Exposure

_READY = {f"yuv{range_}{chroma}p" for range_ in ("", "j") for chroma in (420, 422, 444)}
_MATRICES: dict[int, Matrix] = {1: "bt709", 5: "bt601", 6: "bt601"}
_BT2020 = 9
_UNTAGGED = (2, 3)
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


class Display:
    """Turns one stream's decoded frames into pictures. Ordinary 8-bit video is not copied."""

    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self._pixel_aspect = float(pixel_aspect or 1)
        self._turn: tuple[bool, int, int] | None = None

    def __call__(self, frame: av.VideoFrame) -> Picture:
        size = max(round(frame.width * self._pixel_aspect), 1), frame.height
        check_size(*size)
        if self._turn is None:
            self._turn = _turn_of(frame)
        format = frame.format
        if frame.colorspace == _BT2020 and frame.color_primaries in _UNTAGGED:
            frame.color_primaries = ColorPrimaries.BT2020
        if frame.color_trc in _HDR or frame.color_primaries == ColorPrimaries.BT2020:
            from quatsal.media.sources.decoding.hdr import tone_map

            return self._upright(tone_map(frame, size))
        if format.name not in _READY and _may_be_raw(format):
            return self._upright(self._exposed(frame, size))
        if frame.colorspace in _UNTAGGED and not (format.is_rgb or format.has_palette):
            # Players take untagged video for BT.709 if it is high definition.
            high = frame.width >= 1280 or frame.height > 576
            frame.colorspace = MATRIX_TAGS["bt709" if high else "bt601"]
        if format.name not in _READY and (
            format.is_rgb or format.has_palette or len(format.components) != 3
        ):
            return self._upright(_flatten(frame, size))
        matrix = _MATRICES.get(frame.colorspace)
        if matrix is None or format.name not in _READY or size[0] != frame.width:
            matrix = matrix or "bt709"
            frame = to_yuv420(frame, matrix, size)
        y, u, v = planes = [self._upright(plane) for plane in planes_of(frame)]
        for plane in planes:
            plane.flags.writeable = False  # the decoder predicts later frames from this memory
        full_range = frame.color_range == ColorRange.JPEG or "j" in frame.format.name
        return YuvImage(y, u, v, matrix, full_range)

    @cached_property
    def _exposure(self) -> "Exposure":
        from quatsal.image.levels import Exposure

        return Exposure()

    def _exposed(self, frame: av.VideoFrame, size: Size) -> Bytes:
        import cv2

        grey = len(frame.format.components) == 1
        deep = reformat(frame, "gray16le" if grey else "bgr48le", size).to_ndarray()
        pixels = self._exposure.as_bytes(deep)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if grey else pixels, np.uint8)

    def _upright(self, pixels: Bytes) -> Bytes:
        assert self._turn is not None
        if self._turn == (False, 1, 1):
            return pixels
        import cv2

        transposed, across, down = self._turn
        turned = cv2.transpose(pixels) if transposed else pixels
        flip = {(-1, 1): 1, (1, -1): 0, (-1, -1): -1}.get((across, down))
        return np.asarray(turned if flip is None else cv2.flip(turned, flip), np.uint8)


def _may_be_raw(format: av.VideoFormat) -> bool:
    """Deep grey and 16-bit RGB hold a sensor's counts as often as a finished picture."""
    parts = format.components
    if len(parts) == 1:
        return parts[0].bits > 8
    return format.is_rgb and len(parts) == 3 and parts[0].bits == 16


def _turn_of(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to transpose, and then the direction of x and of y."""
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return False, 1, 1
    # The matrix takes the stored (p, q) to the shown (a p + c q, b p + d q).
    a, b, _, c, d = np.frombuffer(data, np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    return transposed, -1 if across < 0 else 1, -1 if down < 0 else 1


def _flatten(frame: av.VideoFrame, size: Size) -> Bytes:
    """BGR, with any transparency laid over the same backdrop as an image file's."""
    if not (frame.format.has_palette or any(part.is_alpha for part in frame.format.components)):
        return np.array(reformat(frame, "bgr24", size).to_ndarray(), np.uint8)
    import cv2

    pixels = reformat(frame, "bgra", size).to_ndarray()
    color = cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)
    if pixels[..., 3].min() < 255:
        alpha = pixels[..., 3] / np.float32(255)
        color = cv2.blendLinear(color, np.full_like(color, BACKDROP), alpha, 1 - alpha)
    return np.asarray(color, np.uint8)
