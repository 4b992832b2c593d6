"""What `gaze` is fitted and chosen on. Toronto and the web pages are never among it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from quatsal.evaluation.data.datasets import load_dataset
from quatsal.evaluation.data.samples import Dataset, Sample
from quatsal.media.frame import Frame
from quatsal.media.sources.kinds import open_source
from quatsal.methods.gaze import network
from rigs.folders import DATA

SOURCES = ("osie", "crowd")
HELD_OUT_EVERY = 8
FOLDS = {
    1: "BQMall BasketballDrill BasketballDrillText BlowingBubbles Couple FourPeople Kimono Lee "
    "SlideShow Traffic Vidyo3",
    2: "BQSquare BasketballDrive Cactus Female Johnny ParkScene RaceHorsesC RaceHorsesD Simo "
    "SlideEditing Vidyo1",
    3: "BQTerrace BasketballPass ChinaSpeed Keiba KristenAndSara Male PartyScene PeopleOnStreet "
    "Tennis Vidyo4 Yan",
}
"""The HEVC clips in three parts of like kinds. Clips of one scene stay together."""


def split(source: str, *, held_out: bool) -> Dataset:
    """Every eighth photograph of a set, for validation, or all the others, for fitting."""
    dataset = load_dataset(DATA / "gaze" / source)
    numbered = enumerate(dataset.samples)
    chosen = [sample for i, sample in numbered if (i % HELD_OUT_EVERY == 0) == held_out]
    return replace(dataset, samples=chosen)


def fitting_photographs() -> list[Sample]:
    """Those with fixations, less the held-out ones."""
    return [each for source in SOURCES for each in split(source, held_out=False).samples]


def unlabelled_photographs() -> list[Path]:
    return sorted((DATA / "photos").glob("*/*.jpg"))


def fold_of(clip: Path) -> int:
    return next(fold for fold, names in FOLDS.items() if clip.stem in names.split())


def unseen(clip: Path, files: Sequence[Path]) -> AbstractContextManager[object]:
    """Meanwhile `gaze` has the weights that never met `clip`, if `files` has one for each fold."""
    return patch.object(network, "WEIGHTS", files[fold_of(clip) - 1] if files else network.WEIGHTS)


def clips(without: int | None = None) -> Dataset:
    """The HEVC clips, less one fold if one is named."""
    dataset = load_dataset(DATA / "gaze" / "hevc")
    return replace(
        dataset, samples=[clip for clip in dataset.samples if fold_of(clip.path) != without]
    )


def watch(clip: Sample) -> Iterator[tuple[Frame, np.ndarray]]:
    """Each frame and, if it is one that is scored, its gaze as shares of the width and height."""
    points = clip.relative
    with open_source(clip.path) as source:
        for frame in source:
            yield frame, points[clip.timeline.at(frame.index, frame.position)]
