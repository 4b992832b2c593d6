"""Recognises a folder of eye-tracking data, and matches its fixations with its pictures."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from quatsal.errors import SettingsError
from quatsal.evaluation.data.catalog import Catalog
from quatsal.evaluation.data.published import LAYOUTS, PublishedSet, RawStudy
from quatsal.evaluation.data.samples import Dataset, DatasetError, Doubles, make_sample, some
from quatsal.evaluation.data.study import SUFFIXES, FixationTable, find_tables, read_study
from quatsal.image.imagefile import IMAGE_SUFFIXES, image_size

Location = str | PathLike[str]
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
    ignore: Iterable[Location] = (),
) -> Dataset:
    """Read a published data set as it is distributed, or a folder of images with a CSV file.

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
        Width and height, if positions are on a screen that showed each picture scaled to fit.
    ignore
        Folders inside `folder` that hold other pictures than those shown, such as a model's maps.
    """
    if pixels_per_degree is not None and not 0 < pixels_per_degree < math.inf:
        raise SettingsError(f"pixels per degree must be above 0, not {pixels_per_degree:g}")
    recording = _recognise(Path(folder), fixations)
    if drop_first and not recording.ordered:
        raise SettingsError(f"{recording.name} does not record which fixation came first")
    if recording.starts_in_center if drop_first is None else drop_first:
        for scanpaths in recording.scanpaths.values():
            recording.left_out["at the start of a viewing"] += sum(len(s) > 0 for s in scanpaths)
            scanpaths[:] = [scanpath[1:] for scanpath in scanpaths]
    catalog = Catalog(recording.pictures, IMAGE_SUFFIXES, map(Path, ignore))
    return _assemble(recording, catalog, pixels_per_degree or recording.pixels_per_degree, screen)


def _recognise(folder: Path, fixations: Location | None) -> RawStudy:
    if folder.is_file() and folder.suffix.lower() in SUFFIXES and not fixations:
        folder, fixations = folder.parent, folder
    if not folder.is_dir():
        raise DatasetError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    if fixations:
        given = Path(fixations)
        tables = find_tables(given) if given.is_dir() else [FixationTable(given)]
        if not tables:
            raise DatasetError(f"{given}: no CSV file with the columns image, x and y")
        return read_study(folder, tables)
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
        return read_study(folder, tables)
    known = "; ".join(f"{kind.name} ({kind.marker} with {kind.beside})" for kind in LAYOUTS)
    sheets = [p.name for p in folder.iterdir() if p.suffix.lower() in _SHEETS]
    cause = f"{some(sheets)} is not a CSV file with the columns image, x and y" if sheets else ""
    raise DatasetError(
        f"{folder}: {cause or 'unknown layout'}. Known layouts: {known}; "
        "your own study (images with a CSV of image, x, y)"
    )


def _read(layout: PublishedSet, marker: Path) -> RawStudy:
    try:
        return layout.read(marker)
    except Exception as error:  # A damaged MATLAB file can fail in a dozen ways.
        raise DatasetError(f"{marker}: not readable as {layout.name} data ({error})") from None


def _assemble(
    recording: RawStudy, catalog: Catalog, degree: float | None, screen: tuple[int, int] | None
) -> Dataset:
    matched: dict[Path, list[Doubles]] = defaultdict(list)
    missing = []
    for name, path in catalog.match(recording.scanpaths).items():
        if path:
            matched[path] += recording.scanpaths[name]
        elif name.lower() not in ("total", "sum", "mean", "average"):  # a spreadsheet's last row
            missing.append(name)
    if not matched:
        raise DatasetError(
            f"{recording.pictures}: none of the images in the data is here ({some(missing)})"
            if missing
            else f"{recording.name}: the data has no fixations with an image name"
        )
    samples, unseen = [], []
    for path in catalog.files:
        if path in matched:
            size = image_size(path)
            points = _in_pixels(matched[path], size, screen, recording.relative)
            sample = make_sample(catalog.name(path), path, size, points, recording.left_out)
            if len(sample.points):
                samples.append(sample)
                continue
        unseen.append(catalog.name(path))
    dataset = Dataset(recording.name, samples, degree, dict(+recording.left_out), unseen, missing)
    if not samples:
        raise DatasetError(f"{recording.name}: no fixation lies inside its picture; see --screen")
    # The few that are inside are then in the wrong places too, and would give a wrong score.
    if (outside := recording.left_out["outside the picture"]) > max(dataset.fixations, _FEW):
        raise DatasetError(
            f"{recording.name}: {outside:,} of {outside + dataset.fixations:,} fixations lie "
            "outside their picture; give positions from its top left, or see --screen"
        )
    reach = max(
        np.max(points, initial=0, where=np.isfinite(points)) for points in chain(*matched.values())
    )
    smallest = min(min(sample.size) for sample in samples)
    if dataset.fixations > _FEW and not recording.relative and reach <= _PER_CENT < smallest / 2:
        raise DatasetError(
            f"{recording.name}: no position is above {reach:.0f}, so they look like per cent; "
            "give pixels, or shares from 0 to 1"
        )
    return dataset


def _in_pixels(
    scanpaths: Sequence[Doubles],
    size: tuple[int, int],
    screen: tuple[int, int] | None,
    relative: bool,
) -> Sequence[Doubles]:
    if relative:
        scanpaths = [points * (screen or size) - 0.5 for points in scanpaths]
    if screen:
        zoom = min(screen[0] / size[0], screen[1] / size[1])
        margin = [(whole - zoom * side) / 2 for whole, side in zip(screen, size, strict=True)]
        scanpaths = [(points + 0.5 - margin) / zoom - 0.5 for points in scanpaths]
    return scanpaths
