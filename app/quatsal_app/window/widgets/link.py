"""Carries the model's changes to the GUI thread, as Qt signals."""

from collections.abc import Callable

from PyQt6.QtCore import QObject, pyqtSignal, pyqtSlot

from quatsal_app.window.model.observed import Model


class Link(QObject):
    """The signals carry nothing: a widget reads the model, so it never works through a backlog."""

    _changed = pyqtSignal(str)

    def __init__(self, model: Model, parent: QObject) -> None:
        super().__init__(parent)
        self.model = model
        self._watchers: list[tuple[tuple[str, ...], Callable[[], None]]] = []
        self._changed.connect(self._deliver)
        self._observer = self._changed.emit
        model.observers.append(self._observer)

    def watch(self, refresh: Callable[[], None], *fields: str) -> None:
        """Call `refresh` now, and on the GUI thread whenever one of the model's `fields` is set."""
        self._watchers.append((fields, refresh))
        refresh()

    def cut(self) -> None:
        """Stop observing, before the widgets go."""
        self._watchers = []
        self.model.observers = [item for item in self.model.observers if item is not self._observer]

    @pyqtSlot(str)
    def _deliver(self, field: str) -> None:
        for fields, refresh in self._watchers:
            if field in fields:
                refresh()
