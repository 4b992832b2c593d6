"""Named areas of a picture, and the TOML files that hold them.

>>> as_areas({"logo": (40, 20, 200, 90), "price": {"box": (0, 0, 80, 40), "start": 2}})["price"]
Area(box=(0, 0, 80, 40), start=2, end=None)
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import Any
from unicodedata import normalize

import tomli_w

from quatsal.errors import SettingsError
from quatsal.files.outputs import write_file
from quatsal.files.toml_files import load_file, parse_toml

MAX_AREAS = 1000
MAX_BYTES = 2**20
_FLAG = re.compile(r"(?P<name>.+)=(?P<box>[^=@]*)(@(?P<start>[^=@-]*)-(?P<end>[^=@-]*))?", re.S)


@dataclass(frozen=True)
class Area:
    """A box that counts from `start` until `end` seconds; None leaves that side open."""

    box: tuple[float, float, float, float]
    """x, y, width and height, in pixels of the upright picture, from its top left."""
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        box = tuple(self.box) if isinstance(self.box, Iterable) else ()
        if len(box) != 4 or not all(map(_is_number, box)):
            raise SettingsError(f"a box is four numbers, x, y, width and height, not {self.box!r}")
        if min(box[2:]) <= 0:
            raise SettingsError("its width and height must be above 0")
        object.__setattr__(self, "box", tuple(map(_plain, box)))
        for side in ("start", "end"):
            if (time := getattr(self, side)) is not None:
                if not _is_number(time) or time < 0:
                    raise SettingsError(f"its {side} must be 0 or more seconds, not {time!r}")
                object.__setattr__(self, side, _plain(time))
        if self.end is not None and self.end <= (self.start or 0):
            raise SettingsError("it must end after it starts")

    def counts_at(self, time: float | None) -> bool:
        """Whether a frame at `time` is within its span. A still, at None, always is."""
        return time is None or (self.start or 0) <= time + 1e-6 < (self.end or math.inf)

    def holds(self, x: float, y: float) -> bool:
        """Whether a point, such as a peak, is inside it."""
        left, top, width, height = self.box
        return left <= x + 0.5 < left + width and top <= y + 0.5 < top + height


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < 1e9


def _plain(number: Any) -> float:
    return int(number) if number == int(number) else float(number)


def as_areas(given: Mapping[str, Any]) -> dict[str, Area]:
    """Check areas, each an `Area`, a box, or a mapping of "box", "start" and "end"."""
    if not isinstance(given, Mapping):
        raise SettingsError("give areas by name, as in {'logo': (40, 20, 200, 90)}")
    if len(given) > MAX_AREAS:
        raise SettingsError(f"give at most {MAX_AREAS:,} areas, not {len(given):,}")
    areas = {}
    for name, value in given.items():
        try:
            if not isinstance(name, str) or not name.strip():
                raise SettingsError("an area needs a name")
            if isinstance(value, Mapping):
                fields = {str(key).lower(): item for key, item in value.items()}
                if len(fields) < len(value) or fields.keys() - {"start", "end"} != {"box"}:
                    found = ", ".join(map(repr, value)) or "nothing"
                    raise SettingsError(f"it takes a box, and perhaps a start and end, not {found}")
                value = Area(**fields)
            areas[name] = value if isinstance(value, Area) else Area(value)
        except SettingsError as error:
            raise SettingsError(f"area {name!r}: {error}") from None
    return areas


def parse_area(text: str) -> dict[str, Area]:
    """The one area written as NAME=X,Y,W,H, perhaps followed by @START-END in seconds."""
    try:
        if not (match := _FLAG.fullmatch(text)):
            raise ValueError
        box = [float(part) for part in normalize("NFKC", match["box"]).strip(" ()[]").split(",")]
        span = {side: float(match[side]) for side in ("start", "end") if match[side]}
    except ValueError:
        raise SettingsError(
            f"an area is NAME=X,Y,W,H or NAME=X,Y,W,H@START-END, not {text!r}"
        ) from None
    return as_areas({match["name"].strip(): {"box": box, **span}})


def load_areas(path: str | PathLike[str]) -> dict[str, Area]:
    """Read a file of areas, or raise a `SettingsError` that names the file and the cause."""
    too_large = f"larger than {MAX_BYTES >> 20} MiB, so not a file of areas"
    return load_file(path, lambda text: as_areas(parse_toml(text)), "areas", MAX_BYTES, too_large)


def save_areas(areas: Mapping[str, Area], path: str | PathLike[str]) -> None:
    """Write a file of areas. One that is there is replaced only once the new one is whole."""
    tables = {
        name: {key: value for key, value in vars(area).items() if value is not None}
        for name, area in as_areas(areas).items()
    }
    write_file(path, tomli_w.dumps(tables), overwrite=True)
