"""An evaluation as rows of text, for the terminal and the report, and as CSV."""

import csv
import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from quatsal.evaluation.bootstrap import Estimate
from quatsal.evaluation.comparison import Evaluation
from quatsal.evaluation.metrics import METRICS
from quatsal.files.spreadsheet import inert
from quatsal.settings import DESCRIPTIONS, as_text

Rows = list[list[str]]


def interval(value: Estimate, sign: str = "") -> str:
    if math.isnan(value.low):
        return "none"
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


def per_image(found: Evaluation) -> list[dict[str, object]]:
    """One flat record for each model on each image or clip."""
    return [
        {found.dataset.noun: sample.name, "model": result.name, "fixations": len(sample.points)}
        | {name: float(result.per_image[name][index]) for name in found.metrics}
        for result in found.results
        for index, sample in enumerate(found.dataset.samples)
    ]


def flat(record: dict[str, Any]) -> dict[str, object]:
    """The record with a column for each of its "settings", last."""
    settings = {name: as_text(value) for name, value in (record["settings"] or {}).items()}
    rest = {key: value for key, value in record.items() if key != "settings"}
    return rest | dict.fromkeys(DESCRIPTIONS) | settings


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """Records under a header. None and NaN are empty cells."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (rows[0], *(row.values() for row in rows)):
        writer.writerow([inert(cell) if cell == cell else None for cell in row])
    return text.getvalue()
