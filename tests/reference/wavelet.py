"""Wavelet scale saliency, one band at a time, with PyWavelets, SciPy and float64.

A band is named by its level and by its vertical and horizontal paths from the image, read as
binary numbers (0 for low-pass, 1 for high-pass). Its coefficients are (tree, tree, plane, y, x).
"""

import itertools

import numpy as np
import pywt
from scipy import ndimage, optimize, special

LEVELS = 5
THRESHOLDS = {"searcher": 0.003, "observer": 0.01}
CDF = pywt.Wavelet("bior4.4")

# Kingsbury's 14-tap Q-shift filter.
Q_LOW = np.array([
    0.0032531427636532, -0.0038832119991585, 0.0346603468448535, -0.0388728012688278,
    -0.1172038876991153, 0.2752953846688820, 0.7561456438925225, 0.5688104207121227,
    0.0118660920337970, -0.1067118046866654, 0.0238253847949203, 0.0170252238815540,
    -0.0054394759372741, -0.0045568956284755,
])  # fmt: skip
Q_HIGH = pywt.qmf(Q_LOW) - np.mean(pywt.qmf(Q_LOW))


def cdf(signal):
    """Low and high halves of the last axis. PyWavelets adds two coefficients at each end."""
    mode = "reflect" if signal.shape[-1] > 1 else "constant"
    return [half[..., 2:-2] for half in pywt.dwt(signal, CDF, mode)]


def dual(trees, level, path):
    """Low and high halves of the last axis, for the two trees on the first."""
    if level == 1:
        filters = [np.trim_zeros(np.array(f)) / np.sqrt(2) for f in (CDF.dec_lo, CDF.dec_hi)]
        full = [ndimage.convolve1d(trees[0], f, mode="reflect") for f in filters]
        return [np.array([f[..., 0::2], f[..., 1::2]]) for f in full]
    if "1" in format(path, f"0{level - 1}b")[1:]:
        return cdf(trees)
    # Past its end, a tree continues as the other one backwards.
    h, g = np.concatenate([trees, trees[::-1, ..., ::-1]], axis=-1)
    windows = np.arange(0, trees.shape[-1], 2)[:, None] + np.arange(-6, 8)
    h, g = (tree.take(windows, axis=-1, mode="wrap") for tree in (h, g))
    return [np.array([h @ f, g @ f[::-1]]) for f in (Q_LOW, Q_HIGH)]


def children(band):
    level, v, h = band
    return [(level + 1, 2 * v + a, 2 * h + b) for a in (0, 1) for b in (0, 1)]


def decompose(planes, *, levels=LEVELS, depth=1, quaternion=False):
    """The coefficients of every band, with packets down to level `depth`."""

    def halves(x, level, path):
        return dual(x, level, path) if quaternion else cdf(x)

    def turn(x):
        return x.transpose(1, 0, 2, 4, 3)

    bands = {(0, 0, 0): np.asarray(planes, float)[None, None]}
    for level in range(1, levels + 1):
        for parent in [b for b in bands if b[0] == level - 1]:
            _, v, h = parent
            if level <= depth or v == h == 0:
                rows = [turn(x) for x in halves(turn(bands[parent]), level, v)]
                four = [x for half in rows for x in halves(half, level, h)]
                bands.update(zip(children(parent), four, strict=True))
    del bands[0, 0, 0]
    return bands


def energies(bands):
    """Energy per pixel: (plane, y, x) for each band."""
    return {b: (x**2).sum((0, 1)) / 4 ** b[0] for b, x in bands.items()}


def costs(energy, depth):
    details = [band for band in energy if band[0] == depth and band[1:] != (0, 0)]
    total = sum(4**depth * energy[band].sum() for band in details)
    return {band: special.entr(e * 4 ** band[0] / total).sum() for band, e in energy.items()}


def every_basis(band, depth):
    """Every way to tile `band` with packets down to level `depth`."""
    yield [band]
    if band[0] < depth:
        for parts in itertools.product(*(every_basis(child, depth) for child in children(band))):
            yield list(itertools.chain(*parts))


def best_basis(band, cost):
    """The cheapest tiling of `band`, by recursion. The low-pass band splits whenever it can."""
    if children(band)[0] not in cost:
        return [band]
    divided = [leaf for child in children(band) for leaf in best_basis(child, cost)]
    cheaper = band[1:] == (0, 0) or sum(cost[leaf] for leaf in divided) < cost[band]
    return divided if cheaper else [band]


def moment_ratio(shape):
    return special.gamma(2 / shape) ** 2 / (special.gamma(1 / shape) * special.gamma(3 / shape))


def surprise(energy):
    """-log(g / g(0)) under the generalised Gaussian that has the band's first two moments."""
    size = np.sqrt(energy)
    if not size.any():
        return size
    ratio = np.clip(size.mean() ** 2 / energy.mean(), moment_ratio(0.2), moment_ratio(2))
    shape = optimize.brentq(lambda s: moment_ratio(s) - ratio, 0.19, 2.01)
    width = size.mean() * special.gamma(1 / shape) / special.gamma(2 / shape)
    return (size / width) ** shape


def share(part, whole):
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)


def resize(plane, shape):
    zoom = np.divide(shape, plane.shape)
    return ndimage.zoom(plane, zoom, order=1, mode="nearest", grid_mode=True)


def scale_saliency(planes, algorithm, transform, mode):
    """The map, at a quarter of the planes' size, and the level chosen at each place."""
    depth = LEVELS - 1 if transform.endswith("bb") else 1
    energy = energies(decompose(planes, depth=depth, quaternion=transform.startswith("q")))
    basis = [band for band in best_basis((0, 0, 0), costs(energy, depth)) if band[1:] != (0, 0)]
    levels = sorted({band[0] for band in basis})
    shape = np.array(planes[0].shape) // 4
    floor = (THRESHOLDS[mode] * np.ptp(planes, axis=(1, 2)).max()) ** 2
    totals, alone = [], []
    for level in levels:
        e = np.concatenate([energy[band] for band in basis if band[0] == level])
        e = np.maximum(e - floor, 0)
        p = share(e, e.sum(0))
        terms = p * [surprise(band) for band in e] if mode == "searcher" else special.entr(p)
        totals.append(resize(e.sum(0), shape))
        alone.append(share(resize(e.sum(0) * terms.sum(0), shape), totals[-1]))
    totals, alone = np.array(totals), np.array(alone)
    entropy = np.zeros_like(alone)
    for m in range(len(levels)):
        p = share(totals[: m + 1], totals[: m + 1].sum(0))
        entropy[m] = (p * alone[: m + 1] + (special.entr(p) if mode == "observer" else 0)).sum(0)
    information = np.maximum(alone[1:] + entropy[:-1] - entropy[1:], 0)
    height = (entropy[1:] if algorithm == "wss" else information) * (totals[1:] > 0)
    peak = np.where(height.any(0), height.argmax(0), len(height) - 1)
    return peak.choose(entropy[1:] * information), np.array(levels[1:])[peak]
