"""Many stills at once: in order, on all cores, in flat memory."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from quatsal.detector import Detector
from quatsal.errors import ImageError, SettingsError
from quatsal.image.imagefile import image_size
from quatsal.image.intake import ImageLike
from quatsal.media.sources.photos import find_files
from quatsal.parallel import in_order, usable_cores
from quatsal.result.saliency import Saliency
from quatsal.still import detect

Item = TypeVar("Item")
T = TypeVar("T")

_PIXELS_AT_ONCE = 400_000_000
"""Fewer threads work on very large photographs, as each pixel takes about 12 bytes."""
_ARRAYS_AT_ONCE = 16
"""Handing work to a thread costs as much as one array's map."""


def detect_all(
    pictures: Iterable[ImageLike] | str | os.PathLike[str],
    *,
    order: str = "bgr",
    jobs: int | None = None,
    on_error: Callable[[ImageError], None] | None = None,
    **settings: Any,
) -> Generator[Saliency, None, None]:
    """Yield the result of each of many stills, in their order.

    Parameters
    ----------
    pictures
        A list or other iterable of pictures, an array of (count, height, width[, channels]), a
        folder or a glob. The result of a file has its `path`.
    jobs
        Threads; by default one for each core.
    on_error
        Is given the error of a picture that cannot be read, which is then left out. Without it,
        the error is raised in that picture's turn.
    order, **settings
        As for `Detector`.

    Examples
    --------
    >>> stack = np.zeros((3, 120, 160, 3), np.uint8)
    >>> [result.frame_size for result in detect_all(stack, algorithm="sr")]
    [(160, 120), (160, 120), (160, 120)]
    """
    Detector(order=order, **settings)  # so that bad settings are refused now
    if jobs is not None and jobs < 1:
        raise SettingsError(f"jobs must be 1 or more, not {jobs}")
    if isinstance(pictures, str | os.PathLike):
        pictures = find_files(os.fspath(pictures))
    shape: Sequence[int] = getattr(pictures, "shape", ())
    if not isinstance(pictures, Iterable) or len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4):
        raise ImageError(
            "give many pictures: a list, a folder, or (count, height, width, channels)"
        )

    def work(picture: Any) -> Saliency:
        if isinstance(picture, ImageError):
            raise picture
        if isinstance(picture, Saliency):
            return picture
        result = detect(picture, order=order, **settings)
        result.path = Path(picture) if _is_path(picture) else None
        return result

    if isinstance(pictures, list | tuple | np.ndarray):
        arrays = all(isinstance(picture, np.ndarray) for picture in pictures[:_ARRAYS_AT_ONCE])
        together = min(_ARRAYS_AT_ONCE, len(pictures) // usable_cores() + 1) if arrays else 1
        return for_each(work, pictures, jobs or threads_for(pictures), on_error, together)
    # A generator may fill the same array again, so only its files can wait for a thread.
    items = (item if _is_path(item) else _attempt(work, item) for item in pictures)
    return for_each(work, items, jobs or usable_cores(), on_error)


def for_each(
    work: Callable[[Item], T],
    items: Iterable[Item],
    threads: int,
    on_error: Callable[[ImageError], None] | None,
    together: int = 1,
) -> Generator[T, None, None]:
    """`work` on each picture, in order. `on_error`, on the caller's thread, hears of bad ones."""
    waiting = iter(items)
    runs = iter(lambda: list(islice(waiting, together)), [])
    with closing(in_order(lambda run: [_attempt(work, i) for i in run], runs, threads)) as done:
        for outcomes in done:
            for outcome in outcomes:
                if not isinstance(outcome, ImageError):
                    yield outcome
                elif on_error:
                    on_error(outcome)
                else:
                    raise outcome


def threads_for(pictures: Sequence[Any] | np.ndarray[Any, Any]) -> int:
    """As many as there are cores, unless the pictures are few or the files very large."""
    largest = 1
    for picture in filter(_is_path, pictures[:: len(pictures) // 32 + 1]):
        with suppress(ImageError):
            largest = max(largest, prod(image_size(picture)))
    return max(min(usable_cores(), len(pictures), _PIXELS_AT_ONCE // largest), 1)


def _attempt(work: Callable[[Item], T], item: Item) -> T | ImageError:
    try:
        return work(item)
    except ImageError as error:
        return error


def _is_path(picture: object) -> bool:
    return isinstance(picture, str | os.PathLike)
