"""Output files that replace nothing by accident, and stay whole when the disk fills."""

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

from quatsal.errors import QuatsalError

Name = str | os.PathLike[str]


class OutputError(QuatsalError):
    """An output that may not, or cannot, be written."""


def check_outputs(paths: Iterable[Name], *, overwrite: bool, inputs: Iterable[Name] = ()) -> None:
    """Refuse an output that is one of `inputs` under any name, or that exists."""
    existing = {_identity(path): path for path in paths if Path(path).exists()}
    if not existing:
        return
    for source in inputs:
        if Path(source).exists() and (path := existing.get(_identity(source))):
            raise OutputError(f"{path} is an input, and is never overwritten; choose another name")
    if not overwrite:
        path, *others = existing.values()
        subject = f"{path} and {len(others)} more outputs exist" if others else f"{path} exists"
        raise OutputError(f"{subject}; choose another name, or give --overwrite")


def create(path: Name, *, overwrite: bool = False, inputs: Iterable[Name] = ()) -> BinaryIO:
    """Open an ordinary file for writing, if `check_outputs` allows it."""
    check_outputs([path], overwrite=overwrite, inputs=inputs)
    return Path(path).open("wb" if overwrite else "xb")


def _identity(path: Name) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino


class Output:
    """A file that grows by whole records: after a failed write, it is as `commit` last left it.

    A file that it replaces is kept until the first write, and one that stays empty is removed.
    """

    def __init__(self, path: Name, *, overwrite: bool = False, inputs: Iterable[Name] = ()) -> None:
        self.path = Path(path)
        check_outputs([path], overwrite=overwrite, inputs=inputs)
        self._replaces = overwrite and self.path.exists()
        try:
            self._file = io.FileIO(self.path, "r+" if self._replaces else "x")
        except FileNotFoundError:
            raise OutputError(f"{path}: there is no folder {self.path.parent}") from None
        except OSError as error:
            raise OutputError(f"{path}: {error.strerror}") from None
        self._position = self._size = self._committed = 0
        self._patches: list[tuple[int, bytes]] = []
        self._error: OSError | None = None

    def write(self, data: bytes) -> int:
        """Never raises, as FFmpeg calls it; `commit` reports a failure."""
        # Changes to what is committed, such as a header, wait until the data they describe is safe.
        old = min(max(self._committed - self._position, 0), len(data))
        if old:
            self._patches.append((self._position, data[:old]))
        self._put(self._position + old, data[old:])
        self._position += len(data)
        self._size = max(self._size, self._position)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def commit(self) -> None:
        """Keep all that was written since the last commit or, raising `OutputError`, none of it."""
        for position, data in self._patches:
            self._put(position, data)
        self._patches.clear()
        if self._error is not None:
            with suppress(OSError):
                self._file.truncate(self._committed)
            kept = "; what was written before that is kept" if self._committed else ""
            raise OutputError(f"{self.path}: {self._error.strerror}{kept}")
        self._committed = self._size

    def close(self) -> None:
        if not self._file.closed:
            self._file.close()
            if not self._committed and not self._replaces:
                self.path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _put(self, position: int, data: bytes) -> None:
        if self._error is not None or not data:
            return
        try:
            if not self._size and self.path.is_file():
                self._file.truncate(0)
            self._file.seek(position)
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self._error = error
