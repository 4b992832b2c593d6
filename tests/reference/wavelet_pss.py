"""Kadir and Brady's scale saliency, one disc at a time."""

import numpy as np
from scipy import special

BINS = RADIUS = VOTES = 16


def channel(values):
    """Saliency and radius for each 2x2 cell of `values`, which run from 0 to BINS - 1."""
    votes = np.maximum(0, 1 - np.abs(values[..., None] - np.arange(BINS)))
    votes = np.pad(votes, [(RADIUS, RADIUS), (RADIUS, RADIUS), (0, 0)], "symmetric")
    distance = np.hypot(*np.mgrid[-RADIUS:RADIUS, -RADIUS:RADIUS] + 0.5)
    saliency, radius = np.zeros((2, len(values) // 2, values.shape[1] // 2))
    for y, x in np.ndindex(saliency.shape):
        window = votes[2 * y + 1 :, 2 * x + 1 :][: 2 * RADIUS, : 2 * RADIUS]
        p = {s: window[distance <= s].mean(axis=0) for s in range(1, RADIUS + 1)}
        entropy = {s: special.entr(p[s]).sum() for s in p}
        for s in range(2, RADIUS):
            value = entropy[s] * s**2 / (2 * s - 1) * np.abs(p[s] - p[s - 1]).sum()
            if entropy[s - 1] < entropy[s] > entropy[s + 1] and value > saliency[y, x]:
                saliency[y, x], radius[y, x] = value, s
    return saliency, radius


def pss(planes):
    """The sum of the planes' maps, and the radius from the plane that gives most."""
    planes = np.asarray(planes, float)
    planes = planes - planes.min(axis=(1, 2), keepdims=True)
    values = np.round(planes / planes.max() * (BINS - 1) * VOTES) / VOTES
    saliency, radius = np.array([channel(plane) for plane in values]).swapaxes(0, 1)
    return saliency.sum(axis=0), saliency.argmax(axis=0).choose(radius)
