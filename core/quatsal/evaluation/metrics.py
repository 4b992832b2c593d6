"""The measures of Bylinskii et al., "What do different evaluation metrics tell us about saliency
models?", on plain arrays. `Truth` applies them to a map and a picture's fixations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quatsal.arrays import Floats
from quatsal.evaluation.data.samples import Doubles
from quatsal.kernels.jit import kernel

_EPSILON = np.float32(2.2204e-16)
ROC_STEPS = np.linspace(0, 1, 101)
"""The false-positive rates at which `roc` is given."""


@dataclass(frozen=True)
class Metric:
    label: str
    sign: int = 1
    """1 if higher is better, and -1 if lower is."""


METRICS = {
    "shuffled_auc": Metric("Shuffled AUC"),
    "auc": Metric("AUC"),
    "auc_judd": Metric("AUC-Judd"),
    "nss": Metric("NSS"),
    "cc": Metric("CC"),
    "sim": Metric("SIM"),
    "kl": Metric("KL", -1),
    "information_gain": Metric("Info gain"),
}


class Ranking:
    """Where a map's values at fixations (positives) stand among its values elsewhere."""

    def __init__(self, positives: ArrayLike, negatives: ArrayLike) -> None:
        self._positives = np.sort(positives, axis=None)[::-1]
        ordered = np.sort(negatives, axis=None)
        # The false-positive rate just before and just after the threshold passes each positive.
        self._before = 1 - ordered.searchsorted(self._positives, "right") / len(ordered)
        self._after = 1 - ordered.searchsorted(self._positives, "left") / len(ordered)

    def auc(self) -> float:
        """The chance that a positive is above a negative, with ties as half."""
        return 1 - float((self._before + self._after).sum()) / (2 * len(self._positives))

    def auc_judd(self) -> float:
        """The area under straight lines through the ROC points at the positives' own values."""
        last = np.flatnonzero(np.append(np.diff(self._positives), 1))
        hits = np.concatenate([[0], (last + 1) / len(self._positives), [1]])
        return float(np.trapezoid(hits, np.concatenate([[0], self._after[last], [1]])))

    def roc(self) -> Doubles:
        """The true-positive rate at each of `ROC_STEPS`; ties make a slope."""
        ties = np.maximum(self._after - self._before, 1e-12)
        return np.clip((ROC_STEPS[:, None] - self._after) / ties + 1, 0, 1).mean(axis=1)


def auc(positives: ArrayLike, negatives: ArrayLike) -> float:
    """The area under the ROC curve. The choice of negatives makes it plain or shuffled."""
    return Ranking(positives, negatives).auc()


def nss(positives: Floats, saliency: Floats) -> float:
    """Normalised scanpath saliency: the mean z-score of the map at the fixations."""
    if saliency.min() == saliency.max():
        return 0.0
    return float((positives.mean() - saliency.mean()) / saliency.std())


def cc(saliency: Floats, density: Floats) -> float:
    """Pearson's correlation with the fixation density; 0 if either is constant."""
    if saliency.min() == saliency.max() or density.min() == density.max():
        return 0.0
    first, second = saliency - saliency.mean(), density - density.mean()
    return float((first * second).mean() / first.std() / second.std())


def sim(saliency: Floats, density: Floats) -> float:
    """Similarity: the overlap of the two as distributions, 0..1."""
    return float(np.minimum(_distribution(saliency), _distribution(density)).sum())


def kl(saliency: Floats, density: Floats) -> float:
    """The Kullback-Leibler divergence of the map from the density, in nats; lower is better."""
    guess, truth = _distribution(saliency), _distribution(density)
    return float((truth * np.log(_EPSILON + truth / (_EPSILON + guess))).sum())


def likelihood(positives: Floats, saliency: Floats, stray: float = 0) -> float:
    """The map as a distribution: the mean log of its density at the fixations, in bits.

    A constant map has 0. Information gain is one map's less another's. `stray` is the share of
    the distribution that is spread evenly.
    """
    low = min(saliency.min(), positives.min(), 0)
    if not (mean := saliency.mean() - low):
        return 0.0
    density = stray + (1 - stray) * (positives - low) / mean
    return float(np.log2(_EPSILON * saliency.size + density).mean())


def _distribution(values: Floats) -> Floats:
    if (low := values.min()) < 0:
        values = values - low
    total = values.sum()
    return values / total if total else np.full_like(values, 1 / values.size)


@kernel
def read_at(saliency: Floats, x: Floats, y: Floats) -> Floats:
    """Read a map bilinearly, at positions given as shares of its width and height."""
    rows, cols = saliency.shape
    flat, values = saliency.reshape(-1), np.empty(len(x), np.float32)
    zero, half = np.float32(0), np.float32(0.5)
    last_x, last_y, stride = np.float32(cols - 1), np.float32(rows - 1), np.uint32(cols)
    for i in range(len(x)):
        across = min(max(x[i] * np.float32(cols) - half, zero), last_x)
        down = min(max(y[i] * np.float32(rows) - half, zero), last_y)
        left, top = np.floor(across), np.floor(down)
        at = np.uint32(np.int32(top)) * stride + np.uint32(np.int32(left))
        right, below = np.uint32(left < last_x), stride * np.uint32(top < last_y)
        # In this form a flat region reads as exactly its value, so that ties stay ties.
        upper = flat[at] + (across - left) * (flat[at + right] - flat[at])
        lower = flat[at + below] + (across - left) * (flat[at + below + right] - flat[at + below])
        values[i] = upper + (down - top) * (lower - upper)
    return values
