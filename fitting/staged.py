"""Staged clips, for what the eye-tracked ones lack: something appears, crosses, or lies alone.

Their gaze is made up. It is on the thing, from a tenth of a second after that appears.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from quatsal.media.frame import Frame

SIZE = np.array([512, 384])
LONGEST = 2.0
"""Seconds of a clip that are needed."""


def stage(
    scene: Sequence[np.ndarray], rate: float, stuff: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[Frame, np.ndarray]]:
    """A disc of `stuff` or of one colour, on a clip's frames or on a single picture.

    On a plain ground, which is a picture of one pixel, it lies still from the start.
    It gives each frame and its gaze, as `fitting.data.watch` does.
    """
    radius = int(random.uniform(12, 36))
    disc = np.hypot(*np.ogrid[-radius:radius, -radius:radius]) < radius
    middle = cv2.resize(stuff, SIZE)[SIZE[1] // 2 - radius :, SIZE[0] // 2 - radius :]
    paint = middle[: 2 * radius, : 2 * radius][disc]
    if random.random() < 0.5:
        paint = random.integers(2, size=3) * 200 + 25
    alone = scene[0].shape[:2] == (1, 1)
    moves = len(scene) == 1 and not alone and random.random() < 0.6
    entry = 0 if alone or (moves and random.random() < 0.5) else 0.5 + random.random()
    lasts = random.uniform(0.8, 2) if moves else 0.5
    start, end = random.uniform(radius, SIZE - radius, (2, 2))
    for index in range(int((entry + lasts) * rate)):
        picture, since = cv2.resize(scene[index % len(scene)], SIZE), index / rate - entry
        x, y = center = (start + (end - start) * moves * since / lasts).astype(int)
        if since >= 0:
            picture[y - radius : y + radius, x - radius : x + radius][disc] = paint
        count = 30 * (since > 0.1 and index % max(round(rate / 10), 1) == 0)
        gaze = random.normal(center, radius / 3, (count, 2)) / SIZE
        yield Frame(picture, index / rate, index), gaze
