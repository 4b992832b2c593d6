"""Readers for the published data sets, as their authors distribute them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from quatsal.evaluation.data.headings import Coordinates
from quatsal.evaluation.data.samples import Doubles
from quatsal.image.imagefile import read_image
from quatsal.parallel import in_order, usable_cores

PIXELS_PER_DEGREE = {"Toronto": 22.0, "MIT1003": 35.0, "Kootstra": 35.0, "OSIE": 24.0}
_SIENA = {"missing_circle", "roof_of_flowers", "wall_of_padlocks"}


@dataclass
class RawStudy:
    """What a layout holds, before it is matched with the pictures."""

    name: str
    pictures: Path
    scanpaths: dict[str, list[Doubles]]
    """By picture name, each subject's rows of x and y, counted from 0, then those of `timing`."""
    ordered: bool = True
    """Whether each array is one subject's fixations in the order made."""
    starts_in_center: bool = False
    coordinates: Coordinates = field(default_factory=Coordinates)
    timing: dict[str, float | None] = field(default_factory=dict)
    """For videos, as `Headings.timing`."""
    has_subjects: bool = True
    tables: Sequence[Path] = ()
    """Empty for a published set."""
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def pixels_per_degree(self) -> float | None:
        return PIXELS_PER_DEGREE.get(self.name) if not self.tables else None


def _matlab(file: Path, variable: str) -> Any:
    from scipy.io import loadmat

    return loadmat(file, variable_names=[variable], simplify_cells=True)[variable]


def _each(value: Any) -> Any:
    # MATLAB does not tell one structure from a list of one.
    return [value] if isinstance(value, dict) else value


def _from_one(x: Any, y: Any) -> Doubles:
    return np.column_stack([np.ravel(x), np.ravel(y)]).astype(np.float64) - 1


def _marked(marks: Any) -> list[Doubles]:
    y, x = np.divmod(np.flatnonzero(marks.ravel() != 0), marks.shape[1])
    return [np.column_stack([x, y]).astype(np.float64)]


def _toronto(file: Path) -> RawStudy:
    # MATLAB's arrays are column-major, so it is their transposes that are quick to search.
    scanpaths = {
        f"{number}.jpg": [_marked(marks.T)[0][:, ::-1]]
        for number, marks in enumerate(_matlab(file, "white"), 1)
    }
    return RawStudy("Toronto", file.with_name("Original Image Set"), scanpaths, ordered=False)


def _judd(folder: Path) -> RawStudy:
    files = sorted(folder.rglob("[!.]*_fixPts.*"))
    # The marks are single white pixels, which JPEG has dimmed and ringed.
    points = in_order(lambda file: _marked(read_image(file)[..., 0] > 127), files, usable_cores())
    names = (file.stem.removesuffix("_fixPts") for file in files)
    scanpaths = dict(zip(names, points, strict=True))
    return RawStudy("MIT1003", folder.with_name("ALLSTIMULI"), scanpaths, ordered=False)


def _fixatons(folder: Path) -> RawStudy:
    def read(file: Path) -> Doubles:
        rows = [line.split()[:2] for line in file.read_text("ascii").splitlines() if line.strip()]
        return np.array(rows, np.float64).reshape(len(rows), 2) - 1

    scanpaths = {
        picture.name: [read(file) for file in sorted(picture.glob("[!.]*"))]
        for picture in sorted(folder.glob("[!.]*/"))
    }
    pictures, name = folder.with_name("STIMULI"), folder.resolve().parent.name
    name = next((known for known in PIXELS_PER_DEGREE if known.lower() in name.lower()), name)
    # Under any folder name, MIT1003 is known by its pictures, such as i1000274881.jpeg.
    if sum(1 for _ in pictures.glob("i*[0-9][0-9][0-9].jpeg")) > len(scanpaths) / 2:
        name = "MIT1003"
    study = RawStudy(name, pictures, scanpaths, starts_in_center=name == "MIT1003")
    # Alone among these sets, SIENA12 counts y from the bottom.
    if "siena12" in name.lower() or _SIENA & {Path(key).stem for key in scanpaths}:
        study.coordinates = Coordinates(y_up=True)
    return study


def _kootstra(file: Path) -> RawStudy:
    scanpaths = {
        name: [_from_one(trial["fixX"], trial["fixY"]) for trial in trials.values()]
        for category in _matlab(file, "eyeTrackData").values()
        for name, trials in category.items()
    }
    return RawStudy("Kootstra", file.parent, scanpaths)


def _osie(file: Path) -> RawStudy:
    scanpaths = {
        item["img"]: [_from_one(seen["fix_x"], seen["fix_y"]) for seen in _each(item["subjects"])]
        for item in _each(_matlab(file, "fixations"))
    }
    root = file.resolve().parent.parent
    # The same laboratory published other sets, with other screens, in this layout.
    is_osie = all(re.fullmatch(r"1[0-7]\d\d\.jpg", name) for name in scanpaths)
    return RawStudy("OSIE" if is_osie else root.name, root / "stimuli", scanpaths)


@dataclass(frozen=True)
class PublishedSet:
    """`marker` is the file or folder that gives the layout away, and is passed to `read`."""

    name: str
    marker: str
    beside: str
    read: Callable[[Path], RawStudy]


LAYOUTS = (
    PublishedSet("Toronto", "origfixdata.mat", "Original Image Set/", _toronto),
    PublishedSet("MIT1003", "ALLFIXATIONMAPS", "ALLSTIMULI/", _judd),
    PublishedSet("MIT1003 and others from FixaTons", "SCANPATHS", "STIMULI/", _fixatons),
    PublishedSet("Kootstra", "eyeTrackData.mat", "its images", _kootstra),
    PublishedSet("OSIE", "eye/fixations.mat", "stimuli/", _osie),
)
