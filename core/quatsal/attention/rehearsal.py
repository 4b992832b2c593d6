"""A made-up scene in which everything happens that a robot may have to compute."""

from collections.abc import Iterator

import cv2
import numpy as np

from quatsal.arrays import Bytes

_RATE = 10


def rehearsal(*, portrait: bool) -> Iterator[tuple[Bytes, float]]:
    """Frames and their times: still things, a mover, a shake of the whole scene, and a cut."""
    random = np.random.default_rng(0)
    size = (192, 256) if portrait else (256, 192)
    first, second = (
        cv2.resize(random.integers(low, low + 120, (16, 16, 3), np.uint8), size) for low in (20, 90)
    )
    for number in range(14):
        scene = np.roll(first, 8 * max(number - 9, 0), axis=1) if number < 12 else second.copy()
        middle = size[0] // 2 + 4 * max(number - 3, 0), size[1] // 2
        cv2.circle(scene, middle, 7, (255, 255, 255), -1)
        yield np.asarray(scene, np.uint8), number / _RATE
