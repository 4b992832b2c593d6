"""`gaze` in plain float64, straight from the weights file and the model card."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import fft, ndimage

WEIGHTS = Path(find_spec("quatsal").origin).parent / "methods" / "gaze" / "weights.npz"
YUV = np.array([[0.299, 0.587, 0.114], [-0.147, -0.289, 0.436], [0.615, -0.515, -0.1]])


def convolve(x, weights, stride=1, dilation=1):
    """Correlate (inputs, rows, cols) with (outputs, inputs, n, n), repeating the edges."""
    margin = weights.shape[-1] // 2 * dilation
    padded = np.pad(x, ((0, 0), (margin, margin), (margin, margin)), "edge")
    total = 0
    for i, j in np.ndindex(weights.shape[2:]):
        window = padded[:, i * dilation :, j * dilation :][:, : x.shape[1], : x.shape[2]]
        total = total + np.tensordot(weights[:, :, i, j], window[:, ::stride, ::stride], 1)
    return total


def network(rgb):
    """The log map of (3, rows, cols), less its maximum."""
    with np.load(WEIGHTS) as file:
        stored = {name: array.astype(float) for name, array in file.items()}

    def layer(name, x, skip=0, **options):
        y = convolve(x, stored[f"{name}.weights"], **options)
        y = y * stored[f"{name}.scale"][:, None, None] + stored[f"{name}.bias"][:, None, None]
        if name in ("near", "far"):
            y += (stored[f"{name}.context"] @ x.mean((1, 2)))[:, None, None]
        return np.maximum(y + skip, 0)

    x = (rgb.astype(float) - rgb.mean()) / (rgb.std() + 0.05)
    patches = np.stack([x[c, i::4, j::4] for c, i, j in np.ndindex(3, 4, 4)])
    edges = layer("edges", layer("stem", patches), stride=2)
    parts = layer("parts", layer("squeeze", edges), edges)
    coarse = layer("coarse", parts, stride=2)
    things = layer("things", layer("near", coarse), coarse, dilation=2)
    scene = layer("scene", layer("far", things), things, dilation=2)
    merged = layer("merged", scene.repeat(2, 1).repeat(2, 2), parts)
    logs = np.tensordot(stored["readout"], layer("last", merged), 1)
    return logs - logs.max()


def smooth(plane):
    def blur(values):
        return ndimage.gaussian_filter(values, 2.5, mode="constant", truncate=3)

    return blur(plane) / blur(np.ones(plane.shape))


def gaze(rgb, motion=None):
    """The raw map at a third of the size of `rgb`. `motion`, of weight 1, has the map's size."""
    small = rgb.astype(float).reshape(3, -1, 3, rgb.shape[2] // 3, 3).mean((2, 4))
    still = np.zeros(small.shape[1:])
    colors = np.tensordot(YUV * [[0.2], [1], [1]], small, 1)
    spectrum = fft.dctn([still if motion is None else motion, *colors], axes=(1, 2), norm="ortho")
    signs = spectrum / np.linalg.norm(spectrum, axis=0)
    spectral = (fft.idctn(signs, axes=(1, 2), norm="ortho") ** 2).sum(0) + 1e-4

    logs = ndimage.zoom(network(rgb), 8 / 3, order=1, mode="nearest", grid_mode=True)
    fused = np.exp(logs) ** 0.8 * spectral**0.15
    if motion is not None:
        fused *= (1 + 8 * smooth(motion) / (smooth(motion) + 0.02)) / 2
    fused = np.maximum(fused - 0.75 * smooth(fused), 0.1 * fused)
    peak = smooth(spectral) ** 8
    height = peak.max() / peak.sum() / 0.12
    return fused + 0.17 * min(height**2, 1 / height) * fused.sum() * peak / peak.sum()
