"""Blurs and an enlargement that treat a map's rim as they treat its middle."""

import numpy as np

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.kernels.resample import Filter, Plain, convolve, gaussian_matrix


class Resampling:
    """A separable filter, from its two matrices."""

    def __init__(self, down: Matrix, across: Matrix) -> None:
        self.filter: Plain = Filter.of(down, across)[:]
        self._columns = len(across)

    def __call__(self, plane: Floats) -> Floats:
        return convolve(*self.filter, plane)[:, : self._columns]


def blur(shape: Shape, sigma: float, step: int = 1) -> Resampling:
    """A Gaussian blur whose weights sum to 1 everywhere, then means of `step` x `step` cells."""

    def matrix(count: int) -> Matrix:
        weights = gaussian_matrix(count, sigma)
        return (weights / weights.sum(1)[:, None]).reshape(-1, step, count).mean(1)

    return Resampling(*map(matrix, shape))


def doubling(shape: Shape) -> Resampling:
    """Catmull-Rom interpolation. Of a log map, it finds the top of a peak between two cells."""

    def matrix(count: int) -> Matrix:
        weights, cells = np.zeros((2 * count, count)), np.arange(count)
        for offset, weight in zip((-2, -1, 0, 1), np.array([-3, 29, 111, -9]) / 128, strict=True):
            weights[2 * cells, (cells + offset).clip(0, count - 1)] += weight
        weights[1::2] = weights[::2][::-1, ::-1]
        return weights

    return Resampling(*map(matrix, shape))
