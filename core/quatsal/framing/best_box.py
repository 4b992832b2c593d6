"""The best crop of a still picture."""

from typing import Any

import numpy as np

from quatsal.framing.aspect import CROP_DEFAULTS, Aspect, box_around
from quatsal.framing.coverage import leeways, looks, strongest
from quatsal.framing.faces import Manners, find_faces, portrayal
from quatsal.image.intake import ImageLike
from quatsal.image.picture import Box
from quatsal.result.saliency import Saliency
from quatsal.still import detect

_MANNERS = Manners(shown=1, cut=2, anyone=0.15)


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
    """The box that shows most of the attention without cutting through what draws it."""
    size = aspect.size_in(result.box)
    across, down = leeways(result, size)
    shares = looks(result)
    peaks = strongest(shares)
    table = (down.worth @ shares - down.slices @ peaks) @ across.worth.T
    table -= down.worth @ peaks @ across.slices.T
    table += portrayal(find_faces(result), across, down, _MANNERS)
    row, column = np.unravel_index(table.argmax(), table.shape)
    return box_around((across.middles[column], down.middles[row]), size, result.box)
