"""What a map is scored against: the fixations on one picture or frame, and those on the others."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.evaluation import metrics
from quatsal.evaluation.data.samples import Dataset, Doubles, Sample

MAX_NEGATIVES = 2**14
"""Past this many fixations in a set, an evenly spread subset serves as the shuffled negatives."""
LATTICE_SIDE = 192
"""Metrics over all of a picture's pixels read a lattice with at most this many on a side."""
MAX_GROUPS = 32
"""Observers are left out one at a time up to this many, and in this many groups beyond it."""
FRAME_GROUPS = 8
"""The same for a frame of a clip, as there are so many more."""
_BELL = np.exp(-0.5 * np.linspace(-2, 2, 129, dtype=np.float32) ** 2)
CENTER_BLOB = np.outer(_BELL, _BELL)
"""A Gaussian with a quarter of each side as its sigma: the prior for information gain."""
SIDES = ("upright", "upside_down")
"""Not metrics, but a check of the data: a map's mean z-score at the fixations, and flipped."""

_STRAY = 0.05
"""The share of looks that the other observers expect anywhere; without it, one costs them all."""

Scores = dict[str, float | Doubles]
_PER_FIXATION = ("shuffled_auc", "auc", "nss", "information_gain", "shuffled_roc", "roc")


def _spread(points: Matrix, number: int) -> NDArray[np.intp]:
    """Every n-th point along narrow strips: far closer to the whole than a random draw is."""
    order = np.lexsort((points[:, 0], np.floor(points[:, 1] * 128)))
    return order[((np.arange(number) + 0.5) * len(order) / number).astype(int)]


def _looks(sample: Sample, number: int) -> Doubles:
    """A picture's fixations, or `number` of a clip's by their time, so that clips weigh alike."""
    if sample.timeline is None:
        return sample.relative
    points = sample.relative.repeat(sample.timeline.weights(), axis=0)
    return points[_spread(points, number)]


class GroundTruth:
    """The `Truth` of each sample of a data set, by its index. Any thread may ask."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        looks = [
            _looks(each, MAX_NEGATIVES // len(dataset.samples) or 1) for each in dataset.samples
        ]
        points, counts = np.concatenate(looks), list(map(len, looks))
        self._all = points.astype(np.float32), np.repeat(np.arange(len(counts)), counts)
        self._pool = self._thin(*self._all)

    def __getitem__(self, index: int) -> "Truth":
        sample = self._dataset.samples[index]
        points, owners = self._pool
        if np.count_nonzero(owners == index) > MAX_NEGATIVES // 2:
            points, owners = self._thin(*(part[self._all[1] != index] for part in self._all))
        others = owners != index
        return Truth(
            sample.relative.astype(np.float32),
            (points[:, 0][others], points[:, 1][others]),
            sample.size,
            self._dataset.degree(sample),
        )

    @staticmethod
    def _thin(points: Floats, owners: NDArray[np.intp]) -> tuple[Floats, NDArray[np.intp]]:
        if len(points) <= MAX_NEGATIVES:
            return points, owners
        chosen = _spread(points, MAX_NEGATIVES)
        return points[chosen], owners[chosen]


class Truth:
    """Scores maps of any size, each taken as stretched over the picture.

    `points` (n, 2) and `negatives` (x, y) are shares of the picture's width and height, and
    `degree` is the density's standard deviation in its pixels.
    """

    def __init__(
        self, points: Floats, negatives: tuple[Floats, Floats], size: tuple[int, int], degree: float
    ) -> None:
        self.points = points
        self._x, self._y = np.ascontiguousarray(points.T)
        self._negatives, self._size, self._degree = negatives, size, degree
        shrink = min(1, LATTICE_SIDE / max(size))
        self.shape = max(1, round(size[1] * shrink)), max(1, round(size[0] * shrink))

    def part(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Truth":
        """The same with only some of the fixations."""
        return Truth(self.points[chosen], self._negatives, self._size, self._degree)

    @cached_property
    def density(self) -> Floats:
        """The fixations on the lattice, each blurred by one degree."""
        return self._blurred(np.ones(len(self._x), bool))

    def score(
        self, saliency: Floats, names: Collection[str] = metrics.METRICS, stray: float = 0
    ) -> Scores:
        """Score a 2-D map. `names` are keys of `METRICS`, `SIDES`, "roc" or "shuffled_roc"."""
        saliency = np.ascontiguousarray(saliency, np.float32)
        positives = metrics.read_at(saliency, self._x, self._y)
        scores: Scores = {}
        if "shuffled_auc" in names or "shuffled_roc" in names:
            ranking = metrics.Ranking(positives, metrics.read_at(saliency, *self._negatives))
            ways: dict[str, Callable[[], float | Doubles]]
            ways = {"shuffled_auc": ranking.auc, "shuffled_roc": ranking.roc}
            scores |= {name: ways[name]() for name in names if name in ways}
        if "upside_down" in names:
            flipped = metrics.read_at(saliency, self._x, 1 - self._y)
            scores["upright"] = metrics.nss(positives, saliency)
            scores["upside_down"] = metrics.nss(flipped, saliency)
        if len(scores) == len(names):
            return scores
        pixels = saliency
        if saliency.shape != self.shape:
            pixels = metrics.read_at(saliency, *_lattice(self.shape)).reshape(self.shape)
        if any(name in names for name in ("auc", "auc_judd", "roc")):
            ranking = metrics.Ranking(positives, pixels)
            ways = {"auc": ranking.auc, "auc_judd": ranking.auc_judd, "roc": ranking.roc}
            scores |= {name: ways[name]() for name in names if name in ways}
        if "nss" in names:
            scores["nss"] = metrics.nss(positives, pixels)
        if "information_gain" in names:
            prior = metrics.read_at(CENTER_BLOB, self._x, self._y)
            baseline = metrics.likelihood(prior, _blob_on(self.shape))
            scores["information_gain"] = metrics.likelihood(positives, pixels, stray) - baseline
        for name, compare in (("cc", metrics.cc), ("sim", metrics.sim), ("kl", metrics.kl)):
            if name in names:
                scores[name] = compare(pixels, self.density)
        return scores

    def score_observers(
        self, subjects: NDArray[np.intp], names: Collection[str], most: int = MAX_GROUPS
    ) -> Scores:
        """Score the density of the other observers as a map; nothing if there is only one.

        Metrics that average over fixations leave out one observer at a time. The rest need many
        fixations to be predicted, so there each half of the observers predicts the other half.
        """
        subjects = np.unique(subjects, return_inverse=True)[1]
        if not subjects.any():
            return {}
        scores: Scores = {}
        for groups, chosen in (
            (subjects % most, [name for name in names if name in _PER_FIXATION]),
            (subjects % 2, [name for name in names if name not in _PER_FIXATION]),
        ):
            for group in range(groups.max() + 1) if chosen else ():
                held_out = groups == group
                guess = self._blurred(~held_out)
                for name, value in self.part(held_out).score(guess, chosen, _STRAY).items():
                    scores[name] = scores.get(name, 0.0) + value * float(held_out.mean())
        return scores

    def _blurred(self, chosen: NDArray[np.bool_]) -> Floats:
        down, across = self._profiles
        return down[chosen].T @ across[chosen]

    @cached_property
    def _profiles(self) -> tuple[Floats, Floats]:
        """Each fixation's Gaussian, which is separable, down the rows and across the columns."""

        def profile(centers: Floats, cells: int, pixels: int) -> Floats:
            # A blur narrower than half a cell would fall between the lattice's points.
            sigma = max(self._degree / pixels, 0.5 / cells)
            squares = ((_centers(cells) - centers[:, None]) / sigma) ** 2
            # Cut off at 6 sigma, before products become subnormal and slow.
            return np.exp(-0.5 * np.minimum(squares, 36)) * (squares < 36)

        (rows, cols), (width, height) = self.shape, self._size
        return profile(self._y, rows, height), profile(self._x, cols, width)


def _centers(cells: int) -> Floats:
    return (np.arange(cells, dtype=np.float32) + 0.5) / cells


@lru_cache(16)
def _blob_on(shape: Shape) -> Floats:
    return metrics.read_at(CENTER_BLOB, *_lattice(shape))


@lru_cache(16)
def _lattice(shape: Shape) -> tuple[Floats, Floats]:
    x, y = np.meshgrid(_centers(shape[1]), _centers(shape[0]))
    return x.ravel(), y.ravel()
