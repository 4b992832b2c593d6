"""The cosine transform as three rounds of small matrix products.

For a length of P times Q, the samples fall into Q sets of mirror images. A real Fourier transform
of length P within each set leaves every cosine in need of only 2Q values, and folding the set twice
beforehand leaves each of those in need of only P/4. So a coefficient costs about 4 + P/4 + 2Q
products instead of PQ, and the rounds in reverse, transposed, are the inverse.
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

DOWN, ACROSS, BACK_ACROSS, BACK_DOWN = range(0, 12, 3)
"""The first of each transform's three rounds."""
_ROUNDS = 12
_OUTPUTS = 4


@lru_cache(16)
def plan_rounds(shape: Shape) -> tuple[Indices, Floats]:
    """The indices and weights that `transform` follows, for the orthonormal DCT-II of a plane.

    The indices begin with where each round's groups do. A group is where its weights start, the
    number of its inputs, its four outputs, and the inputs.
    """
    rounds = [*_factors(shape[0]), *_factors(shape[1])]
    rounds += [matrix.T for matrix in reversed(rounds)]
    indices = [0] * (_ROUNDS + 1)
    weights: list[float] = []
    for number, matrix in enumerate(rounds):
        indices[number] = len(indices)
        reads = abs(matrix) > 1e-9
        # Rows go with the first that shares an input with them.
        leaders = np.where(reads, reads.argmax(0), len(reads)).min(1)
        for leader in set(leaders.tolist()):
            rows = np.flatnonzero(leaders == leader)
            inputs = np.flatnonzero(reads[rows].any(0))
            for first in range(0, len(rows), _OUTPUTS):
                outputs = rows.take(range(first, first + _OUTPUTS), mode="clip")
                indices += [len(weights), len(inputs), *outputs, *inputs]
                weights += matrix[outputs][:, inputs].T.ravel().tolist()
    indices[_ROUNDS] = len(indices)
    return np.array(indices, np.int32), np.array(weights, np.float32)


def _factors(count: int) -> tuple[Matrix, Matrix, Matrix]:
    """The first round writes the rows that it reads, four at most at a time."""

    def cost(p: int) -> float:
        sizes = -(-p // (2 if p % 2 else 4)), count // p * min(p, 2)
        return sum(-(-size // _OUTPUTS) * _OUTPUTS for size in sizes)

    p = min((p for p in range(1, count + 1) if count % p == 0), key=cost)
    q, n = count // p, np.arange(count)
    mirror = np.rint((n + 0.5) / (2 * q)).astype(np.intp)
    offset = n + 0.5 - 2 * q * mirror
    sets, places = abs(offset).astype(np.intp), np.where(offset > 0, mirror, -mirror) % p

    def in_each_set(matrix: Matrix) -> Matrix:
        return matrix[places][:, places] * (sets[:, None] == sets)

    folds = _fold(p) if p % 2 else np.kron(np.eye(2), _fold(p // 2)) @ _fold(p)
    m = np.arange(p)
    waves = np.cos(2 * np.pi / p * np.outer((m + 1) // 2, m + 0.5) - np.pi / 2 * (m[:, None] % 2))
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    cosines = np.sqrt(2 / count) * np.cos(np.pi / count * np.outer(n, n + 0.5))
    cosines[0] /= np.sqrt(2)
    return in_each_set(folds), in_each_set(waves @ folds.T), cosines @ in_each_set(waves).T


def _fold(count: int) -> Matrix:
    """The sums of samples and their mirror images, and then the differences."""
    matrix = np.eye(count)[::-1] + np.diag(np.sign((count - 1) / 2 - np.arange(count)))
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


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
    before, aside = source, first_round + (first_round < BACK_ACROSS)
    for number in range(first_round, first_round + 3):
        after = spare if number == aside else target
        _run_round(indices, weights, number, memory, before, after, columns)
        before = after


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
