"""Cropping a source: a box for each frame, and the picture inside it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from quatsal.detector import Detector
from quatsal.framing.aspect import Aspect
from quatsal.framing.live_crop import LiveCrop
from quatsal.framing.planner import Framed, plan
from quatsal.image.convert import resized
from quatsal.image.picture import Box, Picture, size_of
from quatsal.image.yuv import YuvImage
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import Frame
from quatsal.media.loop import FrameLoop
from quatsal.media.sources.base import Source
from quatsal.media.warmup import warm_up


def cut_out(picture: Picture, box: Box, size: tuple[int, int] | None = None) -> Picture:
    """The part of `picture` in `box`, scaled to `size`. Unscaled, it is a view."""
    x, y, width, height = box
    if isinstance(picture, YuvImage):
        # Colour may lie a pixel to one side, which cannot be seen; steps of two pixels can.
        across, down = (
            round(a / b) for a, b in zip(size_of(picture), size_of(picture.u), strict=True)
        )
        u, v = (
            plane[y // down :, x // across :][: -(-height // down), : -(-width // across)]
            for plane in (picture.u, picture.v)
        )
        picture = replace(picture, y=picture.y[y : y + height, x : x + width], u=u, v=v)
    else:
        picture = picture[y : y + height, x : x + width]
    return resized(picture, size) if size else picture


@contextmanager
def boxes(
    excerpt: Excerpt, aspect: Aspect, detector: Detector, reopen: Callable[[], Source] | None
) -> Iterator[FrameLoop[Box]]:
    """The loop that gives each frame of `excerpt` with its box.

    A source that can seek is opened again by `reopen`, and read ahead to plan each shot. Otherwise
    the subject is followed as it comes.
    """
    if not (reopen and excerpt.source.seekable):
        follow = LiveCrop(aspect)
        warm_up(detector.settings)

        def reset() -> None:
            detector.reset()
            follow.reset()

        yield FrameLoop(
            excerpt, lambda f: follow(detector(f.picture, f.time)), reset, stop=excerpt.stop
        )
        return
    with reopen() as scout:
        planned = plan(replace(excerpt, source=scout, capture=None).results(detector), aspect)
        latest: Framed | None = None

        def box_of(frame: Frame) -> Box:
            nonlocal latest
            while latest is None or latest[0].position < frame.position:
                if (following := next(planned, None)) is None:
                    break  # it was stopped while reading ahead
                latest = following
            return latest[1] if latest else (0, 0, *aspect.size_in((0, 0, *frame.size), 2))

        yield FrameLoop(excerpt, box_of, lambda: None, stop=excerpt.stop)
