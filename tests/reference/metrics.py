"""The metrics at a picture's full size, in float64, with SciPy and scikit-learn."""

import numpy as np
from scipy import ndimage, stats
from sklearn.metrics import roc_auc_score


def read(saliency, relative):
    """Bilinear values at (n, 2) shares of the width and height."""
    x, y = (relative * saliency.shape[::-1] - 0.5).T
    return ndimage.map_coordinates(saliency.astype(float), [y, x], order=1, mode="nearest")


def auc(positives, negatives):
    labels = np.repeat([1, 0], [len(positives), len(negatives)])
    return roc_auc_score(labels, np.concatenate([positives, negatives]))


def auc_judd(positives, pixels):
    thresholds = sorted(set(positives), reverse=True)
    hits = [0, *(np.mean(positives >= t) for t in thresholds), 1]
    alarms = [0, *(np.mean(pixels >= t) for t in thresholds), 1]
    return np.trapezoid(hits, alarms)


def density(points, size, degree):
    y, x = np.mgrid[: size[1], : size[0]]
    return sum(np.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * degree**2)) for a, b in points)


def scores(saliency, points, size, others, degree):
    """`points` are pixels of a picture of `size`; `others` are shares of width and height."""
    y, x = np.mgrid[: size[1], : size[0]]
    pixels = read(saliency, (np.column_stack([x.ravel(), y.ravel()]) + 0.5) / size)
    positives = read(saliency, (points + 0.5) / size)
    truth = density(points, size, degree).ravel()
    p, q = pixels / pixels.sum(), truth / truth.sum()
    epsilon = np.finfo(float).eps

    def blob(at):
        return np.exp(-8 * ((at - 0.5) ** 2).sum(axis=1) * (129 / 128) ** 2)

    every = (np.column_stack([x.ravel(), y.ravel()]) + 0.5) / size
    prior = blob((points + 0.5) / size) / blob(every).sum()
    return {
        "information_gain": np.log2((epsilon + positives / pixels.sum()) / prior).mean(),
        "shuffled_auc": auc(positives, read(saliency, others)),
        "auc": auc(positives, pixels),
        "auc_judd": auc_judd(positives, pixels),
        "nss": (positives.mean() - pixels.mean()) / pixels.std(),
        "cc": stats.pearsonr(p, q).statistic,
        "sim": np.minimum(p, q).sum(),
        "kl": (q * np.log(epsilon + q / (epsilon + p))).sum(),
    }
