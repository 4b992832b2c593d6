"""The pool of pictures: photographs, frames of video and drawn pages, whole and cropped."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from fitting.data import SOURCES, clips, split, unlabelled_photographs, watch
from fitting.pages import draw_page
from quatsal.evaluation.data.samples import Sample
from quatsal.image.imagefile import read_image

SIZE, CELLS = (336, 252), (36, 48)
CROPS = {"osie": 3, "crowd": 1, "photos": 3, "hevc": 1}
"""Crowd is all crowds of faces, so it gets the smaller say."""
PAGES = 400
EARLY = 3
"""Each viewer's first fixations on a photograph stand in for a glance at a frame of video."""
FRAMES = 22
"""About so many are taken from each clip."""
FIXATION_BLUR, PRIOR_BLUR = 0.7, 2.5
NOBODY = np.empty((0, 2))

Points = tuple[np.ndarray, np.ndarray]
"""Fixations for the still map and for the video map, as shares of the width and height."""


@dataclass
class View:
    """RGB bytes and, for both maps, the fixations and the log of their data set's mean map."""

    picture: np.ndarray
    counts: np.ndarray
    priors: np.ndarray


def density(points: np.ndarray, sigma: float) -> np.ndarray:
    if not len(points):
        return np.zeros(CELLS, np.float32)
    counts = cv2.calcHist([np.float32(points[None])], [1, 0], None, CELLS, [0, 1, 0, 1])
    return gaussian_filter(counts, sigma)


def _crop(
    picture: np.ndarray,
    count: int,
    random: np.random.Generator,
    points: Points = (NOBODY, NOBODY),
    everyone: Points = (NOBODY, NOBODY),
) -> Iterator[View]:
    """A BGR picture and `count` crops of it. A wide one is squeezed to `SIZE`."""
    size = np.array(picture.shape[1::-1])
    widest = np.array([1, min(size[0] / size[1] * SIZE[1] / SIZE[0], 1)])
    for share in (1, *random.uniform(0.4, 0.8, count)):
        sides = share * widest
        corner = random.uniform(0, 1 - sides)
        (left, top), (right, bottom) = np.rint(np.array([corner, corner + sides]) * size)
        part = picture[int(top) : int(bottom), int(left) : int(right)]
        how = cv2.INTER_AREA if len(part) > SIZE[1] else cv2.INTER_CUBIC
        counts, others = (
            np.stack([density((each - corner) / sides, sigma / share) for each in pair])
            for pair, sigma in ((points, FIXATION_BLUR), (everyone, PRIOR_BLUR))
        )
        part = cv2.cvtColor(cv2.resize(part, SIZE, interpolation=how), cv2.COLOR_BGR2RGB)
        yield View(part, counts, np.log(others + 1e-3))


def _photographs(source: str, random: np.random.Generator) -> Iterator[View]:
    samples, pairs = split(source, held_out=False).samples, []
    for sample in samples:
        order = np.arange(len(sample.subjects)) - np.searchsorted(sample.subjects, sample.subjects)
        pairs.append((sample.relative, sample.relative[order < EARLY]))
    everyone = np.vstack([pair[0] for pair in pairs])[::3], np.vstack([pair[1] for pair in pairs])
    for sample, pair in zip(samples, pairs, strict=True):
        yield from _crop(read_image(sample.path), CROPS[source], random, pair, everyone)


def _unlabelled(pictures: list[np.ndarray], random: np.random.Generator) -> Iterator[View]:
    for picture in pictures:
        yield from _crop(picture, CROPS["photos"], random)


def _pages(pictures: list[np.ndarray], random: np.random.Generator) -> Iterator[View]:
    for _ in range(PAGES):
        yield from _crop(draw_page(pictures, random), 0, random)


def _frames(clip: Sample, everyone: np.ndarray, random: np.random.Generator) -> Iterator[View]:
    due = 0.0
    for frame, gaze in watch(clip):
        if len(gaze) and frame.position >= due:
            due = max(due, frame.position - 0.2) + clip.timeline.duration / FRAMES
            yield from _crop(frame.image, CROPS["hevc"], random, (NOBODY, gaze), (NOBODY, everyone))


def make_views(without: int | None, random: np.random.Generator) -> list[View]:
    """The whole pool, `without` one fold of the clips. Each part has its own random numbers."""
    samples = clips(without).samples
    everyone = np.vstack([clip.relative for clip in samples])[::5]
    pictures = [read_image(path) for path in unlabelled_photographs()]
    parts = [
        *(_photographs(source, *random.spawn(1)) for source in SOURCES),
        *(part(pictures, *random.spawn(1)) for part in (_unlabelled, _pages)),
        *(_frames(clip, everyone, *random.spawn(1)) for clip in samples),
    ]
    with ThreadPoolExecutor(6) as pool:
        return [view for part in pool.map(list, parts) for view in part]
