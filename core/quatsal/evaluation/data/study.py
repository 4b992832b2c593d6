"""Reads a user's own study: tables of image, x, y from an eye tracker or a spreadsheet."""

import csv
import io
import itertools
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from charset_normalizer import from_bytes

from quatsal.evaluation.data.headings import Headings
from quatsal.evaluation.data.published import RawStudy
from quatsal.evaluation.data.samples import DatasetError, Doubles

if TYPE_CHECKING:
    from _csv import Reader

SUFFIXES = (".csv", ".tsv", ".txt", ".xls")
"""EyeLink gives its tab-separated reports the last."""
COLUMNS = "image, x and y, or video, x, y and a time"
MAX_BYTES = 2**29
_HEADER_WITHIN = 200
_NO_VALUE = {"", ".", "-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null", "none"}
_UNIT = re.compile(r"\W*(px|pixels?)\W*", re.IGNORECASE)
_GROUPING = re.compile(r"[ '\u2019](?=\d{3}\b)")
_OPEN_QUOTE = "a quotation mark is not closed"
_AMBIGUOUS = re.compile(r"[-+]?[1-9]([.,])\d{3}")


class NotATableError(DatasetError):
    """A text file without the columns of a table of fixations."""


class FixationTable:
    """A table whose header has been found. It may follow a title, and any column may be first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.stat().st_size > MAX_BYTES:
            raise DatasetError(f"{path}: larger than {MAX_BYTES >> 20} MiB; export fixations only")
        text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        self._lines = io.StringIO(str(text or ""), newline=None)
        for number, line in enumerate(itertools.islice(self._lines, _HEADER_WITHIN), 1):
            for delimiter in ",;\t| ":
                self._header_line, self._delimiter = number, delimiter
                self.headings = Headings(next(self._split([line[:65_536].strip("\ufeff\n")]), []))
                if {"image", "x", "y"} <= self.headings.columns.keys():
                    self._body = self._lines.tell()
                    return
        raise NotATableError(f"{path}: no header row with the columns {COLUMNS}")

    def _split(self, lines: Iterable[str]) -> "Reader":
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)

    def _column(self, role: str) -> int:
        first, *others = found = self.headings.columns[role]
        if others and role != "subject":
            names = " and ".join(repr(self.headings.cells[at]) for at in found)
            raise DatasetError(f"{self.path}: {names} could each be {role}; keep only one")
        return first

    def names(self) -> set[str]:
        """The pictures or videos that it speaks of."""
        image = self._column("image")
        return {row[image].strip() for _, row in self._rows()} - {""}

    def read(self, left_out: Counter[str], timing: Iterable[str]) -> dict[tuple[str, str], Doubles]:
        """By image and subject, rows of x, y and the roles in `timing`; NaN where there is none."""
        headings, numbers = self.headings, _Numbers()
        placement = ("left", "top", "width", "height") if headings.placed else ()
        image, *wanted = map(self._column, ("image", "x", "y", *timing, *placement))
        subject, valid = (
            self._column(role) if role in headings.columns else None
            for role in ("subject", "valid")
        )
        trials: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
        for line, row in self._rows():
            if name := row[image].strip():
                who = self.path.name if subject is None else row[subject].strip().casefold()
                if valid is not None and row[valid].strip() == "0":
                    row[wanted[0]] = ""
                trial = trials[name, who]
                try:
                    for column in wanted:
                        trial.append(numbers.read(row[column], trial, line))
                except ValueError as error:
                    raise self._error(line, str(error)) from None
            elif any(map(str.isdigit, row[wanted[0]])):
                left_out["without an image name"] += 1
        if doubt := numbers.settle():
            raise self._error(*doubt)
        found = {key: np.array(values).reshape(-1, len(wanted)) for key, values in trials.items()}
        for key, rows in found.items() if placement else ():
            with np.errstate(all="ignore"):
                rows[:, :2] = (rows[:, :2] + 0.5 - rows[:, -4:-2]) / rows[:, -2:]
            found[key] = rows[:, :-4]
        return found

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data, as wide as the header, with its line's number below that."""
        self._lines.seek(self._body)
        header, x = self.headings.cells, self._column("x")
        width, rows, last = len(header), self._split(self._lines), 0
        try:
            for row in rows:
                line, last = last + 1, rows.line_num
                if last > line and "".join(row).count(self._delimiter) >= width - 1:
                    raise self._error(line, _OPEN_QUOTE)  # it has swallowed the rows after it
                if len(row) < 2 or (row[0].startswith("#") and len(row) != width):
                    continue  # a remark
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise self._error(last, f"{len(row)} cells, but the header has {width}")
                    row += [""] * (width - len(row))
                if row[x] != header[x] and not _UNIT.fullmatch(row[x]):
                    yield line, row
        except csv.Error:  # a cell of more than 128 KiB
            raise self._error(last + 1, _OPEN_QUOTE) from None

    def _error(self, line: int, message: str) -> DatasetError:
        return DatasetError(f"{self.path}, line {self._header_line + line}: {message}")


class _Numbers:
    """Reads numbers with a decimal point or comma, and perhaps a thousands mark.

    Whether 1,024 is near the left edge or far from it is settled by the table's other numbers.
    """

    def __init__(self) -> None:
        self._decimal_marks: set[str] = set()
        self._doubtful: list[tuple[array[float], int, str, int]] = []

    def read(self, cell: str, into: "array[float]", line: int) -> float:
        if cell.isdecimal():
            return float(cell)
        text = normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
        text = text.strip().lower().removesuffix("px").strip()
        if text in _NO_VALUE:
            return math.nan
        text = _GROUPING.sub("", text)
        mark = "," if text.rfind(",") > text.rfind(".") else "."
        if _AMBIGUOUS.fullmatch(text):
            self._doubtful.append((into, len(into), text, line))
        elif mark in text:
            self._decimal_marks.add(mark)
        try:
            return float(text.replace("." if mark == "," else ",", "").replace(",", "."))
        except ValueError:
            raise ValueError(f"{cell[:40]!r} is not a number") from None

    def settle(self) -> tuple[int, str] | None:
        """Correct the numbers that had a thousands mark, or return a line and what is unclear."""
        for values, at, text, line in self._doubtful:
            if len(self._decimal_marks) != 1:
                whole = text[:-4] + text[-3:]
                return line, f"is {text} about {text[:-4]}, or {whole}? Write {text}0 or {whole}"
            if text[-4] not in self._decimal_marks:
                values[at] = round(values[at] * 1000)
        return None


def find_tables(folder: Path) -> list[FixationTable]:
    """The tables of fixations in a folder or, if it has none, in the folders just inside it."""
    for pattern in ("[!.]*", "[!.]*/[!.]*"):
        tables = []
        for path in sorted(folder.glob(pattern)):
            if path.suffix.lower() in SUFFIXES and path.is_file():
                with suppress(NotATableError):
                    tables.append(FixationTable(path))
        if tables:
            return tables
    return []


def read_study(folder: Path, tables: Sequence[FixationTable], *, videos: bool) -> RawStudy:
    """Join tables. One that has no subject column is taken as one subject's."""
    first = tables[0].headings
    study = RawStudy(
        folder.resolve().name, folder, defaultdict(list), tables=[t.path for t in tables]
    )
    study.coordinates, study.timing = first.coordinates, first.timing if videos else {}
    study.has_subjects = len(tables) > 1 or "subject" in first.columns
    if videos and not study.timing:
        raise DatasetError(
            f"{tables[0].path}: gaze on videos needs the columns start and duration, or time, or "
            "frame, counted from each video's start"
        )
    trials: dict[tuple[str, str], list[Doubles]] = defaultdict(list)
    for table in tables:
        headings = table.headings
        if headings.coordinates != first.coordinates or (
            videos and headings.timing != first.timing
        ):
            raise DatasetError(
                f"{tables[0].path} and {table.path} give positions or times in different ways"
            )
        for (image, subject), points in table.read(study.left_out, study.timing).items():
            trials[normalize("NFKC", image), subject].append(points)
    for (image, _), parts in sorted(trials.items()):
        study.scanpaths[image].append(np.concatenate(parts))
    if study.coordinates.shares is None:
        # Several trackers give shares of the width and height, and stray a little beyond them.
        positions = (rows[:, :2] for rows in itertools.chain(*trials.values()))
        sizes = np.abs(np.concatenate([np.empty((0, 2)), *positions]))
        shares = np.sum((sizes > 0) & (sizes <= 1)) > 3 * np.sum(sizes > 1)
        study.coordinates = study.coordinates._replace(shares=bool(shares))
    return study
