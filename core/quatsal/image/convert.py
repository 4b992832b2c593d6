"""Between arrays, `YuvImage` and FFmpeg's frames."""

import threading
from typing import Any, Literal

import quatsal.image.linking  # noqa: F401

# isort: split
import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from quatsal.arrays import Bytes
from quatsal.errors import ImageError
from quatsal.image.picture import Picture, Size, size_of
from quatsal.image.yuv import YuvImage

Matrix = Literal["bt601", "bt709"]
MATRIX_TAGS: dict[Matrix, int] = {"bt709": 1, "bt601": 6}
"""The codes of ITU-T H.273."""
SCALER_MATRICES = {"bt709": Colorspace.ITU709, "bt601": Colorspace.ITU601}

_PLANAR = {(1, 1): "yuv444p", (2, 1): "yuv422p", (2, 2): "yuv420p", (1, 2): "yuv440p"}
_PACKED = {1: "gray", 3: "bgr24", 4: "bgra"}
_per_thread = threading.local()


def reformat(frame: av.VideoFrame, format: str, size: Size | None, **colors: Any) -> av.VideoFrame:
    """Scale and convert in one pass, with a scaler that this thread keeps for each format."""
    scalers = vars(_per_thread)
    key = f"{frame.format.name} to {format}"
    if key not in scalers:
        scalers[key] = VideoReformatter()
    width, height = size or (None, None)
    return scalers[key].reformat(frame, width, height, format, threads=1, **colors)


def planes_of(frame: av.VideoFrame) -> list[Bytes]:
    """The planes of an 8-bit planar frame, without a copy."""
    return [
        np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
        for plane in frame.planes
    ]


def to_video_frame(picture: Picture) -> av.VideoFrame:
    """A copy of the picture, tagged with its colours."""
    width, height = size_of(picture)
    if not isinstance(picture, YuvImage):
        format = _PACKED.get(picture.shape[2] if picture.ndim == 3 else 1)
        if picture.dtype != np.uint8 or format is None or not picture.size:
            found = f"{picture.dtype} of shape {picture.shape}"
            raise ImageError(f"a picture must be uint8 grey, BGR or BGRA, not {found}")
        frame = av.VideoFrame(width, height, format)
        row, plane = picture.size // height, frame.planes[0]
        rows = np.frombuffer(plane, np.uint8).reshape(height, plane.line_size)  # type: ignore[call-overload]
        rows[:, :row] = picture.reshape(height, row)
        frame.color_range = ColorRange.JPEG
        return frame
    rows, columns = picture.u.shape
    frame = av.VideoFrame(width, height, _PLANAR[1 + (columns < width), 1 + (rows < height)])
    for target, source in zip(planes_of(frame), picture.planes, strict=True):
        if target.shape != source.shape:
            import cv2

            source = cv2.resize(source, size_of(target))  # type: ignore[assignment]
        target[:] = source
    frame.colorspace = MATRIX_TAGS[picture.matrix]
    frame.color_range = ColorRange.JPEG if picture.full_range else ColorRange.MPEG
    return frame


def to_bgr(picture: Picture, size: Size | None = None, *, alpha: bool = False) -> Bytes:
    """A new BGR array (with `alpha`, opaque BGRA), scaled to `size` in the same pass."""
    frame = reformat(to_video_frame(picture), "bgra" if alpha else "bgr24", size)
    return np.ascontiguousarray(frame.to_ndarray(), np.uint8)


def to_yuv420(frame: av.VideoFrame, matrix: Matrix, size: Size | None = None) -> av.VideoFrame:
    """The frame as limited-range 4:2:0, which every player takes."""
    colors = {"dst_colorspace": SCALER_MATRICES[matrix], "dst_color_range": ColorRange.MPEG}
    return reformat(frame, "yuv420p", size, **colors)


def resized(picture: Picture, size: Size) -> Picture:
    """The picture at another size, and of the same kind."""
    if size == size_of(picture):
        return picture
    if not isinstance(picture, YuvImage):
        return to_bgr(picture, size)
    y, u, v = planes_of(to_yuv420(to_video_frame(picture), picture.matrix, size))
    return YuvImage(y, u, v, picture.matrix)
