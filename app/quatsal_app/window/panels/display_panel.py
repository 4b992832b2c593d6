"""How the map is drawn."""

from functools import partial
from typing import Any

from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.controls import Item, column, rule
from quatsal_app.window.model.state import CHOICES, LIMITS
from quatsal_app.window.panels import fields
from quatsal_app.window.widgets.link import Link

_CONTROLS = {
    "style": ("View", "How the map is drawn."),
    "layer": ("Map", "Saliency, the motion that goes into it, or the size of what stands out."),
    "colormap": ("Colour map", "All but Turbo are perceptually uniform."),
    "opacity": ("Opacity", "How strongly the map covers the picture."),
    "legend": ("Legend", "Show the colour map's scale."),
    "peaks": ("Peaks", "Ring the most salient places, best first."),
    "peak_count": ("Peak count", "The most peaks to ring."),
    "regions": ("Regions", "Box each salient region."),
    "steady": ("Steady", "Filter flicker out of a moving map."),
    "mirror": ("Mirror", "Flip the camera's picture, as a mirror does."),
    "theme": ("Theme", "The window's colours."),
}
_NO_COLORS = "The spotlight uses no colours."
_STARTS_A_GROUP = ("peaks", "steady", "theme")


class DisplayPanel(QWidget):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._model = link.model
        self.fields = {name: self._field(name, text) for name, (text, _) in _CONTROLS.items()}
        items: list[Item] = []
        for name, field in self.fields.items():
            items += [3, rule(), 3, field] if name in _STARTS_A_GROUP else [field]
        self.setLayout(column(*items, None, spacing=7, margins=(16, 14, 16, 8)))
        link.watch(self._refresh, "state", "playback")

    def _field(self, name: str, text: str) -> fields.Field:
        if name in CHOICES:
            field = fields.choice_field(text, {item: item.capitalize() for item in CHOICES[name]})
        elif name in LIMITS:
            whole = LIMITS[name][1] > 1
            field = fields.NumberField(text, LIMITS[name][1], 1 if whole else 0.01)
            field.slider.setMinimum(LIMITS[name][0])
        else:
            field = fields.SwitchField(text)
        field.edited.connect(partial(self._change, name))
        return field

    def _change(self, name: str, value: Any) -> None:
        whole = isinstance(value, float) and value.is_integer()
        self._model.change(**{name: int(value) if whole else value})

    def _refresh(self) -> None:
        state = self._model.state
        idle = {
            "mirror": self._model.playback.kind != "camera" and "This applies to cameras.",
            "opacity": state.style == "heatmap" and "The heatmap hides the picture altogether.",
            "colormap": state.style == "spotlight" and _NO_COLORS,
            "legend": state.style == "spotlight" and _NO_COLORS,
        }
        for name, field in self.fields.items():
            field.show_value(getattr(state, name))
            field.explain(_CONTROLS[name][1], idle.get(name) or None)
