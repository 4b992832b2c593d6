"""The shape of the crop that is shown, and its export."""

from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.controls import column, note, text_button
from quatsal_app.window.model.state import CROPS
from quatsal_app.window.panels import fields
from quatsal_app.window.widgets.actions import Actions
from quatsal_app.window.widgets.link import Link

_HINT = (
    "A crop that keeps what matters in the frame. “Where people look” frames people best. "
    "An exported video is planned ahead, so it moves less than this."
)


class CropPanel(QWidget):
    def __init__(self, link: Link, actions: Actions) -> None:
        super().__init__()
        self._model = model = link.model
        self.shape = fields.ListField("Shape", CROPS)
        self.shape.edited.connect(lambda shape: model.change(crop=shape))
        self.zoom = fields.NumberField("Zoom", 4, 0.05)
        self.zoom.slider.setMinimum(20)
        self.zoom.edited.connect(lambda zoom: model.change(crop_zoom=zoom))
        self.export = text_button(actions["export_crop"], "Export the crop…")
        items = note(_HINT), 4, self.shape, self.zoom, 4, self.export, None
        self.setLayout(column(*items, spacing=6, margins=(16, 14, 16, 8)))
        link.watch(self._refresh, "state")

    def _refresh(self) -> None:
        state = self._model.state
        self.shape.show_value(state.crop)
        self.zoom.show_value(state.crop_zoom)
        idle = None if state.crop else "Choose a shape first."
        self.zoom.explain("1 is the largest crop that fits.", idle)
