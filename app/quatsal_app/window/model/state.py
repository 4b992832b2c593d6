"""Everything that the user has chosen in the window: one frozen, validated value."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

from quatsal.drawing.palette import COLORMAPS, STYLES
from quatsal.errors import SettingsError
from quatsal.framing.aspect import Aspect
from quatsal.registry import ALGORITHMS
from quatsal.settings import Settings
from quatsal_app.window.model.area_edits import Areas
from quatsal_app.window.model.catalogue import QUESTIONS

LAYERS = ("saliency", "motion", "scale")
THEMES = ("system", "light", "dark")
MAX_PANES = 4
MAX_RECENT = 10
MAX_AREAS = 100
MAX_MARKED = 50
"""The sources whose areas are remembered."""
CROPS = {
    "": "No crop",
    "9:16": "9:16, a phone held upright",
    "4:5": "4:5, a portrait",
    "1:1": "1:1, a square",
    "4:3": "4:3",
    "16:9": "16:9, a screen",
    "1.91:1": "1.91:1, a link's preview",
}
CHOICES = {"style": STYLES, "layer": LAYERS, "colormap": COLORMAPS, "theme": THEMES}
LIMITS = {"opacity": (0, 1), "peak_count": (1, 10), "inside_height": (0, 100_000)}


@dataclass(frozen=True, kw_only=True)
class WindowState:
    """The field names are the keys of the stored file, so they never change."""

    panes: tuple[Settings, ...] = (Settings(),)
    selected: int = 0
    """The pane that the controls act on."""
    style: str = STYLES[0]
    layer: str = LAYERS[0]
    colormap: str = COLORMAPS[0]
    opacity: float = 0.75
    peaks: bool = True
    peak_count: int = 3
    regions: bool = False
    legend: bool = True
    steady: bool = True
    mirror: bool = False
    loop: bool = True
    inside: bool = False
    inside_height: int = 160
    controls: bool = True
    theme: str = THEMES[0]
    geometry: str = ""
    folder: str = ""
    """Where recordings and snapshots go; if empty, the user's videos and pictures."""
    recent: tuple[str, ...] = ()
    crop: str = ""
    """The shape of the crop that is shown, if any."""
    crop_zoom: float = 1.0
    marked: tuple[tuple[str, Areas], ...] = ()
    """Sources with their areas, the last to be changed first."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            kind, value = type(field.default), getattr(self, field.name)
            if not isinstance(value, (int, float) if kind is float else kind):
                raise SettingsError(f"{field.name} cannot be {value!r}")
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise SettingsError(f"{name} must be one of {', '.join(allowed)}")
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise SettingsError(f"{name.replace('_', ' ')} must be from {low} to {high}")
        if not 0 <= self.selected < len(self.panes) <= MAX_PANES:
            raise SettingsError(f"there must be 1 to {MAX_PANES} panes, one of them selected")
        if not all(isinstance(item, str) for item in self.recent):
            raise SettingsError("recent items must be text")
        Aspect.of(self.crop or 1.0, self.crop_zoom)

    @property
    def aspect(self) -> Aspect | None:
        return Aspect.of(self.crop, self.crop_zoom) if self.crop else None

    @property
    def settings(self) -> Settings:
        """The selected pane's settings."""
        return self.panes[self.selected]

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def with_settings(self, settings: Settings) -> Self:
        """Give the selected pane `settings`."""
        before, after = self.panes[: self.selected], self.panes[self.selected + 1 :]
        return self.replace(panes=(*before, settings, *after))

    def with_panes(self, count: int) -> Self:
        """Show `count` panes. The selected one stays; new ones copy it, with other algorithms."""
        if self.selected >= count:
            return self.replace(panes=(*self.panes[: count - 1], self.settings), selected=count - 1)
        shown = {settings.algorithm for settings in self.panes}
        names = dict.fromkeys([*reversed(QUESTIONS), *ALGORITHMS])
        more = (self.settings.replace(algorithm=name) for name in names if name not in shown)
        return self.replace(panes=(*self.panes, *more)[:count])

    def with_recent(self, source: str) -> Self:
        return self.replace(recent=tuple(dict.fromkeys((source, *self.recent)))[:MAX_RECENT])

    def areas_of(self, source: str) -> Areas:
        return dict(self.marked).get(source, {})

    def with_areas(self, source: str, areas: Areas) -> Self:
        if len(areas) > MAX_AREAS:
            raise SettingsError(f"The window takes at most {MAX_AREAS} areas, not {len(areas)}.")
        others = (item for item in self.marked if item[0] != source)
        return self.replace(marked=(*[(source, areas)] * bool(areas), *others)[:MAX_MARKED])
