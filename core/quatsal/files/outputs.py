"""The one way that files are written: what was there stands until the new file is whole."""

import io
import itertools
import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from quatsal.errors import QuatsalError

Name = str | os.PathLike[str]

_LONGEST_STEM = 200
"""Bytes of a name that its partial file keeps, as a disk allows 255."""


class OutputError(QuatsalError, OSError):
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


def write_file(
    path: Name, data: bytes | str, *, overwrite: bool = False, inputs: Iterable[Name] = ()
) -> None:
    """Write a file whole or not at all. Text is written as UTF-8."""
    with Output(path, overwrite=overwrite, inputs=inputs, growing=False) as output:
        output.write(data.encode() if isinstance(data, str) else data)
        output.commit()


def numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """Names to try in turn: a.png, a-2.png, a-3.png and so on."""
    return (f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in itertools.count(1))


class Writer(ABC):
    """Whatever owns an output. A `with` block that ends in an exception leaves the old file."""

    @abstractmethod
    def close(self, *, whole: bool = True) -> None:
        """Finish. Only what is `whole` takes the place of an old file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        self.close(whole=kind is None)


class Output(Writer):
    """A file that is written beside `path`, and moved there when it is closed whole.

    One that is `growing` can be read after every `commit`, and is kept however the program ends:
    at `path` if nothing was there, and else as NAME.partial.EXT. A file with nothing committed is
    removed. While it is open, a second `Output` for the same file is refused.
    """

    def __init__(
        self,
        path: Name,
        *,
        overwrite: bool = False,
        inputs: Iterable[Name] = (),
        growing: bool = True,
    ) -> None:
        self.path = Path(path)
        self.saved: Path | None = None
        """Once it is closed, where what was committed is: `path`, or the partial file."""
        self._overwrite, self._growing = overwrite, growing
        self._position = self._size = self._committed = 0
        self._patches: list[tuple[int, bytes]] = []
        self._error: OSError | None = None
        self._old: io.FileIO | None = None
        check_outputs([path], overwrite=overwrite, inputs=inputs)
        # A link keeps pointing at its file, and a device is written to, never replaced.
        self._device = self.path.exists() and not self.path.is_file()
        linked = self.path.is_symlink() and not self._device
        self._target = self._working = (self.path.resolve() if linked else self.path).absolute()
        try:
            self._file = self._open()
        except OSError as error:
            if self._old:
                self._old.close()
            missing = isinstance(error, FileNotFoundError)
            cause = f"there is no folder {self.path.parent}" if missing else error.strerror
            raise OutputError(f"{path}: {cause}") from None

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
            raise self._failure(self._error)
        if not (self._device or os.fstat(self._file.fileno()).st_nlink or self._is_there()):
            raise self._removed()
        self._committed = self._size

    def close(self, *, whole: bool = True) -> None:
        """Raises `OutputError` if the file is whole, but cannot be found at `path` afterwards."""
        if self._file.closed:
            return
        whole = whole and self._error is None and self._committed > 0
        there = self._is_there()
        try:
            # Windows moves no file that is open.
            with self._file, self._old or self._file:
                # Waiting for the disk would double the time for a folder of small files.
                if whole and self._old and self._growing:
                    os.fsync(self._file.fileno())
            if whole and there and self._working != self._target:
                self._move()
        except OSError as error:
            raise self._failure(error) from None
        finally:
            placed = self._working == self._target
            if there and self._committed and (self._growing or placed):
                self.saved = self.path if placed else self._partial
            elif there and not self._device:
                self._working.unlink(missing_ok=True)
        if whole and not there:
            raise self._removed()

    def _open(self) -> io.FileIO:
        if self._device:
            return io.FileIO(self._target, "w")
        if self._overwrite and self._target.exists():
            self._old = _lock(io.FileIO(self._target, "r+"))
        elif self._growing:
            return _lock(io.FileIO(self._target, "x"))
        stem = os.fsencode(self._target.stem)[:_LONGEST_STEM].decode(errors="ignore")
        names = numbered(f"{'' if self._growing else '.'}{stem}.partial", self._target.suffix)
        while True:
            self._working = self._target.with_name(next(names))
            with suppress(FileExistsError):
                file = io.FileIO(self._working, "x")
                break
        with suppress(OSError):  # there may be no old file, or no permissions on this disk
            shutil.copymode(self._target, self._working)
        return file

    def _move(self) -> None:
        if not self._overwrite:
            self._target.touch(exist_ok=False)  # another run may have got there first
        self._working = self._working.replace(self._target)

    def _put(self, position: int, data: bytes) -> None:
        if self._error is not None or not data:
            return
        try:
            if position != self._size or self._file.seekable():
                self._file.seek(position)
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self._error = error

    @property
    def _partial(self) -> Path:
        return self._working if self.path.is_symlink() else self.path.with_name(self._working.name)

    def _is_there(self) -> bool:
        with suppress(OSError):
            return os.path.samestat(self._working.stat(), os.fstat(self._file.fileno()))
        return False

    def _removed(self) -> OutputError:
        return OutputError(f"{self.path}: the file was moved or removed while it was being written")

    def _failure(self, error: OSError) -> OutputError:
        where = f" as {self._partial}" if self._old else ""
        kept = f"; what was written before that is kept{where}"
        return OutputError(
            f"{self.path}: {error.strerror}{kept if self._committed and self._growing else ''}"
        )


def _lock(file: io.FileIO) -> io.FileIO:
    """Mark a file as being written, until it is closed or the program ends. Readers are let in."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(2**40)  # its locks bar readers, so this one lies past the data
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError) as error:
        file.close()
        raise OSError(error.errno, "another run is writing it") from None
    except OSError:
        pass  # some network disks have no locks; each run still has a file of its own
    return file


def _identity(path: Name) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino
