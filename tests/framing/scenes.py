"""Results with known maps, so that framing is tested apart from any detector."""

import numpy as np

from quatsal import Saliency, Settings
from quatsal.media.frame import Frame

SIZE = WIDTH, HEIGHT = 1280, 720
_ROWS, _COLUMNS = np.mgrid[:48, :64]


def seen(blobs, time=None, cut=False, spread=25, heads=()):
    """A result with a moving Gaussian at each (x, y, height), and a head in each box."""
    grid = np.zeros((48, 64), np.float32)
    for x, y, height in blobs:
        across, down = (_COLUMNS + 0.5) * WIDTH / 64 - x, (_ROWS + 0.5) * HEIGHT / 48 - y
        grid += height * np.exp(-0.5 * (across**2 + down**2) / spread**2)
    grid /= grid.max() or 1
    rgb = np.stack([grid] * 3)
    known = {"_motion": 0.2 * grid, "_confidence": float(bool(blobs))}
    known["_faces"] = faces = np.zeros_like(grid)
    for x, y, across, down in heads:
        faces[y // 15 : (y + down) // 15, x // 20 : (x + across) // 20] = 1
    return Saliency(grid, 20.0, SIZE, Settings(algorithm="gaze"), rgb, time=time, cut=cut, **known)


def film(blobs_at, seconds, rate=10, cuts=()):
    for index in range(round(seconds * rate)):
        time = index / rate
        yield Frame(None, time, index), seen(blobs_at(time), time, time in cuts)


def middles(boxes):
    boxes = np.array(list(boxes))
    return boxes[:, :2] + boxes[:, 2:] / 2
