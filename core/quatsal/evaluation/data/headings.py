"""What the columns of an eye tracker's table mean, by their headings."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from unicodedata import normalize


class Coordinates(NamedTuple):
    """What a table's positions are counted in. None is for the numbers and the user to say."""

    on: Literal["picture", "screen"] | None = None
    shares: bool | None = None
    """Whether they run from 0 to 1."""
    y_up: bool = False


SHARES = Coordinates("picture", True)
_PIXELS, _UNSTATED = Coordinates("picture", False), Coordinates()
_FIXATION, _GAZE = "(current)?fix(ation)?(point|pos|position)?{}", "(gaze|pos|position)(point)?{}"

# Patterns for a heading without spaces or punctuation; an earlier one is preferred. Exports give
# a position in several ways, and one that the tracker has mapped onto the picture is the safest.
_POSITIONS = {
    "{}": _UNSTATED,
    _FIXATION + "mcsnorm": SHARES,  # Tobii's "media coordinate system"
    _FIXATION + "mcspx": _PIXELS,
    "mapped" + _FIXATION: _PIXELS,
    _GAZE + "mcsnorm": SHARES,
    _GAZE + "mcspx": _PIXELS,
    "mappedgaze(data)?(point)?{}": _PIXELS,
    "normpos{}": Coordinates("picture", True, y_up=True),  # Pupil Core
    "fpog{}": Coordinates("screen", True),  # Gazepoint
    "bpog{}": Coordinates("screen", True),
    _FIXATION: _UNSTATED,
    _GAZE: _UNSTATED,
    "{}(pos|position|coord|coordinate|px|pixels?)": _UNSTATED,
    "{0}norm(ali[sz]ed)?|norm(ali[sz]ed)?{0}": Coordinates(shares=True),
}
_VIDEO = "(video|clip|movie)(file)?(name|path|id)?"
_UNITS = {
    "s|secs?|seconds?": 1.0,
    "ms|msecs?|millis|milliseconds?": 1e-3,
    "[u\N{GREEK SMALL LETTER MU}]s|microseconds?": 1e-6,
}
_TIMED = f"(current)?(fix|fixation|gaze|video|media)?({{}})(in)?(?P<unit>{'|'.join(_UNITS)})?"
_FRAME = "frame(number|num|nr|no|index|idx|id)?"
_ROLES = {
    "image": (
        "(image|img|picture|photo)(file)?(name|path)?",
        _VIDEO,
        "(presented)?media(name)?",
        "(presented)?(stimulus|stimuli|stim)(file)?(name)?",
        "file(name)?|(image|img)id",
    ),
    "x": tuple(pattern.format("x") for pattern in _POSITIONS),
    "y": tuple(pattern.format("y") for pattern in _POSITIONS),
    "subject": (
        "(subject|subj|participant|observer|viewer)(id|name|number|nr|no)?",
        "recordingsessionlabel",
    ),
    "valid": ("fpogv", "bpogv"),
    "left": ("(presented)?mediapos(ition)?x",),
    "top": ("(presented)?mediapos(ition)?y",),
    "width": ("(presented)?mediawidth",),
    "height": ("(presented)?mediaheight",),
    "start": (_TIMED.format("t?(start|onset|begin)(time|timestamp)?"), "fpogs"),
    "duration": (_TIMED.format("dur|duration"), "fpogd"),
    "end": (_TIMED.format("t?(end|stop)(time|timestamp)?"),),
    "first_frame": (f"(start|first){_FRAME}|framestart",),
    "last_frame": (f"(end|last){_FRAME}|frameend",),
    "frame": (f"(video)?{_FRAME}", "worldindex"),
    "time": (_TIMED.format("t|time|timestamp"),),
}
_TIMINGS = (
    ("start", "duration"),
    ("start", "end"),
    ("first_frame", "last_frame"),
    ("time", "duration"),
    ("frame",),
    ("time",),
)


class Headings:
    """A header row. `columns` has, for each role that is there, the columns that fit it best."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        texts = [normalize("NFKC", cell).lower() for cell in cells]
        self._forms = [
            (re.sub(r"[\W_]", "", text), re.sub(r"[(\[].*?[)\]]|[\W_]", "", text)) for text in texts
        ]
        self.columns: dict[str, list[int]] = {}
        self._patterns: dict[str, int] = {}
        for role, patterns in _ROLES.items():
            for rank, pattern in enumerate(patterns):
                if found := self._fitting(pattern):
                    self.columns[role], self._patterns[role] = found, rank
                    break

    def _fitting(self, pattern: str) -> list[int]:
        """A heading fits with its unit or without, unless that is millimetres or degrees."""
        fits = re.compile(pattern).fullmatch
        return [
            at
            for at, (whole, bare) in enumerate(self._forms)
            if (fits(whole) or fits(bare)) and not whole.endswith(("mm", "deg", "degrees"))
        ]

    @property
    def names_videos(self) -> bool:
        return self.columns["image"] == self._fitting(_VIDEO)

    @property
    def placed(self) -> bool:
        """Whether positions are on a screen, and each row says where on it the picture was."""
        stated = self._patterns["x"] == 0 or self._stated != _UNSTATED
        return not stated and {"left", "top", "width", "height"} <= self.columns.keys()

    @property
    def coordinates(self) -> Coordinates:
        """Those of the positions, once any that are `placed` have been made shares."""
        if self._stated == Coordinates(shares=True) and self._fitting("on(surf|srf)"):
            return SHARES._replace(y_up=True)  # Pupil Core's gaze on a surface
        return SHARES if self.placed else self._stated

    @property
    def _stated(self) -> Coordinates:
        return list(_POSITIONS.values())[self._patterns["x"]]

    @property
    def timing(self) -> dict[str, float | None]:
        """The roles that say when, each with the seconds in its unit if the heading has one."""
        roles = next((roles for roles in _TIMINGS if set(roles) <= self.columns.keys()), ())
        return {role: self._unit(role) for role in roles}

    def _unit(self, role: str) -> float | None:
        match = re.fullmatch(_ROLES[role][0], self._forms[self.columns[role][0]][0])
        unit = (match and match.groupdict().get("unit")) or ""
        return next((value for name, value in _UNITS.items() if re.fullmatch(name, unit)), None)
