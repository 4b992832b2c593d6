"""The best crop of a still picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from quatsal.framing.aspect import CROP_DEFAULTS, Aspect, box_around
from quatsal.framing.coverage import Leeway, interest, leeways
from quatsal.image.intake import ImageLike
from quatsal.image.picture import Box
from quatsal.result.saliency import Saliency
from quatsal.still import detect

_CORE = 0.35
"""The main subject is what is joined to the top peak above this level."""
_MARGIN = 0.5
"""People look at the middle of a face, so the face is wider than that by this share each way."""


def crop(
    image: ImageLike,
    aspect: str | float | tuple[float, float],
    *,
    zoom: float = 1.0,
    order: str = "bgr",
    **settings: Any,
) -> Box:
    """Return the best box of a shape: x, y, width and height, in pixels of the upright picture.

    Parameters
    ----------
    image
        Anything that a `Detector` takes.
    aspect
        Width to height, such as "9:16", "1080x1920", (4, 5) or 1.91.
    zoom
        The box is the largest of its shape that fits, made so many times smaller.
    **settings
        Any of the fields of `Settings`. Here the algorithm is `gaze` by default.

    Examples
    --------
    >>> image = np.full((480, 640, 3), 128, np.uint8)
    >>> image[100:130, 600:630] = (0, 0, 255)
    >>> crop(image, "1:1")
    (160, 0, 480, 480)
    """
    shape = Aspect.of(aspect, zoom)
    return best_box(detect(image, order=order, **(CROP_DEFAULTS | settings)), shape)


def best_box(result: Saliency, aspect: Aspect) -> Box:
    """The box that shows most of the attention, of those that keep the main subject whole."""
    size = aspect.size_in(result.box)
    across, down = leeways(result, size)
    scores = down.worth @ interest(result) @ across.worth.T
    if subject := _main_subject(result):
        scores -= _cut_off(across, *subject[::2]) + _cut_off(down, *subject[1::2])[:, None]
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    return box_around((across.middles[column], down.middles[row]), size, result.box)


def _main_subject(result: Saliency) -> Box | None:
    for x, y, _ in result.peaks(1):
        for (left, top, width, height), _, _ in result.regions(_CORE):
            if left <= x <= left + width and top <= y <= top + height:
                return left, top, width, height
    return None


def _cut_off(leeway: Leeway, start: int, length: int) -> NDArray[np.float64]:
    """For each place of the window, a penalty that outweighs any score if the subject is cut."""
    spare = max(leeway.window - (1 + 2 * _MARGIN) * length, 0) / 2
    missing = np.maximum(abs(leeway.middles - start - length / 2) - spare, 0)
    return 100 * missing / leeway.window
