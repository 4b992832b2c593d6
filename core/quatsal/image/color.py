"""From red, green, blue and motion to the weighted quaternion image (Eq. 9 of the paper)."""

import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats, Shape
from quatsal.kernels.elementary import power
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.matrix import aligned
from quatsal.kernels.planes import recombine
from quatsal.kernels.simd import at, minimum, store
from quatsal.settings import Settings

YUV = np.array(
    [[0.299, 0.587, 0.114, 0], [-0.147, -0.289, 0.436, 0], [0.615, -0.515, -0.1, 0]], f32
)
"""As `recombine` takes it."""

# sRGB's primaries in XYZ, over the D65 white.
_XYZ = (
    (f32(0.4124564 / 0.95047), f32(0.3575761 / 0.95047), f32(0.1804375 / 0.95047)),
    (f32(0.2126729), f32(0.7151522), f32(0.0721750)),
    (f32(0.0193339 / 1.08883), f32(0.1191920 / 1.08883), f32(0.9503041 / 1.08883)),
)


@inline
def _linear(value: f32) -> f32:
    curved = power((value + f32(0.055)) * f32(1 / 1.055), 2.4)
    return curved if value > f32(0.04045) else value * f32(1 / 12.92)


@inline
def _lightness(shares: tuple[f32, f32, f32], r: f32, g: f32, b: f32) -> f32:
    value = shares[0] * r + shares[1] * g + shares[2] * b
    curved = power(value, 1 / 3)
    return curved if value > f32(216 / 24389) else value * f32(841 / 108) + f32(4 / 29)


@in_place
def _lab_terms(rgb: Floats, out: Floats) -> None:
    """CIELAB's f(Y), f(X) - f(Y) and f(Y) - f(Z)."""
    count = rgb.size // 3
    for i in range(rgb.size):
        store(out, i, _linear(at(rgb, i)))
    for i in range(count):
        r, g, b = at(out, i), at(out, count + i), at(out, 2 * count + i)
        y = _lightness(_XYZ[1], r, g, b)
        store(out, i, y)
        store(out, count + i, _lightness(_XYZ[0], r, g, b) - y)
        store(out, 2 * count + i, y - _lightness(_XYZ[2], r, g, b))


@in_place
def _icopp_terms(rgb: Floats, out: Floats) -> None:
    """The sum, red less green, and blue less yellow."""
    count = rgb.size // 3
    for i in range(count):
        r, g, b = at(rgb, i), at(rgb, count + i), at(rgb, 2 * count + i)
        store(out, i, r + g + b)
        store(out, count + i, r - g)
        store(out, 2 * count + i, b + b - r - g + abs(r - g) * f32(0.5))


# Each space is an affine map, after a first step for those that are not linear.
_SPACES = {
    "yuv": (None, YUV),
    "rgb": (None, np.eye(3, 4)),
    "lab": (_lab_terms, np.array([[1.16, 0, 0, -0.16], [0, 5, 0, 0], [0, 0, 2, 0]])),
    "icopp": (_icopp_terms, np.diag([1 / 3, 1.5, 1, 0])[:3]),
}
_NO_MOTION = np.zeros((0, 0), f32)


class Mixer:
    """Builds q = motion M + w1 c1 i + w2 c2 j + w3 c3 k, with the largest weight in use as 1."""

    def __init__(self, settings: Settings, shape: Shape, basis: Floats | None = None) -> None:
        """The rows of `basis`, if given, take the place of i, j and k."""
        self._first_step, matrix = _SPACES[settings.color_space]
        weights = np.array(settings.channel_weights)[:, None]
        largest = max(weights.max(), settings.motion)
        weighted = (np.eye(3) if basis is None else basis) @ (matrix * weights)
        still = np.append(weighted / (weights.max() or 1), 0)
        self.matrices = np.array([still, np.append(weighted, settings.motion) / largest], f32)
        """For `mix`: the affine map and then motion's weight, without motion and with it."""
        self.linear = self._first_step is None
        self._terms, self._out = aligned(3, *shape), aligned(4, *shape)

    def ingredients(self, rgb: Floats, motion: Floats | None) -> tuple[Floats, Floats]:
        """The first arguments of `mix`. If the space is `linear`, its terms are `rgb` itself."""
        if self._first_step:
            self._first_step(rgb, self._terms)
            rgb = self._terms
        return rgb, _NO_MOTION if motion is None else motion

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        """The (4, rows, columns) components, scalar part first, valid until the next call."""
        mix(*self.ingredients(rgb, motion), self.matrices, self._out)
        return self._out


@in_place
def mix(terms: Floats, motion: Floats, matrices: Floats, out: Floats) -> None:
    """Fill the start of `out`. `motion` is empty if there is none."""
    matrix = matrices[minimum(motion.size, 1)]
    count, weight = terms.size // 3, at(matrix, 12)
    recombine(terms, matrix, out, count)
    for i in range(motion.size):
        store(out, i, at(motion, i) * weight)
    for i in range(motion.size, count):
        store(out, i, 0)
