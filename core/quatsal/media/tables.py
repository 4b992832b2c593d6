"""Per-frame results as CSV or JSON Lines."""

import csv
import io
import json
from typing import Any

from quatsal.media.frame import Frame
from quatsal.media.outputs import Output
from quatsal.result import Saliency

Row = dict[str, Any]

_HEAD = ("source", "frame", "time", "width", "height", "strength", "confidence")
_FIELDS = {"peak": ("x", "y", "value"), "region": ("x", "y", "width", "height", "area", "mass")}


def row_of(source: str, frame: Frame, result: Saliency, count: int) -> Row:
    """One frame's figures, with up to `count` peaks and as many regions, in frame pixels."""
    time = None if frame.time is None else round(frame.time, 6)
    figures = round(result.strength, 3), round(result.confidence, 3)
    row: Row = dict(zip(_HEAD, (source, frame.index, time, *frame.size, *figures), strict=True))
    row["peaks"] = [
        {"x": round(peak.x, 1), "y": round(peak.y, 1), "value": round(peak.value, 4)}
        for peak in result.peaks(count)
    ]
    row["regions"] = [
        dict(
            zip(
                _FIELDS["region"],
                (*region.box, round(region.area), round(region.mass, 4)),
                strict=True,
            )
        )
        for region in result.regions()[:count]
    ]
    return row


def _csv_header(count: int) -> str:
    numbered = (
        f"{kind}{number}_{name}"
        for kind, names in _FIELDS.items()
        for number in range(1, count + 1)
        for name in names
    )
    return ",".join([*_HEAD, *numbered]) + "\r\n"


def _csv_line(row: Row, count: int) -> str:
    cells = [row[name] for name in _HEAD]
    if cells[0].startswith(("=", "+", "-", "@", "\t", "\r")):
        cells[0] = "./" + cells[0]  # the same file, which a spreadsheet will not run as a formula
    for kind, names in _FIELDS.items():
        items = row[f"{kind}s"]
        cells += [value for item in items for value in item.values()]
        cells += [None] * (len(names) * (count - len(items)))
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()


class Table:
    """A CSV or JSON Lines file, by its extension, or JSON Lines on standard output for "-".

    Each row reaches the file as it is added.
    """

    def __init__(self, path: str, count: int, *, overwrite: bool = False) -> None:
        self._output = None if path == "-" else Output(path, overwrite=overwrite)
        self._csv = path.lower().endswith(".csv")
        self._count = count
        self._header = _csv_header(count)

    def add(self, row: Row) -> None:
        if self._output is None:
            print(json.dumps(row), flush=True)
            return
        text = self._header + _csv_line(row, self._count) if self._csv else json.dumps(row) + "\n"
        self._header = ""
        self._output.write(text.encode(errors="backslashreplace"))
        self._output.commit()

    def close(self) -> None:
        if self._output is not None:
            self._output.close()
