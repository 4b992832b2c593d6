"""Puts a table's times, in whatever unit, on the clocks of its videos."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from quatsal.evaluation.data.published import RawStudy
from quatsal.evaluation.data.samples import DatasetError, Doubles
from quatsal.media.sources.kinds import open_source

_UNITS = (1.0, 1e-3, 1e-6)
_LONGEST_FIXATION = 10
"""Seconds. A typical duration above this is in a smaller unit."""
_USUAL_RATE = 25.0


class Footage(NamedTuple):
    size: tuple[int, int]
    rate: float
    duration: float


def probe(path: Path) -> Footage:
    with open_source(path) as source:
        size, rate = next(source).size, source.rate or _USUAL_RATE
        return Footage(size, rate, source.duration or (1 + sum(1 for _ in source)) / rate)


class Clock:
    """Reads the columns after x and y of a study's scanpaths, which are by video."""

    def __init__(
        self,
        study: RawStudy,
        scanpaths: Mapping[Path, Sequence[Doubles]],
        footage: Mapping[Path, Footage],
    ) -> None:
        self._roles, self._named = tuple(study.timing), study.has_subjects
        self.by_frame = "frame" in self._roles[0]
        times = {path: np.concatenate(parts)[:, 2:] for path, parts in scanpaths.items()}
        times = {path: rows[np.isfinite(rows).all(axis=1)] for path, rows in times.items()}
        every = np.concatenate(list(times.values()))
        if not len(every):
            raise DatasetError(f"{study.name}: no row has a {' and '.join(self._roles)}")
        self._first_frame = int(every[:, 0].min() == 1)
        self._units = [unit or 0.0 for unit in study.timing.values()]
        if not self.by_frame and not self._units[0]:
            ends = [
                np.quantile(t[:, 0], 0.99) / footage[p].duration for p, t in times.items() if len(t)
            ]
            self._units[0] = _unit_to_fit(float(np.median(ends)), study.name)
        if self._roles[-1] == "duration" and not self._units[1]:
            typical = np.median(every[:, 1])
            self._units[1] = next((u for u in _UNITS if typical * u < _LONGEST_FIXATION), 1.0)

    def spans(self, scanpath: Doubles, footage: Footage) -> Doubles:
        """(n, 2): when each point starts and ends, in seconds or, `by_frame`, frames from 0."""
        first, last = scanpath[:, 2], scanpath[:, -1]
        if self.by_frame:
            return np.column_stack([first, last + 1]) - self._first_frame
        first = first * self._units[0]
        if len(self._roles) == 2:
            last = last * (self._units[1] or self._units[0])
            return np.column_stack([first, last + first * (self._roles[1] == "duration")])
        # A sample stands for the time that is nearer to it than to its viewer's others.
        ticks = np.unique(first[np.isfinite(first)])
        if not self._named or len(ticks) < 2:
            reach = max(np.median(np.diff(ticks)) if len(ticks) > 1 else 0, 1 / footage.rate)
            return first[:, None] + (-reach / 2, reach / 2)
        steps = np.diff(ticks)
        usual = np.median(steps)
        halves = np.pad(np.where(steps < 2.5 * usual, steps, usual), 1, constant_values=usual) / 2
        at = np.minimum(ticks.searchsorted(first), len(ticks) - 1)
        return np.column_stack([first - halves[at], first + halves[at + 1]])


def _unit_to_fit(ratio: float, name: str) -> float:
    """The unit in which times that reach `ratio` times a video's seconds cover much of it."""
    for unit in _UNITS:
        if (0.1 if unit < 1 else 0) <= ratio * unit <= 3:
            return unit
    raise DatasetError(
        f"{name}: the times fit the videos' lengths neither as seconds nor as milliseconds; count "
        "them from each video's start, and put the unit in the heading, as in 'start [ms]'"
    )
