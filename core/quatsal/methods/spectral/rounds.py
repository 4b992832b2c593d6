"""The cosine transform as two rounds of small matrix products.

For a length of P times Q, the samples fall into Q sets of mirror images. A Hartley transform of
length P within each set leaves every cosine in need of only 2Q values. So a coefficient costs about
P + 2Q products instead of PQ, and the rounds in reverse, transposed, are the inverse.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.matrix import BLOCK
from quatsal.kernels.simd import at, load, splat, store

Indices = NDArray[np.int32]
Place = tuple[int, int]
"""Where a plane starts in memory, and how far apart its rows are."""
_Round = tuple[Matrix, NDArray[np.intp], NDArray[np.intp]]
"""A matrix, and labels for its rows and columns. It is zero where they differ."""

DOWN, ACROSS, BACK_ACROSS, BACK_DOWN = range(0, 8, 2)
"""The first of each transform's two rounds."""
_ROUNDS = 8
_OUTPUTS = 4


@lru_cache(16)
def plan_rounds(shape: Shape) -> tuple[Indices, Floats]:
    """The indices and weights that `transform` follows, for the orthonormal DCT-II of a plane.

    The indices begin with where each round's groups do. A group is where its weights start, the
    number of its inputs, its four outputs, and the inputs.
    """
    rounds = [*_factors(shape[0]), *_factors(shape[1])]
    rounds += [(matrix.T, columns, rows) for matrix, rows, columns in reversed(rounds)]
    indices = [0] * (_ROUNDS + 1)
    weights: list[float] = []
    for number, (matrix, row_labels, column_labels) in enumerate(rounds):
        indices[number] = len(indices)
        for label in range(row_labels.max() + 1):
            rows, inputs = (np.flatnonzero(each == label) for each in (row_labels, column_labels))
            for first in range(0, len(rows), _OUTPUTS):
                outputs = rows.take(range(first, first + _OUTPUTS), mode="clip")
                indices += [len(weights), len(inputs), *outputs, *inputs]
                weights += matrix[outputs][:, inputs].T.ravel().tolist()
    indices[_ROUNDS] = len(indices)
    return np.array(indices, np.int32), np.array(weights, np.float32)


def _factors(count: int) -> tuple[_Round, _Round]:
    def cost(p: int) -> float:
        return -(-p // _OUTPUTS) * _OUTPUTS + 2 * count / p * (1 - 1 / max(p, 2))

    p = min((p for p in range(1, count + 1) if count % p == 0), key=cost)
    q, n = count // p, np.arange(count)
    mirror = np.rint((n + 0.5) / (2 * q))
    offset = n + 0.5 - 2 * q * mirror
    sets, (frequency, its_set) = abs(offset).astype(np.intp), np.divmod(n, q)
    angle = 2 * np.pi / p * np.outer(frequency, mirror * np.sign(offset))
    hartley = (np.cos(angle) + np.sin(angle)) / np.sqrt(p) * (its_set[:, None] == sets)
    cosines = np.sqrt(2 / count) * np.cos(np.pi / count * np.outer(n, n + 0.5))
    cosines[0] /= np.sqrt(2)
    kinds = np.minimum(n % p, -n % p), np.minimum(frequency, p - frequency)
    return (hartley, its_set, sets), (cosines @ hartley.T, *kinds)


@in_place
def transform(
    indices: Indices,
    weights: Floats,
    first_round: int,
    memory: Floats,
    source: Place,
    spare: Place,
    target: Place,
    columns: int,
) -> None:
    """Transform the columns of a plane, in whole `BLOCK`s. `target` may be `source`."""
    for number in range(first_round, first_round + 2):
        before, after = (source, spare) if number == first_round else (spare, target)
        _run_round(indices, weights, number, memory, before, after, columns)


@inline
def _run_round(
    indices: Indices,
    weights: Floats,
    number: int,
    memory: Floats,
    source: Place,
    target: Place,
    columns: int,
) -> None:
    group = at(indices, number)
    while group < at(indices, number + 1):
        first, count, inputs = at(indices, group), at(indices, group + 1), group + 2 + _OUTPUTS
        for x in range(0, columns, BLOCK):
            s0 = s1 = s2 = s3 = splat(0, BLOCK)
            for k in range(count):
                row = load(memory, source[0] + x + at(indices, inputs + k) * source[1], BLOCK)
                s0 += row * at(weights, first + _OUTPUTS * k)
                s1 += row * at(weights, first + _OUTPUTS * k + 1)
                s2 += row * at(weights, first + _OUTPUTS * k + 2)
                s3 += row * at(weights, first + _OUTPUTS * k + 3)
            store(memory, target[0] + x + at(indices, group + 2) * target[1], s0)
            store(memory, target[0] + x + at(indices, group + 3) * target[1], s1)
            store(memory, target[0] + x + at(indices, group + 4) * target[1], s2)
            store(memory, target[0] + x + at(indices, group + 5) * target[1], s3)
        group = inputs + count
