"""A video's maps as a folder of numbered pictures."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from quatsal.files.outputs import Output, OutputError, Writer, numbered
from quatsal.media.export.maps import MapStyle
from quatsal.media.frame import Frame
from quatsal.media.steady import Steady
from quatsal.result.saliency import Saliency


def frames_in(folder: Path, suffix: str) -> list[Path]:
    """The files that are named as frames are."""
    files = folder.glob(f"*{suffix}")
    return sorted(file for file in files if re.fullmatch("[1-9]?[0-9]{6}", file.stem))


class FrameFolder(Writer):
    """A sink. The frames of an earlier run are replaced as a set, once the new set is `whole`.

    Until then the new ones go into a folder named "partial" among them.
    """

    def __init__(
        self,
        path: Path,
        suffix: str,
        style: MapStyle,
        whole: Callable[[], bool],
        *,
        overwrite: bool,
    ) -> None:
        self.path = path
        self.saved: Path | None = None
        """The folder that holds the new frames."""
        self._suffix, self._style, self._whole, self._overwrite = suffix, style, whole, overwrite
        self._steady = Steady() if style.steady else None
        self._claim = ExitStack()
        self._old: list[Path] = []

    def write(self, frame: Frame, result: Saliency) -> None:
        folder = self.saved = self.saved or self._begin()
        if self._steady:
            result = self._steady(result, frame.time)
        self._style.save(folder / f"{frame.index:06}{self._suffix}", frame, result, overwrite=False)

    def close(self, *, whole: bool = True) -> None:
        with self._claim:
            if self.saved and self._old and whole and self._whole():
                new = {f.replace(self.path / f.name) for f in frames_in(self.saved, self._suffix)}
                for file in set(self._old) - new:
                    file.unlink(missing_ok=True)
                self.saved.rmdir()
                self.saved, self._old = self.path, []

    def _begin(self) -> Path:
        self.path.mkdir(exist_ok=True)
        claim = self.path / ".writing"
        try:
            # It stays empty, and only keeps a second run out.
            lock = Output(claim, overwrite=True)
        except OutputError as error:
            raise OutputError(str(error).replace(str(claim), str(self.path))) from None
        self._claim.callback(claim.unlink, missing_ok=True)
        self._claim.enter_context(lock)
        self._old = frames_in(self.path, self._suffix) if self._overwrite else []
        if not self._old:
            return self.path
        partial = next(p for name in numbered("partial") if not (p := self.path / name).exists())
        partial.mkdir()
        return partial
