"""The people's heads in a picture, and how well each place of a window treats them."""

from typing import NamedTuple

import numpy as np

from quatsal.arrays import Floats, Matrix
from quatsal.framing.coverage import Leeway, interest
from quatsal.image.picture import Box
from quatsal.kernels.resample import resize
from quatsal.result.regions import connected_cells
from quatsal.result.saliency import Saliency

SURE, LIKELY = 0.55, 0.3
"""A head has a cell of the first chance, and reaches as far as the second."""
_CLOSE = 0.8
"""An outline at this chance may miss some hair, but it parts heads that touch."""
_NICK = 0.15
"""To lack this share of a face, or to show only so much, is nearly as bad as to halve it."""
_NEAR = 0.02
"""Of the picture's longer side."""


class Face(NamedTuple):
    """One outline of a head."""

    edges: tuple[float, ...]
    """Left, top, right and bottom, in pixels."""
    share: float
    """Of the attention."""
    height: float
    """As a share of the picture's."""
    close: bool


class Manners(NamedTuple):
    """What it is worth to show a face, and what it costs to cut one, as multiples of its share."""

    shown: float
    cut: float
    anyone: float
    """Added to each face's share, as nobody likes to be cut."""
    large: float
    """Also added, times its height."""
    hair: float
    """How much the wide outline counts, from 0 to 1. The close one counts for the rest."""


def head_chances(result: Saliency) -> Floats:
    """The chance that each cell of the grid is on a head: 0 if the algorithm cannot tell."""
    shape = result.grid.shape
    return np.zeros(shape, np.float32) if result._faces is None else resize(result._faces, shape)


def find_faces(result: Saliency) -> list[Face]:
    chances = head_chances(result)
    if chances.max() <= SURE:
        return []
    shares = interest(result)
    (width, height), (rows, columns), faces = result.frame_size, shares.shape, []
    across, down = width / columns, height / rows
    for chance in LIKELY, _CLOSE:
        boxes = connected_cells(chances, chance)[:, 2:].astype(int).tolist()
        for left, top, right, bottom in boxes:
            if chances[top:bottom, left:right].max() > SURE:
                edges = left * across, top * down, right * across, bottom * down
                share = float(shares[top:bottom, left:right].sum())
                faces.append(Face(edges, share, (bottom - top) / rows, chance == _CLOSE))
    return faces


def grazes_a_head(result: Saliency, box: Box) -> bool:
    """Whether an edge of `box`, other than the picture's own, passes by a likely head."""
    likely, near = head_chances(result) > LIKELY, _NEAR * max(result.box[2:])

    def cells(axis: int, margin: float) -> slice:
        (first, length), (start, whole) = box[axis::2], result.box[axis::2]
        last, scale = first + length, likely.shape[1 - axis] / result.frame_size[axis]
        edges = first - margin * (first > start), last + margin * (last < start + whole)
        return slice(*(max(round(edge * scale), 0) for edge in edges))

    outer, inner = (likely[cells(1, margin), cells(0, margin)] for margin in (near, -near))
    return bool(np.count_nonzero(outer) > np.count_nonzero(inner))


def portrayal(faces: list[Face], across: Leeway, down: Leeway, manners: Manners) -> Matrix:
    """For each place down and across: the worth of faces shown, less the cost of those cut."""
    if not faces:
        return np.zeros((len(down.middles), len(across.middles)))
    edges, shares, heights, close = map(np.array, zip(*faces, strict=True))
    left, top, right, bottom = edges.T
    worth = shares + manners.anyone + manners.large * heights
    worth *= np.where(close, 1 - manners.hair, manners.hair)
    shown = _shown(top, bottom, down)[:, None] * _shown(left, right, across)
    part = np.minimum(shown, 1 - shown)
    cut = np.minimum(part / _NICK, 1) / 2 + part
    return (manners.shown * shown - manners.cut * cut) @ worth


def _shown(firsts: Matrix, lasts: Matrix, leeway: Leeway) -> Matrix:
    """For each place of the window, the share of each span in it, out of as much as could be."""
    middles, half = leeway.middles[:, None], leeway.window / 2
    lengths = np.maximum(np.minimum(middles + half, lasts) - np.maximum(middles - half, firsts), 0)
    return lengths / np.maximum(lengths.max(0), 1e-9)
