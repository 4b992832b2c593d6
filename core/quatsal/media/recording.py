"""From a source to an annotated video."""

from collections.abc import Callable
from typing import Generic, TypeVar

from quatsal.detector import Detector
from quatsal.files.outputs import Name, Writer
from quatsal.image.picture import Picture
from quatsal.media.encoding.formats import QUALITY
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import SLIDE_SECONDS, Frame
from quatsal.media.layout import Layout
from quatsal.media.loop import Counter
from quatsal.media.recorder import Recorder
from quatsal.media.steady import Steady
from quatsal.result.saliency import Saliency

R = TypeVar("R")


def is_whole(excerpt: Excerpt) -> bool:
    """Whether all that was asked for has been read. Being stopped is how an endless one ends."""
    source = excerpt.source
    return not source.problems and (excerpt.ended or (source.endless and not excerpt.duration))


class Film(Writer, Generic[R]):
    """A sink that records `draw(frame, result)`, with the excerpt's timing, sound and extras.

    It replaces an old file only if the excerpt `is_whole`.
    """

    def __init__(
        self,
        excerpt: Excerpt,
        path: Name,
        draw: Callable[[Frame, R], Picture],
        *,
        sound: bool = True,
        overwrite: bool = False,
        quality: float = QUALITY,
    ) -> None:
        source, self._excerpt, self._draw = excerpt.source, excerpt, draw
        self.recorder = Recorder(
            path,
            overwrite=overwrite,
            inputs=source.files,
            rate=source.rate or (None if source.live else 1 / SLIDE_SECONDS),
            sound=source.sound if sound else None,
            extras=source.extras,
            start=None if excerpt.start else 0.0,
            quality=quality,
        )

    def write(self, frame: Frame, result: R) -> None:
        self.recorder.write(self._draw(frame, result), frame.position)

    def close(self, *, whole: bool = True) -> None:
        excerpt = self._excerpt
        self.recorder.close(
            whole=whole and is_whole(excerpt), all_sound=excerpt.ended and not excerpt.duration
        )
        if tracks := self.recorder.left_out:
            path = self.recorder.path
            excerpt.notify(
                f"{path}: left out, as this kind of file cannot hold it: {', '.join(tracks)}"
            )
            tracks.clear()


def record(
    excerpt: Excerpt,
    path: Name,
    detector: Detector | None = None,
    layout: Layout | None = None,
    *,
    steady: bool = True,
    sound: bool = True,
    overwrite: bool = False,
    quality: float = QUALITY,
    progress: Callable[[float, float | None], None] = lambda done, total: None,
) -> Recorder:
    """Record `excerpt` with its saliency drawn on it, and return the closed `Recorder`.

    FFmpeg's threads decode, this thread computes and draws, and the recorder's encodes.
    """
    layout, steadied = layout or Layout(), Steady()

    def draw(frame: Frame, result: Saliency) -> Picture:
        if steady and frame.time is not None:
            result = steadied(result, frame.time)
        return layout(frame.picture, result)

    film = Film(excerpt, path, draw, sound=sound, overwrite=overwrite, quality=quality)
    excerpt.results(detector or Detector()).run(film, Counter(progress, excerpt.frames))
    return film.recorder
