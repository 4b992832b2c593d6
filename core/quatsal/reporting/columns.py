"""Rows as aligned text, and as CSV."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence

from quatsal.files.spreadsheet import inert

Rows = list[list[str]]
"""A header, then the body."""


def aligned(rows: Rows, pad: Callable[[str, int], str] = str.rjust) -> str:
    """Columns padded with spaces: the first to the left, the others by `pad`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(pad, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """Records under a header. None and NaN are empty cells."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(row) for row in rows[:1]])
    for row in rows:
        cells = (inert(key, cell) for key, cell in row.items())
        writer.writerow([cell if cell == cell else None for cell in cells])
    return text.getvalue()
