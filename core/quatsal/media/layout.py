"""How a frame and its result are drawn for a recording."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from quatsal.drawing.palette import COLORMAPS, STYLES
from quatsal.errors import SettingsError
from quatsal.settings import Settings, choose
from quatsal.wording import in_words, telling

if TYPE_CHECKING:
    from quatsal.image.picture import Picture
    from quatsal.result.saliency import Saliency

LAYOUTS = (*STYLES, "side-by-side")
MAX_PEAKS = 99
MAX_WIDTH = 8192
_CAPTIONED = ("algorithm", "color_space", "weights", "motion", "transform", "mode")


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Call it with a picture (BGR or `YuvImage`) and its result for a new one of the same kind."""

    style: str = "overlay"
    colormap: str = "inferno"
    opacity: float = 0.75
    peaks: int = 0
    """How many peaks to mark, numbered from the strongest."""
    boxes: bool = False
    inset: bool = False
    """Whether to show the motion channel in a corner."""
    caption: bool = False
    width: int | None = None
    """Width to scale the frame to; side by side is twice as wide."""

    def __post_init__(self) -> None:
        style = self.style.replace("_", "-").replace(" ", "-")
        object.__setattr__(self, "style", choose("layout", style, LAYOUTS))
        object.__setattr__(self, "colormap", choose("colour map", self.colormap, COLORMAPS))
        for name, low, high in (
            ("opacity", 0, 1),
            ("peaks", 0, MAX_PEAKS),
            ("width", 2, MAX_WIDTH),
        ):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise SettingsError(f"{name} must be from {low} to {high}, not {value}")

    def __call__(self, picture: Picture, result: Saliency) -> Picture:
        from quatsal.drawing import painter

        picture = painter.scaled(picture, self.width) if self.width else picture
        canvas, drawn = painter.heated(picture, result, self.style, self.colormap, self.opacity)
        painter.mark(drawn, result, self.peaks, self.boxes)
        if self.inset:
            painter.inset_motion(drawn, result)
        if self.caption:
            painter.caption(drawn, caption_of(result.settings))
        return canvas


def caption_of(settings: Settings) -> str:
    """The algorithm and the settings that shape its map, in one line."""
    return in_words(telling(settings.replace(weights=settings.channel_weights), _CAPTIONED))
