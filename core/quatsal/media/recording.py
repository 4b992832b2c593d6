"""From a source to an annotated video."""

from collections.abc import Callable

from quatsal.detector import Detector
from quatsal.media.excerpt import Excerpt
from quatsal.media.frame import SLIDE_SECONDS
from quatsal.media.layout import Layout
from quatsal.media.outputs import Name
from quatsal.media.recorder import Recorder
from quatsal.media.steady import Steady


def record(
    excerpt: Excerpt,
    path: Name,
    detector: Detector | None = None,
    layout: Layout | None = None,
    *,
    steady: bool = True,
    sound: bool = True,
    overwrite: bool = False,
    progress: Callable[[float, float | None], None] = lambda done, total: None,
) -> Recorder:
    """Record `excerpt` with its saliency drawn on it, and return the closed `Recorder`.

    FFmpeg's threads decode, this thread computes and draws, and the recorder's encodes.
    """
    source, layout, filter = excerpt.source, layout or Layout(), Steady()
    total = excerpt.frames
    with Recorder(
        path,
        overwrite=overwrite,
        inputs=source.files,
        rate=source.rate or (None if source.live else 1 / SLIDE_SECONDS),
        sound=source.sound if sound else None,
        start=None if excerpt.start else 0.0,
    ) as recorder:
        for frame, result in excerpt.results(detector or Detector()):
            if steady and frame.time is not None:
                result = filter(result, frame.time)
            recorder.write(layout(frame.picture, result), frame.position)
            progress(recorder.frames, total)
        recorder.close(all_sound=source.ended and excerpt.duration is None)
    return recorder
