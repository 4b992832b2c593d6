"""An evaluation as rows of text, for the terminal and the report, and as CSV."""

import csv
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from quatsal.evaluation.bootstrap import Estimate
from quatsal.evaluation.comparison import Evaluation
from quatsal.evaluation.metrics import METRICS
from quatsal.files.spreadsheet import inert
from quatsal.settings import DESCRIPTIONS, as_text

Rows = list[list[str]]


def interval(value: Estimate, sign: str = "") -> str:
    return f"{value.low:{sign}z.4f} to {value.high:{sign}z.4f}"


def means(found: Evaluation) -> Rows:
    """A header, and every metric's mean for each model and reference."""
    return [["", *(METRICS[name].label for name in found.metrics)]] + [
        [row.name, *(f"{row.scores[name].mean:z.4f}" for name in found.metrics)]
        for row in (*found.results, *found.references)
    ]


def comparison(found: Evaluation) -> Rows:
    """A header, and the models ranked by the first metric, each paired with the best."""
    name = found.metrics[0]
    rows = [["", METRICS[name].label, "95% interval", "Difference from the best", "95% interval"]]
    for row in (*found.ranked, *found.references):
        score, gap = row.scores[name], row.differences[name]
        paired = ["best", ""] if row is found.best else [f"{gap.mean:+z.4f}", interval(gap, "+")]
        rows.append([row.name, f"{score.mean:z.4f}", interval(score), *paired])
    return rows


def aligned(rows: Rows, pad: Callable[[str, int], str] = str.rjust) -> str:
    """Columns padded with spaces: the first to the left, the others by `pad`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(pad, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )


def records(found: Evaluation) -> list[dict[str, object]]:
    """One flat record for each model and reference, with every interval and difference."""
    rows = []
    for result in (*found.results, *found.references):
        row: dict[str, object] = {"name": result.name, "reference": result in found.references}
        row["settings"] = result.settings and result.settings.as_dict()
        for suffix, estimates in (("", result.scores), ("_difference", result.differences)):
            for metric, value in estimates.items():
                key = metric + suffix
                row |= {key: value.mean, f"{key}_low": value.low, f"{key}_high": value.high}
        rows.append(row | {"pixels_per_degree": found.dataset.pixels_per_degree})
    return rows


def write_csv(rows: Sequence[dict[str, Any]], file: TextIO) -> None:
    """Write records under a header, with a column for each of their "settings"."""
    writer = csv.writer(file, lineterminator="\n")
    keys = [key for key in rows[0] if key != "settings"]
    writer.writerow([*keys, *DESCRIPTIONS])
    for row in rows:
        cells = [*(row[key] for key in keys), *map(as_text, (row["settings"] or {}).values())]
        writer.writerow([*map(inert, cells), *[""] * len(DESCRIPTIONS) * (not row["settings"])])
