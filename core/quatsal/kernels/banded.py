"""Products with matrices that are zero outside a narrow band, as a filter's are."""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Matrix
from quatsal.kernels.jit import in_place
from quatsal.kernels.matrix import BLOCK, aligned, matmul, window
from quatsal.kernels.simd import at, minimum

Banded = tuple[NDArray[np.intp], Floats]
"""For each group of outputs: where its inputs start and stop, and their weights."""

_ROWS = 4  # As many as `matmul` computes at once.


def _compress(matrix: Matrix, group: int) -> Banded:
    groups = np.split(matrix, range(group, len(matrix), group))
    spans = np.array([np.flatnonzero(rows.any(axis=0))[[0, -1]] + (0, 1) for rows in groups])
    weights = aligned(len(groups), group, np.ptp(spans, axis=1).max())
    for panel, rows, (start, stop) in zip(weights, groups, spans, strict=True):
        panel[: len(rows), : stop - start] = rows[:, start:stop]
    return spans, weights


def for_columns(matrix: Matrix) -> Banded:
    """Prepare `matrix` to be applied to every column of an image."""
    return _compress(matrix, _ROWS)


def for_rows(matrix: Matrix) -> Banded:
    """Prepare `matrix` to be applied to every row of an image."""
    spans, weights = _compress(matrix, BLOCK)
    turned = aligned(len(weights), weights.shape[2], BLOCK)
    turned[:] = weights.transpose(0, 2, 1)
    return spans, turned


@in_place
def separable(image: Floats, down: Banded, across: Banded, half: Floats, out: Floats) -> None:
    """``out = down @ image @ across.T``, by way of `half`. Both are `padded`.

    `image` may be larger than the matrices, and may share its memory with `out`.
    """
    spans, weights = across
    for n in range(len(spans)):
        first, terms = at(spans, (n, 0)), at(spans, (n, 1)) - at(spans, (n, 0))
        matmul(
            window(image, (0, first), (len(image), terms)),
            window(weights, (n, 0, 0), (terms, BLOCK)),
            window(half, (0, n * BLOCK), (len(half), BLOCK)),
        )
    spans, weights = down
    for n in range(len(spans)):
        first, terms = at(spans, (n, 0)), at(spans, (n, 1)) - at(spans, (n, 0))
        rows, columns = minimum(_ROWS, len(out) - n * _ROWS), out.shape[1]
        matmul(
            window(weights, (n, 0, 0), (rows, terms)),
            window(half, (first, 0), (terms, columns)),
            window(out, (n * _ROWS, 0), (rows, columns)),
        )
