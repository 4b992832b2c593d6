"""What a map is scored against: one picture's fixations, and those of all the others."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.evaluation import metrics
from quatsal.evaluation.data.samples import Dataset, DatasetError, Doubles

MAX_NEGATIVES = 2**14
"""Past this many fixations in a set, an evenly spread subset serves as the shuffled negatives."""
LATTICE_SIDE = 192
"""Metrics over all of a picture's pixels read a lattice with at most this many on a side."""
MAX_GROUPS = 32
"""Observers are left out one at a time up to this many, and in this many groups beyond it."""

Scores = dict[str, float | Doubles]
_PER_FIXATION = ("shuffled_auc", "auc", "nss", "shuffled_roc", "roc")


class GroundTruth:
    """The `Truth` of each sample of a data set, by its index. Any thread may ask."""

    def __init__(self, dataset: Dataset) -> None:
        if len(dataset.samples) < 2:
            raise DatasetError(
                f"{dataset.name} has fixations on one image; shuffled AUC needs at least two"
            )
        self._dataset = dataset
        points = np.concatenate([sample.relative for sample in dataset.samples])
        counts = [len(sample.points) for sample in dataset.samples]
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
        # Every n-th point along narrow strips: far closer to the whole than a random draw is.
        order = np.lexsort((points[:, 0], np.floor(points[:, 1] * 128)))
        chosen = order[((np.arange(MAX_NEGATIVES) + 0.5) * len(order) / MAX_NEGATIVES).astype(int)]
        return points[chosen], owners[chosen]


class Truth:
    """Scores maps of any size, each taken as stretched over the picture.

    `points` (n, 2) and `negatives` (x, y) are shares of the picture's width and height, and
    `degree` is the density's standard deviation in its pixels.
    """

    def __init__(
        self, points: Floats, negatives: tuple[Floats, Floats], size: tuple[int, int], degree: float
    ) -> None:
        self._x, self._y = np.ascontiguousarray(points.T)
        self._negatives, self._size, self._degree = negatives, size, degree
        shrink = min(1, LATTICE_SIDE / max(size))
        self.shape = max(1, round(size[1] * shrink)), max(1, round(size[0] * shrink))

    @cached_property
    def density(self) -> Floats:
        """The fixations on the lattice, each blurred by one degree."""
        return self._blurred(np.ones(len(self._x), bool))

    def score(self, saliency: Floats, names: Collection[str] = metrics.METRICS) -> Scores:
        """Score a 2-D map. `names` are keys of `METRICS`, or "roc" and "shuffled_roc"."""
        saliency = np.ascontiguousarray(saliency, np.float32)
        positives = metrics.read_at(saliency, self._x, self._y)
        scores: Scores = {}
        if "shuffled_auc" in names or "shuffled_roc" in names:
            ranking = metrics.Ranking(positives, metrics.read_at(saliency, *self._negatives))
            ways: dict[str, Callable[[], float | Doubles]]
            ways = {"shuffled_auc": ranking.auc, "shuffled_roc": ranking.roc}
            scores |= {name: ways[name]() for name in names if name in ways}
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
        for name, compare in (("cc", metrics.cc), ("sim", metrics.sim), ("kl", metrics.kl)):
            if name in names:
                scores[name] = compare(pixels, self.density)
        return scores

    def score_observers(self, subjects: NDArray[np.intp], names: Collection[str]) -> Scores:
        """Score the density of the other observers as a map; nothing if there is only one.

        Metrics that average over fixations leave out one observer at a time. The rest need many
        fixations to be predicted, so there each half of the observers predicts the other half.
        """
        if not subjects.any():
            return {}
        scores: Scores = {}
        for groups, chosen in (
            (subjects % MAX_GROUPS, [name for name in names if name in _PER_FIXATION]),
            (subjects % 2, [name for name in names if name not in _PER_FIXATION]),
        ):
            for held_out, truth in self._parts(groups) if chosen else ():
                for name, value in truth.score(self._blurred(~held_out), chosen).items():
                    scores[name] = scores.get(name, 0.0) + value * float(held_out.mean())
        return scores

    def _parts(self, groups: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.bool_], "Truth"]]:
        for group in range(groups.max() + 1):
            chosen = groups == group
            points = np.column_stack([self._x[chosen], self._y[chosen]])
            yield chosen, Truth(points, self._negatives, self._size, self._degree)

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
def _lattice(shape: Shape) -> tuple[Floats, Floats]:
    x, y = np.meshgrid(_centers(shape[1]), _centers(shape[0]))
    return x.ravel(), y.ravel()
