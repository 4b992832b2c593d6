"""Reads a user's own study: tables of image, x, y from an eye tracker or a spreadsheet."""

import csv
import io
import itertools
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from charset_normalizer import from_bytes

from quatsal.evaluation.data.published import RawStudy
from quatsal.evaluation.data.samples import DatasetError, Doubles

if TYPE_CHECKING:
    from _csv import Reader

SUFFIXES = (".csv", ".tsv", ".txt", ".xls")
"""EyeLink gives its tab-separated reports the last."""
MAX_BYTES = 2**29
_HEADER_WITHIN = 200

# Patterns for a heading without its unit, spaces or punctuation; an earlier one is preferred.
_POSITION = (
    "{}",
    "(current)?fix(ation)?(point|pos|position)?{}",
    "(gaze|pos|position)(point)?{}",
    "{}(pos|position|coord|coordinate|px|pixels?)",
)
_HEADINGS = {
    "image": (
        "(image|img|picture|photo)(file)?(name|path)?",
        "(presented)?media(name)?",
        "(presented)?(stimulus|stimuli|stim)(file)?(name)?",
        "file(name)?|(image|img)id",
    ),
    "x": tuple(pattern.format("x") for pattern in _POSITION),
    "y": tuple(pattern.format("y") for pattern in _POSITION),
    "subject": (
        "(subject|subj|participant|observer|viewer)(id|name|number|nr|no)?",
        "recordingsessionlabel",
    ),
}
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
                self._header = next(self._split([line[:65_536].strip("\ufeff\n")]), [])
                self._columns = self._find_columns()
                if {"image", "x", "y"} <= self._columns.keys():
                    return
        raise NotATableError(f"{path}: no header row with the columns image, x and y")

    def _split(self, lines: Iterable[str]) -> "Reader":
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)

    def _find_columns(self) -> dict[str, list[int]]:
        words = [re.sub(r"[(\[].*?[)\]]|[\W_]", "", cell.lower()) for cell in self._header]
        columns = {}
        for role, patterns in _HEADINGS.items():
            for pattern in reversed(patterns):
                if found := [at for at, word in enumerate(words) if re.fullmatch(pattern, word)]:
                    columns[role] = found
        return columns

    def _column(self, role: str) -> int:
        first, *others = self._columns[role]
        if others and role != "subject":
            names = " and ".join(repr(self._header[at]) for at in self._columns[role])
            raise DatasetError(f"{self.path}: {names} could each be {role}; keep only one")
        return first

    def read(self, left_out: Counter[str]) -> dict[tuple[str, str], Doubles]:
        """The (n, 2) positions by image and subject; NaN where the tracker had none."""
        image, x, y = map(self._column, ("image", "x", "y"))
        subject = self._column("subject") if "subject" in self._columns else None
        width, numbers = len(self._header), _Numbers()
        trials: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
        rows, last = self._split(self._lines), 0
        try:
            for row in rows:
                line, last = last + 1, rows.line_num
                if last > line and "".join(row).count(self._delimiter) >= width - 1:
                    raise self._error(line, _OPEN_QUOTE)  # it has swallowed the rows after it
                if len(row) < 2 or (row[0].startswith("#") and len(row) != width):
                    continue  # a remark
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise ValueError(f"{len(row)} cells, but the header has {width}")
                    row += [""] * (width - len(row))
                if row[x] == self._header[x] or _UNIT.fullmatch(row[x]):
                    continue
                if name := row[image].strip():
                    who = self.path.name if subject is None else row[subject].strip().casefold()
                    trial = trials[name, who]
                    trial.append(numbers.read(row[x], trial, line))
                    trial.append(numbers.read(row[y], trial, line))
                elif any(map(str.isdigit, row[x])):
                    left_out["without an image name"] += 1
        except ValueError as error:
            raise self._error(last, str(error)) from None
        except csv.Error:  # a cell of more than 128 KiB
            raise self._error(last + 1, _OPEN_QUOTE) from None
        if doubt := numbers.settle():
            raise self._error(*doubt)
        return {key: np.array(values).reshape(-1, 2) for key, values in trials.items()}

    def _error(self, line: int, message: str) -> DatasetError:
        return DatasetError(f"{self.path}, line {self._header_line + line}: {message}")


class _Numbers:
    """Reads coordinates with a decimal point or comma, and perhaps a thousands mark.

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


def read_study(folder: Path, tables: Sequence[FixationTable]) -> RawStudy:
    """Join tables. One that has no subject column is taken as one subject's."""
    recording = RawStudy(folder.resolve().name, folder, defaultdict(list), published=False)
    trials: dict[tuple[str, str], list[Doubles]] = defaultdict(list)
    for table in tables:
        for (image, subject), points in table.read(recording.left_out).items():
            trials[normalize("NFKC", image), subject].append(points)
    for (image, _), parts in sorted(trials.items()):
        recording.scanpaths[image].append(np.concatenate(parts))
    # Several trackers give shares of the width and height, and stray a little beyond them.
    sizes = np.abs(np.concatenate([np.empty((0, 2)), *itertools.chain(*trials.values())]))
    recording.relative = bool(np.sum((sizes > 0) & (sizes <= 1)) > 3 * np.sum(sizes > 1))
    return recording
