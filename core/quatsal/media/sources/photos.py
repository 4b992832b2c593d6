"""Images, folders and globs as a source."""

import glob
import re
from pathlib import Path

from quatsal.errors import ImageError
from quatsal.image.imagefile import IMAGE_SUFFIXES, read_image
from quatsal.media.frame import SLIDE_SECONDS, Frame
from quatsal.media.sources.addresses import without_secrets
from quatsal.media.sources.base import INSTANT, Source, SourceError


def find_files(text: str) -> list[Path]:
    """The file that `text` names, a folder's images or a glob's matches, in natural order."""
    path = Path(text).expanduser() if text.startswith("~/") else Path(text)
    if not text:
        raise SourceError("the source's name is empty")
    if path.is_dir():
        # Names with a leading dot include the "._photo.jpg" that macOS leaves on memory cards.
        found = [
            file
            for file in path.iterdir()
            if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith(".")
        ]
        cause = "no images in this folder"
    elif path.exists():
        return [path]
    else:
        found = [Path(name) for name in glob.iglob(str(path), recursive=True)]  # noqa: PTH207
        cause = "no file matches" if set(text) & set("*?") else "no such file or folder"
    if files := [file for file in found if not file.is_dir()]:
        return sorted(files, key=_natural)
    raise SourceError(f"{without_secrets(text)}: {cause}")


def _natural(path: Path) -> tuple[list[str | int], Path]:
    pieces = re.split(r"(\d+)", str(path.with_suffix("")).casefold())
    return [int(piece) if odd % 2 else piece for odd, piece in enumerate(pieces)], path


class Photos(Source):
    """Unrelated photographs or, with a `rate`, the frames of one video."""

    kind = "images"

    def __init__(self, name: str, files: list[Path], rate: float | None) -> None:
        super().__init__(name)
        self.files, self.rate = files, rate
        self._interval = 1 / rate if rate else SLIDE_SECONDS
        self.seekable = len(files) > 1
        self.duration = len(files) * self._interval
        self._next = 0
        self._exposure = None
        if rate:  # deep frames of one video are shown at the same levels
            from quatsal.image.levels import Exposure

            self._exposure = Exposure()
        self._first: Frame | None = None
        self._first = self.read()
        if self._first is None:
            others = f" (nor can the other {len(files) - 1} be read)" * (len(files) > 1)
            raise SourceError(self.problems[0] + others)

    def read(self, timeout: float | None = None) -> Frame | None:
        frame, self._first = self._first, None
        while frame is None and not self.ended and self._next < len(self.files):
            index, file = self._next, self.files[self._next]
            self._next += 1
            try:
                time = index / self.rate if self.rate else None
                image = read_image(file, self._exposure)
                frame = Frame(image, time, index, file.name, self._epoch)
            except ImageError as error:
                self._report(str(error))
        self.ended = self.ended or frame is None
        return None if self.ended else frame

    def _seek(self, time: float) -> None:
        self._first = None
        self._next = int(min((time + INSTANT) / self._interval, len(self.files) - 1))
