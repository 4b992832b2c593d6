"""Cropping many inputs."""

import threading
from collections.abc import Callable
from functools import partial
from time import perf_counter

from quatsal.detector import Detector
from quatsal.files.outputs import write_file
from quatsal.framing.aspect import Aspect
from quatsal.framing.best_box import crop_to
from quatsal.framing.crop_outputs import CropOutputs, encode_crop
from quatsal.framing.cropping import boxes, cut_out
from quatsal.framing.planner import plan
from quatsal.image.picture import Box, Picture
from quatsal.media.encoding.formats import QUALITY
from quatsal.media.encoding.virtual_camera import VirtualCamera
from quatsal.media.excerpt import Excerpt
from quatsal.media.export.inputs import Input
from quatsal.media.export.rows import Row, RowSink, head_of
from quatsal.media.export.walk import Walk
from quatsal.media.frame import Frame
from quatsal.media.loop import Counter, Sink, drain
from quatsal.media.pace import Pace
from quatsal.media.recording import Film
from quatsal.settings import Settings

_BOX = ("x", "y", "width", "height")


def save_crops(
    walk: Walk,
    places: CropOutputs,
    settings: Settings,
    aspect: Aspect,
    *,
    sound: bool = True,
    quality: int | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[float, float | None], None] = lambda done, total: None,
) -> None:
    overwrite = places.overwrite

    def draw(frame: Frame, box: Box) -> Picture:
        return cut_out(frame.picture, box, aspect.pixels)

    def photo(item: Input, frame: Frame) -> Row:
        box = crop_to(aspect, frame.picture, settings)
        if path := places.prepare(item):
            data = encode_crop(item.files[0], box, aspect.pixels, path.suffix, quality)
            write_file(path, data, overwrite=overwrite)
        return _row(head_of(item.name, frame), box)

    def take(row: Row) -> None:
        for table in tables:
            table.add([row])

    def video(item: Input, excerpt: Excerpt, counter: Counter) -> None:
        detector, path = Detector(settings), places.prepare(item)
        sinks: list[Sink[Box]] = [RowSink(tables, item, _row), counter]
        if excerpt.source.seekable and not (path or places.virtual):
            # Boxes alone need no second reading.
            drain(plan(excerpt.results(detector), aspect), *sinks)
            return
        if places.virtual:
            sinks.insert(0, _Broadcast(excerpt, draw))
        reopen = None if places.virtual else partial(walk.open, item)
        with boxes(excerpt, aspect, detector, reopen) as loop:
            if path:
                level = QUALITY if quality is None else quality
                film = Film(excerpt, path, draw, sound=sound, overwrite=overwrite, quality=level)
                loop.run(film, *sinks)
                walk.note(path, film.recorder.saved)
            else:
                loop.run(*sinks)

    columns = "source", "frame", "time", *_BOX
    with walk.tables(places.tables, columns, overwrite=overwrite) as tables:
        walk.run(photo, take, video, stop, progress)


def _row(head: Row, box: Box) -> Row:
    return {**head, **dict(zip(_BOX, box, strict=True))}


class _Broadcast:
    """A sink that shows crops on the virtual camera: a live source's at once, a file's when due."""

    def __init__(self, excerpt: Excerpt, draw: Callable[[Frame, Box], Picture]) -> None:
        self._camera, self._draw, self._stop = (
            VirtualCamera(excerpt.source.rate),
            draw,
            excerpt.stop,
        )
        self._pace = None if excerpt.source.live else Pace()
        excerpt.source.backlog = 0  # a call needs the newest frame, not every frame

    def write(self, frame: Frame, box: Box) -> None:
        if self._pace:
            self._stop.wait(self._pace.due(frame.position) - perf_counter())
        self._camera.write(self._draw(frame, box))

    def close(self) -> None:
        self._camera.close()
