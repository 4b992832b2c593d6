"""The selected pane's settings, with controls built from the registry and the descriptions."""

from functools import partial
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QPushButton, QWidget

from quatsal.settings import COLOR_SPACES, DESCRIPTIONS, Settings
from quatsal.wording import choice_label
from quatsal_app.qt.controls import Item, column, holder, label, row, rule
from quatsal_app.qt.theme import font
from quatsal_app.window.model import catalogue
from quatsal_app.window.panels import fields
from quatsal_app.window.widgets.link import Link

_MULTISCALE = (1.0, 2.0)
_SLIDERS = {"motion": (4, 0.05), "sigma": (0.12, 0.001)}
"""The top and the step of sliders that do not run from 0 to 1."""
_STARTS_A_GROUP = ("color_space", "scales", "transform")


class DetectorPanel(QWidget):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._model = model = link.model
        self._summary = label(role="note")
        self._summary.setWordWrap(True)
        self._summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._summary.setMinimumHeight(31)
        self.multiscale = self._button("Multiscale")
        self.multiscale.clicked.connect(lambda on: model.configure(scales=_MULTISCALE if on else 1))
        self.weights = [fields.NumberField("", 2, 0.05) for _ in range(3)]
        for index, field in enumerate(self.weights):
            field.edited.connect(partial(self._weigh, index))
        self.weight_presets = {
            name: self._button(name.capitalize()) for name in ("recommended", "equal")
        }
        for name, button in self.weight_presets.items():
            button.clicked.connect(lambda _, name=name: model.configure(weights=name))
        self._presets = fields.Field("Weights", row(*self.weight_presets.values(), spacing=6))

        self.fields = {name: self._field(name) for name in DESCRIPTIONS if name != "weights"}
        items: list[Item] = []
        self._rules: list[tuple[QWidget, set[str]]] = []
        """Each with the settings that follow it."""
        for name in DESCRIPTIONS:
            if name in _STARTS_A_GROUP:
                items.append(line := holder(column(3, rule(), 3, spacing=5)))
                self._rules.append((line, set()))
            for _, names in self._rules[-1:]:
                names.add(name)
            items += [self._presets, *self.weights] if name == "weights" else [self.fields[name]]
            items += [self._summary] if name == "algorithm" else []
        self.setLayout(column(*items, None, spacing=5, margins=(16, 14, 16, 8)))
        link.watch(self._refresh, "state")

    @staticmethod
    def _button(text: str) -> QPushButton:
        button = QPushButton(text)
        button.setFont(font(12))
        button.setCheckable(True)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return button

    def _field(self, name: str) -> fields.Field:
        description, default = DESCRIPTIONS[name], getattr(Settings(), name)
        if name == "algorithm":
            field: fields.Field = fields.GroupedField(description.label, catalogue.groups())
        elif description.choices:
            choices = {choice: choice_label(name, choice) for choice in description.choices}
            field = fields.choice_field(description.label, choices)
        elif isinstance(default, bool):
            field = fields.SwitchField(description.label)
        elif isinstance(default, float):
            field = fields.NumberField(description.label, *_SLIDERS.get(name, (1, 0.01)))
        else:
            beside = (6, self.multiscale) if name == "scales" else ()
            field = fields.TextField(description.label, *beside)
        field.edited.connect(lambda value: self._model.configure(**{name: value}))
        return field

    def _weigh(self, index: int, value: Any) -> None:
        weights = list(self._model.state.settings.channel_weights)
        weights[index] = value
        self._model.configure(weights=weights)

    def _refresh(self) -> None:
        settings = self._model.state.settings
        space, uses = COLOR_SPACES[settings.color_space], settings.entry.uses
        for name, field in self.fields.items():
            field.show_value(getattr(settings, name))
            field.explain(DESCRIPTIONS[name].help)
            field.setVisible(name in uses)
        for field in (self._presets, *self.weights):
            field.explain(DESCRIPTIONS["weights"].help)
            field.setVisible("weights" in uses)
        for line, names in self._rules:
            line.setVisible(bool(names & uses))
        for field, channel, weight in zip(
            self.weights, space.channels, settings.channel_weights, strict=True
        ):
            field.rename(channel, f"Weight of {channel}")
            field.show_value(weight)
        self.weight_presets["recommended"].setChecked(settings.weights is None)
        self.weight_presets["equal"].setChecked(settings.weights == (1, 1, 1))
        self.multiscale.setChecked(len(settings.scales) > 1)
        self._summary.setText(f"{catalogue.PLAIN[settings.algorithm]}. {settings.entry.summary}.")
