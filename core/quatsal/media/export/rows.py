"""Per-frame results as CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from quatsal.files.outputs import Output
from quatsal.files.spreadsheet import inert
from quatsal.result.saliency import Saliency

_HEAD = ("source", "frame", "time", "width", "height", "strength", "confidence")
_PEAK = ("x", "y", "value")
_REGION = ("x", "y", "width", "height", "area", "mass")


class Row(NamedTuple):
    source: str
    frame: int
    time: float | None
    result: Saliency


class Table:
    """A CSV or JSON Lines file, by its extension, or JSON Lines on standard output for "-".

    A row has up to `count` peaks and as many regions, in frame pixels.
    """

    def __init__(self, path: str, count: int, *, overwrite: bool = False) -> None:
        self._output = None if path == "-" else Output(path, overwrite=overwrite)
        self._count = count
        self._text = io.StringIO()
        self._csv = csv.writer(self._text) if path.lower().endswith(".csv") else None
        if self._csv:
            numbers = range(1, count + 1)
            peaks = (f"peak{number}_{name}" for number in numbers for name in _PEAK)
            regions = (f"region{number}_{name}" for number in numbers for name in _REGION)
            self._csv.writerow([*_HEAD, *peaks, *regions])

    def add(self, rows: Sequence[Row]) -> None:
        """The rows are in the file when this returns."""
        for row in rows:
            self._format(row)
        text = self._text.getvalue()
        self._text.seek(0)
        self._text.truncate()
        if self._output is None:
            print(text, end="", flush=True)
        else:
            self._output.write(text.encode(errors="backslashreplace"))
            self._output.commit()

    def close(self) -> None:
        if self._output is not None:
            self._output.close()

    def _format(self, row: Row) -> None:
        source, frame, time, result = row
        head: list[Any] = [source, frame, time and round(time, 6), *result.frame_size]
        head += round(result.strength, 3), round(result.confidence, 3)
        peaks = [(round(x, 1), round(y, 1), round(v, 4)) for x, y, v in result.peaks(self._count)]
        largest = result.regions()[: self._count]
        regions = [(*box, round(area), round(mass, 4)) for box, area, mass in largest]
        if self._csv is None:
            line = dict(zip(_HEAD, head, strict=True))
            line["peaks"] = [dict(zip(_PEAK, peak, strict=True)) for peak in peaks]
            line["regions"] = [dict(zip(_REGION, region, strict=True)) for region in regions]
            print(json.dumps(line), file=self._text)
            return
        head[0] = inert(source, "./")
        for items, names in (peaks, _PEAK), (regions, _REGION):
            head += [value for item in items for value in item]
            head += [None] * (len(names) * (self._count - len(items)))
        self._csv.writerow(head)
