"""Opening whatever a user names as a source. Each kind's libraries load only when it is used."""

import math
import re
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from quatsal.errors import SettingsError
from quatsal.image.imagefile import IMAGE_SUFFIXES, is_animation
from quatsal.image.picture import Size
from quatsal.image.pixels import check_size
from quatsal.media.sources.addresses import is_address, without_secrets
from quatsal.media.sources.base import Source, SourceError
from quatsal.media.sources.photos import Photos, find_files

MAX_RATE = 1000
_CAMERA = re.compile(r"[0-9]{1,3}|/dev/(video\d+|v4l/.+)")


class Kind(NamedTuple):
    """A kind of source that is not a file."""

    claims: Callable[[Any], bool]
    """Whether what `open_source` was given names one."""
    opener: str
    """The "module:name" of a function of the name, rate and size, imported on first use."""


def _is_camera(spec: int | str | PathLike[str]) -> bool:
    if isinstance(spec, int):
        return True
    path = Path(spec)
    return bool(_CAMERA.fullmatch(fspath(spec))) and not (path.is_file() or path.is_dir())


def _is_screen(spec: int | str | PathLike[str]) -> bool:
    return isinstance(spec, str) and spec.partition(":")[0] == "screen"


KINDS = (
    Kind(_is_camera, "quatsal.media.sources.cameras:open_camera"),
    Kind(lambda spec: spec == "demo", "quatsal.media.sources.demo:Demo"),
    Kind(_is_screen, "quatsal.media.sources.screen:Screen"),
    Kind(lambda spec: is_address(str(spec)), "quatsal.media.sources.network.streams:open_stream"),
)
"""Whatever none of these claims is a video, a picture, a folder or a glob."""


def open_source(
    spec: int | str | PathLike[str], *, rate: float | None = None, size: Size | None = None
) -> Source:
    """Open a camera (index or device), video, stream address, image, folder, glob, ``"screen"``
    or ``"demo"``.

    `rate` (frames per second) and `size` (width, height) are asked of a camera and given to the
    demo scene. `rate` also paces the screen, a snapshot's address, and frames without timestamps:
    images, or a bare ``.h264`` file. Other videos and streams keep their own.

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
    if kind := _kind_of(spec):
        return resolve_name(kind.opener)(text, rate, size)
    files = find_files(text)
    if len(files) == 1 and not is_photo(files[0]):
        from quatsal.media.sources.decoding.video import open_video

        return open_video(files[0], rate)
    photos = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    if not photos:
        raise SourceError(f"{without_secrets(text)}: matches {len(files)} files, but no images")
    return Photos(photos[0].name if len(photos) == 1 else text, photos, rate)


def is_special(text: str) -> bool:
    """Whether `text` names one of `KINDS`, rather than files."""
    return _kind_of(text) is not None


def _kind_of(spec: int | str | PathLike[str]) -> Kind | None:
    return next((kind for kind in KINDS if kind.claims(spec)), None)


def is_photo(file: Path) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES and not is_animation(file)
