"""Saving the maps, peaks and regions of many inputs."""

import threading
from collections.abc import Callable
from functools import partial

from quatsal.detector import Detector
from quatsal.media.excerpt import Excerpt
from quatsal.media.export.destinations import Destinations
from quatsal.media.export.frame_folder import FrameFolder
from quatsal.media.export.inputs import Input
from quatsal.media.export.maps import MapStyle, Stack
from quatsal.media.export.rows import Row, RowSink, head_of
from quatsal.media.export.walk import Walk
from quatsal.media.frame import Frame
from quatsal.media.loop import Counter
from quatsal.media.recording import is_whole
from quatsal.result.saliency import Saliency
from quatsal.settings import Settings
from quatsal.still import detect

_HEAD = ("source", "frame", "time", "width", "height", "strength", "confidence")
_PEAK = ("x", "y", "value")
_REGION = ("x", "y", "width", "height", "area", "mass")


def save_maps(
    walk: Walk,
    places: Destinations,
    settings: Settings,
    style: MapStyle,
    count: int,
    stop: threading.Event,
    progress: Callable[[float, float | None], None],
) -> None:
    """A table's row has up to `count` peaks and as many regions, in frame pixels."""
    overwrite, options = places.overwrite, settings.as_dict()

    def describe(head: Row, result: Saliency) -> Row:
        peaks = [(round(x, 1), round(y, 1), round(v, 4)) for x, y, v in result.peaks(count)]
        regions = [(*box, round(a), round(mass, 4)) for box, a, mass in result.regions()[:count]]
        figures = *result.frame_size, round(result.strength, 3), round(result.confidence, 3)
        return {
            **head,
            **dict(zip(_HEAD[3:], figures, strict=True)),
            "peaks": [dict(zip(_PEAK, peak, strict=True)) for peak in peaks],
            "regions": [dict(zip(_REGION, region, strict=True)) for region in regions],
        }

    def photo(item: Input, frame: Frame) -> list[Row]:
        result = detect(frame.picture, **options)
        if path := places.prepare(item):
            style.save(path, frame, result, overwrite=overwrite)
        return [describe(head_of(item.name, frame), result)] if tables else []

    def take(rows: list[Row]) -> None:
        for table in tables:
            table.add(rows)

    def video(item: Input, excerpt: Excerpt, counter: Counter) -> None:
        results, whole = excerpt.results(Detector(settings)), partial(is_whole, excerpt)
        rows = RowSink(tables, item, describe)
        if not (path := places.prepare(item)):
            results.run(rows, counter)
            return
        maps = (
            Stack(path, style, whole, overwrite=overwrite)
            if places.suffix == ".npy"
            else FrameFolder(path, places.suffix, style, whole, overwrite=overwrite)
        )
        results.run(maps, rows, counter)
        walk.note(path, maps.saved)

    columns = [*_HEAD]
    for kind, names in ("peak", _PEAK), ("region", _REGION):
        columns += [f"{kind}{number}_{name}" for number in range(1, count + 1) for name in names]
    places.prepare_tables()
    with walk.tables(places.tables, columns, overwrite=overwrite) as tables:
        walk.run(photo, take, video, stop, progress)
