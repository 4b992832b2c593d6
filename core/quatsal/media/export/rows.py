"""Rows as CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from quatsal.errors import SettingsError
from quatsal.files.outputs import Output, Writer
from quatsal.files.spreadsheet import inert
from quatsal.media.export.inputs import Input
from quatsal.media.frame import Frame

R = TypeVar("R")
Row = Mapping[str, Any]

_SUFFIXES = (".csv", ".jsonl", ".ndjson")
_ROWS_AT_ONCE = 16


def suffix_of(name: str) -> str:
    """An output's extension in lower case, or nothing if it names a folder."""
    folder = name.endswith(("/", "\\")) or Path(name).is_dir()
    return "" if folder else Path(name).suffix.lower()


def split_outputs(outputs: Iterable[str], what: str) -> tuple[list[str], str | None]:
    """The tables among `outputs`, and the one place where `what`, such as "maps", go."""
    names = {Path(name).resolve(): name for name in outputs}.values()
    tables = [name for name in names if name == "-" or suffix_of(name) in _SUFFIXES]
    places = [name for name in names if name not in tables]
    if len(places) > 1:
        raise SettingsError(f"{what} go to one place, not to both {places[0]} and {places[1]}")
    return tables, places[0] if places else None


class Table(Writer):
    """A CSV or JSON Lines file, by its extension, or JSON Lines on standard output for "-".

    In CSV, a list such as `{"peaks": [{"x": 1}]}` fills `columns` such as `peak1_x`.
    """

    def __init__(self, path: str, columns: Sequence[str], *, overwrite: bool = False) -> None:
        self.output = None if path == "-" else Output(path, overwrite=overwrite)
        self._columns = columns if path.lower().endswith(".csv") else None
        self._header = [columns]

    def add(self, rows: Iterable[Row]) -> None:
        """The rows are in the file when this returns."""
        text = io.StringIO()
        if self._columns:
            cells = (map(dict(_cells(row)).get, self._columns) for row in rows)
            csv.writer(text).writerows([*self._header, *cells])
            self._header = []
        else:
            text.writelines(f"{json.dumps(row)}\n" for row in rows)
        if self.output is None:
            print(text.getvalue(), end="", flush=True)
        else:
            self.output.write(text.getvalue().encode(errors="backslashreplace"))
            self.output.commit()

    def close(self, *, whole: bool = True) -> None:
        if self.output is not None:
            self.output.close(whole=whole)


def head_of(source: str, frame: Frame) -> Row:
    """The columns with which a frame's row begins."""
    return {"source": source, "frame": frame.index, "time": frame.time and round(frame.time, 6)}


class RowSink(Generic[R]):
    """Adds `describe(head, result)` to tables, which stay open for the next input.

    A file's rows are made in runs, which is cheaper, as decoding empties the processor's caches.
    """

    def __init__(
        self, tables: Sequence[Table], item: Input, describe: Callable[[Row, R], Row]
    ) -> None:
        self._tables, self._source, self._describe = tables, item.name, describe
        self._run = _ROWS_AT_ONCE if item.files else 1
        self._waiting: list[tuple[Row, R]] = []

    def write(self, frame: Frame, result: R) -> None:
        if self._tables:
            self._waiting.append((head_of(self._source, frame), result))
        if len(self._waiting) == self._run:
            self.close()

    def close(self) -> None:
        waiting, self._waiting = self._waiting, []
        if rows := [self._describe(*pair) for pair in waiting]:
            for table in self._tables:
                table.add(rows)


def _cells(row: Row) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from ((f"{key[:-1]}{number}_{name}", cell) for name, cell in item.items())
        else:
            yield key, inert(key, value)
