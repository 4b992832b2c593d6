"""The people's heads in a picture, and how well each place of a window treats them."""

from typing import NamedTuple

import cv2
import numpy as np

from quatsal.arrays import Matrix
from quatsal.framing.coverage import Leeway, interest
from quatsal.kernels.resample import resize
from quatsal.result.saliency import Saliency

SURE, _RIM = 0.55, 0.3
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


def find_faces(result: Saliency) -> list[Face]:
    """There are none unless the result's algorithm can tell them."""
    if result._faces is None or result._faces.max() <= SURE:
        return []
    chances, shares = resize(result._faces, result.grid.shape), interest(result)
    _, labels, parts, _ = cv2.connectedComponentsWithStats((chances > _RIM).astype(np.uint8))
    cell = np.tile(np.divide(result.frame_size, shares.shape[::-1]), 2)
    return [
        Face(tuple(cell * (x, y, x + across, y + down)), float(shares[labels == label].sum()))
        for label in np.unique(labels[chances > SURE])
        for x, y, across, down, _ in [parts[label]]
    ]


def portrayal(faces: list[Face], across: Leeway, down: Leeway, manners: Manners) -> Matrix:
    """For each place down and across: the worth of faces shown, less the cost of those cut."""
    table = np.zeros((len(down.middles), len(across.middles)), np.float32)
    for (left, top, right, bottom), share in faces:
        shown = np.outer(_shown(top, bottom, down), _shown(left, right, across))
        cut = np.minimum(np.minimum(shown, 1 - shown) / _NICK, 1)
        table += (share + manners.anyone) * (manners.shown * shown - manners.cut * cut)
    return table


def _shown(first: float, last: float, leeway: Leeway) -> Matrix:
    """The share of a span in each place of the window, out of as much as could be."""
    middles, half = leeway.middles, leeway.window / 2
    lengths = (np.minimum(middles + half, last) - np.maximum(middles - half, first)).clip(0)
    return lengths / (lengths.max() or 1)
