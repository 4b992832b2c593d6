"""The best crop of a still picture."""

from functools import partial
from typing import Any

import numpy as np

from quatsal.framing.aspect import CROP_DEFAULTS, Aspect, box_around
from quatsal.framing.coverage import leeways, looks, strongest
from quatsal.framing.faces import Manners, find_faces, grazes_a_head, portrayal
from quatsal.image.intake import ImageLike, as_frame
from quatsal.image.picture import Box
from quatsal.result.saliency import Saliency
from quatsal.settings import Settings
from quatsal.still import detect

_USUAL = Settings(**CROP_DEFAULTS)
_MANNERS = Manners(shown=1.5, cut=3, anyone=0.15, large=0, hair=1 / 3)
_GLANCE = 0.5625
"""The scale of `gaze`'s first look at a picture, which takes half the time of a full one."""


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
    chosen = _USUAL.replace(**settings) if settings else _USUAL
    return crop_to(Aspect.of(aspect, zoom), image, chosen, order)


def crop_to(aspect: Aspect, image: ImageLike, settings: Settings, order: str = "bgr") -> Box:
    """A glance settles most of the largest crops. One that grazes a head gets a full look."""
    look = partial(detect, as_frame(image, order), order=order, **settings.as_dict())
    if (settings.algorithm, settings.scales, aspect.zoom) == ("gaze", (1,), 1):
        glance = look(scales=_GLANCE)
        if not grazes_a_head(glance, box := best_box(glance, aspect)):
            return box
    return best_box(look(), aspect)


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
