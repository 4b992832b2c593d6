"""The `wss` algorithm over the DWT as one would first write it, with PyWavelets and NumPy.

It is the yardstick of `benchmarks.wavelet`: float32, whole arrays at a time, OpenCV for resizing.
"""

import cv2
import numpy as np
import pywt
from scipy.special import gamma

WORKING_SIZE, GRID_SIZE, LEVELS = (256, 192), (64, 48), 5
THRESHOLD, TINY = 0.003, 1e-30
YUV = np.float32([[0.114, 0.587, 0.299], [0.436, -0.289, -0.147], [-0.1, -0.515, 0.615]])
WEIGHTS = np.float32([0.2, 1, 1])
SHAPES = np.geomspace(0.2, 2, 256)
RATIOS = gamma(2 / SHAPES) ** 2 / (gamma(1 / SHAPES) * gamma(3 / SHAPES))


class PlainWss:
    """Gives each frame's smoothed map, with the change since the last frame as its motion."""

    def __init__(self) -> None:
        self._luma: np.ndarray | None = None

    def __call__(self, bgr: np.ndarray) -> np.ndarray:
        small = cv2.resize(bgr, WORKING_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        yuv = np.tensordot(YUV, small, (1, 2))
        planes = yuv * WEIGHTS[:, None, None]
        if self._luma is not None:
            planes = np.concatenate([planes, [np.abs(yuv[0] - self._luma)]])
        self._luma = yuv[0]

        floor = (THRESHOLD * np.ptp(planes, axis=(1, 2)).max()) ** 2
        totals, weighted = [], []
        for level in range(1, LEVELS + 1):
            planes, details = pywt.dwt2(planes, "bior4.4", "reflect")
            planes = planes[:, 2:-2, 2:-2]
            energy = np.maximum(np.concatenate(details)[:, 2:-2, 2:-2] ** 2 / 4**level - floor, 0)
            totals.append(cv2.resize(energy.sum(axis=0), GRID_SIZE))
            weighted.append(cv2.resize((energy * _surprise(energy)).sum(axis=0), GRID_SIZE))

        alone = np.array(weighted) / (np.array(totals) + TINY)
        entropy = np.cumsum(weighted, axis=0) / (np.cumsum(totals, axis=0) + TINY)
        information = np.maximum(alone[1:] + entropy[:-1] - entropy[1:], 0)
        saliency = entropy[1:].argmax(axis=0).choose(entropy[1:] * information)
        smooth = cv2.GaussianBlur(saliency, (15, 15), 2.5, borderType=cv2.BORDER_CONSTANT)
        return cv2.normalize(smooth, None, 0, 1, cv2.NORM_MINMAX)


def _surprise(energy: np.ndarray) -> np.ndarray:
    size = np.sqrt(energy)
    first, second = (np.mean(x, axis=(1, 2), keepdims=True) for x in (size, energy))
    shape = np.interp(first**2 / (second + TINY), RATIOS, SHAPES)
    width = first * gamma(1 / shape) / gamma(2 / shape) + TINY
    return (size / width.astype(np.float32)) ** shape.astype(np.float32)
