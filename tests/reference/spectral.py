"""The spectral algorithms, slowly: float64, real Hamilton products, and the paper's sums.

Quaternion arrays have their four components, scalar first, on the last axis.
"""

import numpy as np
from scipy import ndimage

WEIGHTS = {"yuv": (0.2, 1, 1), "lab": (0.5, 1, 1), "icopp": (0.8, 1, 1), "rgb": (1, 1, 1)}
EMPTY = 1e-5


def hamilton(p, q):
    a, b, c, d = np.moveaxis(p, -1, 0)
    e, f, g, h = np.moveaxis(q, -1, 0)
    return np.stack(
        [
            a * e - b * f - c * g - d * h,
            a * f + b * e + c * h - d * g,
            a * g - b * h + c * e + d * f,
            a * h + b * g - c * f + d * e,
        ],
        axis=-1,
    )


def area_mean(image, shape):
    """By the integral of the piecewise constant image, read at each cell's edges."""
    image = np.asarray(image, np.float64)
    for axis, cells in enumerate(shape):
        image = np.moveaxis(image, axis, 0)
        integral = np.concatenate([np.zeros_like(image[:1]), image.cumsum(axis=0)])
        at_edges = []
        for edge in np.linspace(0, len(image), cells + 1):
            whole = min(int(edge), len(image) - 1)
            at_edges.append(integral[whole] + (edge - whole) * image[whole])
        image = np.moveaxis(np.diff(at_edges, axis=0) * cells / len(image), 0, axis)
    return image


def color(rgb, space):
    r, g, b = np.moveaxis(rgb, -1, 0)
    if space == "yuv":
        return (
            rgb
            @ np.array([[0.299, 0.587, 0.114], [-0.147, -0.289, 0.436], [0.615, -0.515, -0.1]]).T
        )
    if space == "icopp":
        return np.stack([(r + g + b) / 3, 1.5 * (r - g), 2 * b - r - g + abs(r - g) / 2], axis=-1)
    if space == "lab":
        linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
        primaries = [
            [0.4124564, 0.3575761, 0.1804375],
            [0.2126729, 0.7151522, 0.0721750],
            [0.0193339, 0.1191920, 0.9503041],
        ]
        xyz = linear @ np.transpose(primaries) / (0.95047, 1, 1.08883)
        f = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz / (3 * (6 / 29) ** 2) + 4 / 29)
        x, y, z = np.moveaxis(f, -1, 0)
        return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1) / 100
    return rgb


def qft(q, axis, sign=-1):
    """Eqs. 10 and 11. Exponentials about one axis commute, so the double sum splits in two."""
    for dimension in (0, 1):
        q = np.moveaxis(q, dimension, 0)
        count = len(q)
        angle = sign * 2 * np.pi * np.outer(np.arange(count), np.arange(count))[..., None] / count
        kernel = np.cos(angle) * (1, 0, 0, 0) + np.sin(angle) * axis
        q = np.stack([hamilton(row[:, None], q).sum(axis=0) for row in kernel]) / np.sqrt(count)
        q = np.moveaxis(q, 0, dimension)
    return q


def cosines(count):
    u, m = np.mgrid[:count, :count]
    return np.cos(np.pi / count * (m + 0.5) * u) * np.sqrt(np.where(u, 2, 1) / count)


def qdct(q, axis, inverse=False):
    """Eqs. 12 and 13, orthonormal."""
    down, across = (cosines(n).T if inverse else cosines(n) for n in q.shape[:2])
    return np.einsum("um,vn,mnq->uvq", down, across, hamilton(axis, q), optimize=True)


def norm(q):
    return np.linalg.norm(q, axis=-1, keepdims=True)


def unit(q):
    return np.where(norm(q) > EMPTY, q / np.maximum(norm(q), EMPTY), 0)


def residual(magnitude):
    logarithm = np.log(np.maximum(magnitude, EMPTY))
    return np.exp(logarithm - ndimage.uniform_filter(logarithm, 3, mode="nearest", axes=(0, 1)))


def eigen(spectrum):
    """exp(eigenaxis x eigenangle), by Eqs. 14, 15 and Euler's formula."""
    vector = spectrum * (0, 1, 1, 1)
    angle = np.arctan2(norm(vector), spectrum[..., :1])
    direction = vector / np.maximum(norm(vector), 1e-300)
    return (np.cos(angle) * (1, 0, 0, 0) + np.sin(angle) * direction) * (norm(spectrum) > EMPTY)


def raw_map(q, algorithm, axis=(1, 1, 1)):
    axis = np.array([0, *axis]) / np.linalg.norm(axis)
    if algorithm == "qdct":
        return norm(qdct(unit(qdct(q, axis)), axis, inverse=True))[..., 0] ** 2
    if algorithm == "dct":
        down, across = map(cosines, q.shape[:2])
        signs = [unit((down @ q[..., c] @ across.T)[..., None])[..., 0] for c in range(4)]
        return sum((down.T @ sign @ across) ** 2 for sign in signs)
    if algorithm in ("pft", "sr"):
        spectrum = np.fft.fft2(q, axes=(0, 1), norm="ortho")
        kept = unit(spectrum[..., None])[..., 0]
        if algorithm == "sr":
            kept *= residual(abs(spectrum))
        return (abs(np.fft.ifft2(kept, axes=(0, 1), norm="ortho")) ** 2).sum(axis=-1)
    spectrum = qft(q, axis)
    if algorithm == "pqft":
        side = np.where(spectrum @ axis >= 0, 1, -1)[..., None]
        kept = unit(spectrum * (1, 0, 0, 0) + axis * side * norm(spectrum[..., 1:]))
    else:
        kept = eigen(spectrum) * (residual(norm(spectrum)) if algorithm == "eigensr" else 1)
    return norm(qft(kept, axis, sign=1))[..., 0] ** 2


def stretch(plane):
    return (plane - plane.min()) / np.ptp(plane)


def saliency(
    rgb,
    *,
    algorithm="qdct",
    color_space="yuv",
    weights=None,
    axis=(1, 1, 1),
    scales=(1,),
    sigma=0.039,
    size=(64, 48),
    motion=0,
    change=0,
):
    """The map and its strength, of an RGB picture in 0..1 whose motion channel is `change`."""
    shape = size if rgb.shape[0] > rgb.shape[1] else size[::-1]
    all_weights = np.array([motion, *(weights or WEIGHTS[color_space])], float)
    maps = []
    for scale in scales:
        channels = color(area_mean(rgb, [round(side * scale) for side in shape]), color_space)
        q = np.dstack([np.broadcast_to(change, channels.shape[:2]), channels])
        maps.append(area_mean(raw_map(q * all_weights / all_weights.max(), algorithm, axis), shape))
    total = maps[0] if len(maps) == 1 else sum(map(stretch, maps))
    smooth = ndimage.gaussian_filter(total, sigma * max(shape), mode="constant", truncate=3)
    return stretch(smooth), smooth.max() / smooth.mean()
