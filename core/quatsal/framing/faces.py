"""The people's heads in a picture, and how well each place of a window treats them."""

from typing import NamedTuple

import numpy as np

from quatsal.arrays import Floats, Matrix
from quatsal.framing.coverage import Leeway, interest
from quatsal.kernels.resample import resize
from quatsal.result.regions import connected_cells
from quatsal.result.saliency import Saliency

SURE, LIKELY = 0.55, 0.3
"""A face has a cell of the first chance, and reaches as far as the second."""
_NICK = 0.15
"""A face that lacks this share of itself, or shows only so much, is as good as cut in half."""


class Face(NamedTuple):
    edges: tuple[float, ...]
    """Left, top, right and bottom of the whole head, in pixels."""
    share: float
    """Of the attention."""


class Manners(NamedTuple):
    """What it is worth to show a face, and what it costs to cut one, as multiples of its share."""

    shown: float
    cut: float
    anyone: float
    """Added to each face's share, as nobody likes to be cut."""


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
    for left, top, right, bottom in connected_cells(chances, LIKELY)[:, 2:].astype(int).tolist():
        if chances[top:bottom, left:right].max() > SURE:
            across, down = width / columns, height / rows
            edges = left * across, top * down, right * across, bottom * down
            faces.append(Face(edges, float(shares[top:bottom, left:right].sum())))
    return faces


def portrayal(faces: list[Face], across: Leeway, down: Leeway, manners: Manners) -> Matrix:
    """For each place down and across: the worth of faces shown, less the cost of those cut."""
    if not faces:
        return np.zeros((len(down.middles), len(across.middles)))
    left, top, right, bottom, shares = np.array([(*edges, share) for edges, share in faces]).T
    shown = _shown(top, bottom, down)[:, None] * _shown(left, right, across)
    cut = np.minimum(np.minimum(shown, 1 - shown) / _NICK, 1)
    return (manners.shown * shown - manners.cut * cut) @ (shares + manners.anyone)


def _shown(firsts: Matrix, lasts: Matrix, leeway: Leeway) -> Matrix:
    """For each place of the window, the share of each span in it, out of as much as could be."""
    middles, half = leeway.middles[:, None], leeway.window / 2
    lengths = np.maximum(np.minimum(middles + half, lasts) - np.maximum(middles - half, firsts), 0)
    return lengths / np.maximum(lengths.max(0), 1e-9)
