"""The one-call interface."""

import threading
from typing import Any

from quatsal.arrays import Floats
from quatsal.detector import Detector
from quatsal.image.intake import ImageLike
from quatsal.result.saliency import Saliency

_KEPT_DETECTORS = 16


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.detectors: dict[str, Detector] = {}


_thread = _PerThread()


def saliency(image: ImageLike, *, order: str = "bgr", **settings: Any) -> Floats:
    """Return a still picture's saliency: float32, the picture's height by its width, 0 to 1.

    It fades to 0 where nothing stands out. It takes the same pictures and settings as `Detector`,
    and keeps its plans between calls.

    >>> import numpy as np
    >>> saliency(np.zeros((480, 640, 3), np.uint8), color_space="lab").shape
    (480, 640)
    """
    return detect(image, order=order, **settings).resized()


def detect(image: ImageLike, *, order: str = "bgr", **settings: Any) -> Saliency:
    """A still's whole result, from a detector that this thread keeps for these settings."""
    detectors, key = _thread.detectors, repr((order, settings))
    if key not in detectors:
        detectors[key] = Detector(order=order, **settings)
        if len(detectors) > _KEPT_DETECTORS:
            del detectors[next(iter(detectors))]
    return detectors[key](image)
