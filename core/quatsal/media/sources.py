"""Opening whatever a user names as a source. Each kind's libraries load only when it is used."""

import math
import re
from os import PathLike, fspath
from pathlib import Path

from quatsal.errors import SettingsError
from quatsal.imagefile import IMAGE_SUFFIXES, is_animation
from quatsal.media.addresses import is_address, without_secrets
from quatsal.media.frame import Size
from quatsal.media.photos import Photos, find_files
from quatsal.media.source import Source, SourceError
from quatsal.pixels import check_size

__all__ = ["Source", "SourceError", "is_photo", "is_special", "open_source"]

MAX_RATE = 1000
_CAMERA = re.compile(r"[0-9]{1,3}|/dev/(video\d+|v4l/.+)")


def open_source(
    spec: int | str | PathLike[str], *, rate: float | None = None, size: Size | None = None
) -> Source:
    """Open a camera (index or device), video, stream address, image, folder, glob or ``"demo"``.

    `rate` (frames per second) and `size` (width, height) are asked of a camera and given to the
    demo scene. With a `rate`, images are frames of one video. Videos and streams keep their own.

    >>> with open_source("demo", size=(320, 180)) as source:
    ...     next(source).image.shape
    (180, 320, 3)
    """
    if rate is not None and not (math.isfinite(rate) and 0.001 <= rate <= MAX_RATE):
        raise SettingsError(f"the frame rate must be from 0.001 to {MAX_RATE}, not {rate:g}")
    if size is not None:
        if min(size) < 1:
            raise SettingsError(f"a frame must be at least 1x1, not {size[0]}x{size[1]}")
        check_size(*size)
    text = str(spec) if isinstance(spec, int) else fspath(spec)
    if isinstance(spec, int) or _is_camera(text):
        from quatsal.media.cameras import CameraSource

        return CameraSource(text if text.startswith("/") else int(text), rate, size)
    if spec == "demo":
        from quatsal.media.demo import Demo

        return Demo(rate, size)
    if is_address(text):
        from quatsal.media.streams import open_stream

        return open_stream(text)
    files = find_files(text)
    if len(files) == 1 and not is_photo(files[0]):
        from quatsal.media.video import open_video

        return open_video(files[0])
    photos = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    if not photos:
        raise SourceError(f"{without_secrets(text)}: matches {len(files)} files, but no images")
    return Photos(photos[0].name if len(photos) == 1 else text, photos, rate)


def is_special(text: str) -> bool:
    """Whether `text` names a camera, a stream or the demo scene, rather than files."""
    return text == "demo" or is_address(text) or _is_camera(text)


def is_photo(file: Path) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES and not is_animation(file)


def _is_camera(text: str) -> bool:
    return bool(_CAMERA.fullmatch(text)) and not (Path(text).is_file() or Path(text).is_dir())
