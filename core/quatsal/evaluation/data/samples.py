"""An eye-tracking data set in memory: where people looked, picture by picture or clip by clip."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from quatsal.errors import QuatsalError

Doubles = NDArray[np.float64]

ASSUMED_DEGREES = 30
"""The visual angle of a picture's longer side, where the viewing distance is unknown."""
SETTLING = 0.5
"""Seconds of a clip that are not scored: eyes are still where the last one left them."""
STRIDE = 5
"""One frame in this many is scored."""
QUORUM = 5
"""A frame with fewer gaze points is not scored."""
_INSTANT = 1e-6


class DatasetError(QuatsalError):
    """Eye-tracking data, or a model's maps, that cannot be read."""


class DatasetWarning(UserWarning):
    """Eye-tracking data that was scored, but is probably not what it seems."""


@dataclass(frozen=True, eq=False)
class GazeTimes:
    """When each of a clip's points was looked at, and so which frames are scored against which."""

    spans: Doubles
    """(n, 2): start and end, in seconds or, `by_frame`, in frames. The starts rise."""
    by_frame: bool
    rate: float
    duration: float
    quorum: int = QUORUM

    def at(self, index: int, time: float) -> NDArray[np.intp]:
        """The points that a frame is scored against; none if it is not scored."""
        if index % STRIDE or time < SETTLING - _INSTANT:
            return np.empty(0, np.intp)
        moment = (index if self.by_frame else time) + _INSTANT
        starts, reached = self._bounds
        first, last = reached.searchsorted(moment, "right"), starts.searchsorted(moment, "right")
        found = first + np.flatnonzero(self.spans[first:last, 1] > moment)
        return found if len(found) >= self.quorum else found[:0]

    def is_over(self, index: int, time: float) -> bool:
        """Whether nobody looked at this frame or at any later one."""
        return bool((index if self.by_frame else time) > self._bounds[1][-1])

    def crowds(self) -> tuple[Doubles, NDArray[np.intp]]:
        """The moments of the frames that may be scored, at a steady rate, and their gaze points."""
        frames = np.arange(0, round(self.duration * self.rate), STRIDE, dtype=np.float64)
        frames = frames[frames / self.rate >= SETTLING - _INSTANT]
        moments = (frames if self.by_frame else frames / self.rate) + _INSTANT
        begun, ended = (np.sort(side).searchsorted(moments, "right") for side in self.spans.T)
        return moments, begun - ended

    def weights(self) -> NDArray[np.intp]:
        """In how many scored frames each point is."""
        moments, crowds = self.crowds()
        return np.diff(moments[crowds >= self.quorum].searchsorted(self.spans))[:, 0]

    @cached_property
    def _bounds(self) -> tuple[Doubles, Doubles]:
        return self.spans[:, 0].copy(), np.maximum.accumulate(self.spans[:, 1])


@dataclass(frozen=True, eq=False)
class Sample:
    """One picture or clip, and the fixations on it."""

    name: str
    path: Path
    size: tuple[int, int]
    """Width and height."""
    points: Doubles
    """(n, 2): x and y in pixels, with (0, 0) in the middle of the top left pixel."""
    subjects: NDArray[np.intp]
    """(n,): who made each fixation, numbered within this picture; all 0 if unknown."""
    timeline: GazeTimes | None = None
    """None for a picture."""

    @property
    def relative(self) -> Doubles:
        """The fixations as shares of the width and height, 0..1."""
        return (self.points + 0.5) / self.size


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The pictures, or the clips, that have fixations, and an account of what was left out."""

    name: str
    samples: Sequence[Sample]
    pixels_per_degree: float | None = None
    fixations_left_out: Mapping[str, int] = field(default_factory=dict)
    """How many, by reason."""
    images_without_data: Sequence[str] = ()
    missing_images: Sequence[str] = ()
    """Names that have fixations but no picture."""
    tables: Sequence[Path] = ()
    """The files that a user's own study was read from."""

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {count(len(self.samples), self.noun)}>"

    def degree(self, sample: Sample) -> float:
        """One degree of visual angle, in the sample's pixels."""
        return self.pixels_per_degree or max(sample.size) / ASSUMED_DEGREES

    @property
    def moving(self) -> bool:
        """Whether the samples are clips."""
        return any(sample.timeline for sample in self.samples[:1])

    @property
    def noun(self) -> str:
        return "clip" if self.moving else "image"

    def select(self, names: Iterable[str]) -> "Dataset":
        """Only the samples with these names, which may lack their suffix."""
        by_name = {str(PurePosixPath(s.name).with_suffix("")): s for s in self.samples}
        by_name |= {sample.name: sample for sample in self.samples}
        wanted = list(names)
        if unknown := [name for name in wanted if name not in by_name]:
            raise DatasetError(f"{self.name} has no {self.noun} named {some(unknown)}")
        return replace(self, samples=list(dict.fromkeys(by_name[name] for name in wanted)))

    @property
    def fixations(self) -> int:
        return sum(len(sample.points) for sample in self.samples)

    def as_dict(self) -> dict[str, object]:
        return {
            "name": self.name,
            "images": len(self.samples),
            "fixations": self.fixations,
            "pixels_per_degree": self.pixels_per_degree,
            "fixations_left_out": self.fixations_left_out,
            "images_without_data": len(self.images_without_data),
            "missing_images": len(self.missing_images),
        }

    def describe(self) -> list[str]:
        """A line on what is scored, and one on each kind of thing left out."""
        degree = (
            f"{self.pixels_per_degree:g} pixels per degree"
            if self.pixels_per_degree
            else f"a degree taken as 1/{ASSUMED_DEGREES} of the longer side"
        )
        images, fixations = count(len(self.samples), self.noun), count(self.fixations, "fixation")
        lines = [f"{self.name}: {images}, {fixations}, {degree}."]
        if (timeline := self.samples[0].timeline) and timeline.quorum < QUORUM:
            lines.append(f"No frame has {QUORUM} viewers, so those with {timeline.quorum} count.")
        for reason, number in self.fixations_left_out.items():
            lines.append(f"Left out: {count(number, 'fixation')} {reason}.")
        for names, reason in (
            (self.images_without_data, "without data"),
            (self.missing_images, "named in the data but not found"),
        ):
            if names:
                lines.append(f"Left out: {count(len(names), self.noun)} {reason} ({some(names)}).")
        return lines


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[object]) -> str:
    """The first few names, for a message."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:3] + ["..."] * (len(texts) > 3))


def make_sample(
    name: str,
    path: Path,
    size: tuple[int, int],
    scanpaths: Sequence[Doubles],
    left_out: Counter[str],
    timeline: GazeTimes | None = None,
) -> Sample:
    """Join the subjects' (n, 2) scanpaths, counting in `left_out` the unusable points.

    A clip's `timeline` has a span for each of them, in their order.
    """
    points = np.concatenate([np.empty((0, 2)), *scanpaths])
    subjects = np.repeat(np.arange(len(scanpaths)), [len(path) for path in scanpaths])
    tests = {
        "without a position": ~np.isnan(points).any(axis=1),
        "outside the picture": ((points >= -0.5) & (points < size)).all(axis=1),
    }
    if timeline:
        starts, ends = timeline.spans.T
        length = timeline.duration * (timeline.rate if timeline.by_frame else 1)
        tests["without a time"] = np.isfinite(timeline.spans).all(axis=1) & (ends >= starts)
        tests["outside the clip's time"] = (starts < length) & (ends > 0)
    kept = np.arange(len(points))
    for reason, passed in tests.items():
        left_out[reason] += int((~passed[kept]).sum())
        kept = kept[passed[kept]]
    if timeline:
        kept = kept[np.argsort(timeline.spans[kept, 0], kind="stable")]
        timeline = replace(timeline, spans=timeline.spans[kept])
    numbers = np.unique(subjects[kept], return_inverse=True)[1]
    return Sample(name, path, size, points[kept], numbers, timeline)
