"""An eye-tracking data set in memory: where people looked, picture by picture."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quatsal.errors import QuatsalError

Doubles = NDArray[np.float64]

ASSUMED_DEGREES = 30
"""The visual angle of a picture's longer side, where the viewing distance is unknown."""


class DatasetError(QuatsalError):
    """Eye-tracking data, or a model's maps, that cannot be read."""


@dataclass(frozen=True, eq=False)
class Sample:
    """One picture and the fixations on it."""

    name: str
    path: Path
    size: tuple[int, int]
    """Width and height."""
    points: Doubles
    """(n, 2): x and y in pixels, with (0, 0) in the middle of the top left pixel."""
    subjects: NDArray[np.intp]
    """(n,): who made each fixation, numbered within this picture; all 0 if unknown."""

    @property
    def relative(self) -> Doubles:
        """The fixations as shares of the width and height, 0..1."""
        return (self.points + 0.5) / self.size


@dataclass(frozen=True, eq=False)
class Dataset:
    """The pictures that have fixations, and an account of what was left out."""

    name: str
    samples: Sequence[Sample]
    pixels_per_degree: float | None = None
    fixations_left_out: Mapping[str, int] = field(default_factory=dict)
    """How many, by reason."""
    images_without_data: Sequence[str] = ()
    missing_images: Sequence[str] = ()
    """Names that have fixations but no picture."""

    def degree(self, sample: Sample) -> float:
        """One degree of visual angle, in the sample's pixels."""
        return self.pixels_per_degree or max(sample.size) / ASSUMED_DEGREES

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
        images, fixations = count(len(self.samples), "image"), count(self.fixations, "fixation")
        lines = [f"{self.name}: {images}, {fixations}, {degree}."]
        for reason, number in self.fixations_left_out.items():
            lines.append(f"Left out: {count(number, 'fixation')} {reason}.")
        for names, reason in (
            (self.images_without_data, "without data"),
            (self.missing_images, "named in the data but not found"),
        ):
            if names:
                lines.append(f"Left out: {count(len(names), 'image')} {reason} ({some(names)}).")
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
) -> Sample:
    """Join the subjects' (n, 2) scanpaths, counting in `left_out` the unusable points."""
    points = np.concatenate([np.empty((0, 2)), *scanpaths])
    subjects = np.repeat(np.arange(len(scanpaths)), [len(path) for path in scanpaths])
    known = ~np.isnan(points).any(axis=1)
    inside = ((points >= -0.5) & (points < size)).all(axis=1)
    left_out["without a position"] += int((~known).sum())
    left_out["outside the picture"] += int((known & ~inside).sum())
    numbers = np.unique(subjects[inside], return_inverse=True)[1]
    return Sample(name, path, size, points[inside], numbers)
