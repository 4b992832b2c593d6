"""Confidence intervals for means over images or clips."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quatsal.evaluation.data.samples import Doubles

RESAMPLES = 2000
_BATCH = 200


class Estimate(NamedTuple):
    """A mean over images and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def interval(self, sign: str = "") -> str:
        """In words; with `sign` "+", for a difference."""
        return "none" if np.isnan(self.low) else f"{self.low:{sign}z.4f} to {self.high:{sign}z.4f}"


def estimate(series: Sequence[Doubles]) -> list[Estimate]:
    """The percentile bootstrap of each series of per-image values; NaN stands for no value.

    The images drawn depend only on how many there are, so a result can be repeated exactly.
    One image alone gives no interval, but NaN.
    """
    values = np.column_stack(series)
    known = ~np.isnan(values)
    values[~known] = 0
    images, random, means = len(values), np.random.default_rng(0), []
    for _ in range(RESAMPLES // _BATCH):
        draws = random.integers(images, size=(_BATCH, images))
        counts = np.array([np.bincount(draw, minlength=images) for draw in draws], np.float64)
        with np.errstate(invalid="ignore"):
            means.append((counts @ values) / (counts @ known))
    rows, enough = np.full((len(series), 3), np.nan), known.sum(axis=0) > 1
    np.divide(values.sum(axis=0), known.sum(axis=0), out=rows[:, 0], where=known.any(axis=0))
    if enough.any():
        rows[enough, 1:] = np.nanpercentile(np.concatenate(means)[:, enough], [2.5, 97.5], axis=0).T
    return [Estimate(*row) for row in rows.tolist()]
