"""Recognises a folder of eye-tracking data, and matches its fixations with its files."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from quatsal.errors import SettingsError
from quatsal.evaluation.data.catalog import Catalog
from quatsal.evaluation.data.clock import Clock, probe
from quatsal.evaluation.data.placement import Placement
from quatsal.evaluation.data.published import LAYOUTS, PublishedSet, RawStudy
from quatsal.evaluation.data.samples import (
    QUORUM,
    SETTLING,
    Dataset,
    DatasetError,
    Doubles,
    GazeTimes,
    Sample,
    make_sample,
    some,
)
from quatsal.evaluation.data.study import COLUMNS, SUFFIXES, FixationTable, find_tables, read_study
from quatsal.files.suffixes import VIDEO_SUFFIXES
from quatsal.image.imagefile import IMAGE_SUFFIXES, image_size

Location = str | PathLike[str]
Scanpaths = Mapping[Path, Sequence[Doubles]]
_SHEETS = (".csv", ".tsv", ".xls", ".xlsx")
_PER_CENT = 110
"""Positions in per cent stray a little past 100."""
_FEW = 10
"""So few fixations outside their pictures say nothing of where positions are counted from."""


def load_dataset(
    folder: Location,
    *,
    fixations: Location | None = None,
    pixels_per_degree: float | None = None,
    drop_first: bool | None = None,
    screen: tuple[int, int] | None = None,
    scaling: str = "fit",
    y_up: bool | None = None,
    ignore: Iterable[Location] = (),
) -> Dataset:
    """Read a published set as it is distributed, or images or videos with a CSV file.

    Parameters
    ----------
    folder
        The data set's folder, or up to two above it.
    fixations
        A table of image, x, y, or a folder of them, if it is not the only one in `folder`.
    pixels_per_degree
        One degree of visual angle, in a picture's pixels. Published sets have their own.
    drop_first
        Whether to leave out each viewing's first fixation. By default only MIT1003's is.
    screen
        Width and height, if positions are on a screen that showed each picture centred.
    scaling
        How that screen showed them: "fit", "fill", "stretch", or "none" for their own size.
    y_up
        Whether y counts from the bottom. By default only where the data is known to.
    ignore
        Folders inside `folder` that hold other pictures than those shown, such as a model's maps.
    """
    if pixels_per_degree is not None and not 0 < pixels_per_degree < math.inf:
        raise SettingsError(f"pixels per degree must be above 0, not {pixels_per_degree:g}")
    placement, ignored = Placement(screen, scaling, y_up), list(map(Path, ignore))
    recording = _recognise(Path(folder), fixations, ignored)
    if recording.coordinates.on == "screen" and not screen:
        raise DatasetError(
            f"{recording.name}: the positions are shares of the screen, not of the pictures; "
            "give its size, as in --screen 1920x1080"
        )
    if drop_first and not recording.ordered:
        raise SettingsError(f"{recording.name} does not record which fixation came first")
    if recording.starts_in_center if drop_first is None else drop_first:
        for scanpaths in recording.scanpaths.values():
            recording.left_out["at the start of a viewing"] += sum(len(s) > 0 for s in scanpaths)
            scanpaths[:] = [scanpath[1:] for scanpath in scanpaths]
    suffixes = VIDEO_SUFFIXES if recording.timing else IMAGE_SUFFIXES
    catalog = Catalog(recording.pictures, suffixes, ignored)
    return _assemble(
        recording, catalog, pixels_per_degree or recording.pixels_per_degree, placement
    )


def _recognise(folder: Path, fixations: Location | None, ignore: Sequence[Path]) -> RawStudy:
    if folder.is_file() and folder.suffix.lower() in SUFFIXES and not fixations:
        folder, fixations = folder.parent, folder
    if not folder.is_dir():
        raise DatasetError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    if fixations:
        given = Path(fixations)
        tables = find_tables(given) if given.is_dir() else [FixationTable(given)]
        if not tables:
            raise DatasetError(f"{given}: no CSV file with the columns {COLUMNS}")
        return _own_study(folder, tables, ignore)
    for above in ("", "*/", "*/*/"):
        found = [(kind, path) for kind in LAYOUTS for path in folder.glob(above + kind.marker)]
        if len(found) > 1:
            markers = some(path.relative_to(folder) for _, path in found)
            raise DatasetError(f"{folder} holds several data sets ({markers}); name one's folder")
        if found:
            return _read(*found[0])
    tables = find_tables(folder)
    if len(tables) > 1:
        raise DatasetError(
            f"{folder} has several tables of fixations ({some(t.path.name for t in tables)}); "
            "give --fixations one of them, or their folder to use them all"
        )
    if tables:
        return _own_study(folder, tables, ignore)
    known = "; ".join(f"{kind.name} ({kind.marker} with {kind.beside})" for kind in LAYOUTS)
    sheets = [p.name for p in folder.iterdir() if p.suffix.lower() in _SHEETS]
    cause = f"{some(sheets)} is not a CSV file with the columns {COLUMNS}" if sheets else ""
    raise DatasetError(
        f"{folder}: {cause or 'unknown layout'}. Known layouts: {known}; "
        "your own study (images or videos, with a CSV file)"
    )


def _own_study(folder: Path, tables: Sequence[FixationTable], ignore: Sequence[Path]) -> RawStudy:
    """It is a study of videos if its table says so, or names none of the images that are there."""
    videos = bool(Catalog(folder, VIDEO_SUFFIXES, ignore).files)
    if videos and not tables[0].headings.names_videos:
        images = Catalog(folder, IMAGE_SUFFIXES, ignore)
        names = set().union(*(table.names() for table in tables if images.files))
        videos = not any(images.match(names).values())
    return read_study(folder, tables, videos=videos)


def _read(layout: PublishedSet, marker: Path) -> RawStudy:
    try:
        return layout.read(marker)
    except Exception as error:  # A damaged MATLAB file can fail in a dozen ways.
        raise DatasetError(f"{marker}: not readable as {layout.name} data ({error})") from None


def _assemble(
    recording: RawStudy, catalog: Catalog, degree: float | None, placement: Placement
) -> Dataset:
    matched: dict[Path, list[Doubles]] = defaultdict(list)
    missing = []
    for name, path in catalog.match(recording.scanpaths).items():
        if path:
            matched[path] += recording.scanpaths[name]
        elif name.lower() not in ("total", "sum", "mean", "average"):  # a spreadsheet's last row
            missing.append(name)
    if not matched:
        kind = "videos" if recording.timing else "images"
        raise DatasetError(
            f"{recording.pictures}: none of the {kind} in the data is here ({some(missing)})"
            if missing
            else f"{recording.name}: the data has no fixations with an image name"
        )
    matched = {path: matched[path] for path in catalog.files if path in matched}
    samples = (_clips if recording.timing else _stills)(recording, catalog, matched, placement)
    _check(recording, samples, matched)
    if recording.timing:
        samples = _scorable(recording.name, samples)
    seen = {sample.path for sample in samples}
    unseen = [catalog.name(path) for path in catalog.files if path not in seen]
    left_out = dict(+recording.left_out)
    return Dataset(recording.name, samples, degree, left_out, unseen, missing, recording.tables)


def _stills(
    study: RawStudy, catalog: Catalog, matched: Scanpaths, placement: Placement
) -> list[Sample]:
    samples = []
    for path, scanpaths in matched.items():
        size = image_size(path)
        points = [placement.pixels(each, size, study.coordinates) for each in scanpaths]
        samples.append(make_sample(catalog.name(path), path, size, points, study.left_out))
    return [sample for sample in samples if len(sample.points)]


def _clips(
    study: RawStudy, catalog: Catalog, matched: Scanpaths, placement: Placement
) -> list[Sample]:
    footage = {path: probe(path) for path in matched}
    clock, samples = Clock(study, matched, footage), []
    for path, scanpaths in matched.items():
        size, rate, duration = footage[path]
        spans = np.concatenate([clock.spans(each, footage[path]) for each in scanpaths])
        timeline = GazeTimes(spans, clock.by_frame, rate, duration)
        points = [placement.pixels(each[:, :2], size, study.coordinates) for each in scanpaths]
        samples.append(
            make_sample(catalog.name(path), path, size, points, study.left_out, timeline)
        )
    return [sample for sample in samples if len(sample.points)]


def _scorable(name: str, clips: Sequence[Sample]) -> list[Sample]:
    """Those with a frame to score. A study with too few viewers for that asks for all it has."""
    timelines = {clip: clip.timeline for clip in clips if clip.timeline}
    most = {clip: int(line.crowds()[1].max(initial=0)) for clip, line in timelines.items()}
    if not (quorum := min(QUORUM, max(most.values()))):
        raise DatasetError(f"{name}: no fixation spans a scored frame, from {SETTLING} s on")
    return [
        replace(clip, timeline=replace(timeline, quorum=quorum))
        for clip, timeline in timelines.items()
        if most[clip] >= quorum
    ]


def _check(study: RawStudy, samples: Sequence[Sample], matched: Scanpaths) -> None:
    """Where most fixations are out of bounds, the rest are misplaced too."""
    kept = sum(len(sample.points) for sample in samples)
    if (late := study.left_out["outside the clip's time"]) > kept:
        raise DatasetError(
            f"{study.name}: {late:,} of {late + kept:,} fixations come after their video's end; "
            "count times from each video's start"
        )
    if not samples and not study.left_out["outside the picture"]:
        raise DatasetError(
            f"{study.name}: no row has {'a time and ' * bool(study.timing)}an x and a y"
        )
    if not samples:
        raise DatasetError(f"{study.name}: no fixation lies inside its picture; see --screen")
    if (outside := study.left_out["outside the picture"]) > max(kept, _FEW):
        raise DatasetError(
            f"{study.name}: {outside:,} of {outside + kept:,} fixations lie "
            "outside their picture; give positions from its top left, or see --screen"
        )
    positions = (rows[:, :2] for rows in chain(*matched.values()))
    reach = max(np.max(points, initial=0, where=np.isfinite(points)) for points in positions)
    smallest = min(min(sample.size) for sample in samples)
    if kept > _FEW and not study.coordinates.shares and reach <= _PER_CENT < smallest / 2:
        raise DatasetError(
            f"{study.name}: no position is above {reach:.0f}, so they look like per cent; "
            "give pixels, or shares from 0 to 1"
        )
