"""What the window shows, with no Qt in it. The widgets and the worker both observe it."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from quatsal.errors import SettingsError
from quatsal_app.window.model.area_edits import Areas
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import (
    ExportStatus,
    Notice,
    Playback,
    RecordingStatus,
    Shot,
    Viewport,
)


class Model:
    """Any thread may read or publish. Observers are called, with a field's name, on that thread."""

    def __init__(self, state: WindowState) -> None:
        self.state = state
        self.viewport = Viewport()
        self.playback = Playback()
        self.shot: Shot | None = None
        self.recording: RecordingStatus | None = None
        self.export: ExportStatus | None = None
        self.area: str | None = None
        """The area that was last clicked."""
        self.drawing = False
        """Whether a drag draws a new area."""
        self.notice: Notice | None = None
        self.busy: tuple[str, str] | None = None
        """What the worker is waiting for: a title and a detail."""
        self.preparing = False
        """Whether a new setting waits for its kernels, while the picture plays on."""
        self.opening = ""
        """The name of a source that is being opened."""
        self.cameras: tuple[tuple[int, str], ...] = ()
        self.screens: tuple[tuple[int, int], ...] = ()
        self.observers: list[Callable[[str], None]] = []
        self._editing = Lock()
        self._refusal: Notice | None = None

    def publish(self, **fields: Any) -> None:
        for name, value in fields.items():
            if value != getattr(self, name):
                setattr(self, name, value)
                self._announce(name)

    def tell(self, notice: Notice) -> None:
        """Show a message, even if it is the same as the last."""
        self.notice = notice
        self._announce("notice")

    def edit(self, change: Callable[[WindowState], WindowState]) -> None:
        """Replace the state by `change(state)`, or say why that is not allowed."""
        try:
            with self._editing:
                self.state = change(self.state)
        except SettingsError as error:
            self._refusal = Notice(str(error), "warning")
            self.tell(self._refusal)
        else:
            if self.notice is self._refusal:
                self.publish(notice=None)
        # Also after a refusal, so that the control goes back to the value in force.
        self._announce("state")

    def change(self, **fields: Any) -> None:
        self.edit(lambda state: state.replace(**fields))

    def configure(self, **changes: Any) -> None:
        """Change the selected pane's settings."""
        self.edit(lambda state: state.with_settings(state.settings.replace(**changes)))

    @property
    def areas(self) -> Areas:
        """Those of the open source."""
        return self.state.areas_of(self.playback.spec)

    def edit_areas(self, change: Callable[[Areas], Areas]) -> None:
        spec = self.playback.spec
        self.edit(lambda state: state.with_areas(spec, change(state.areas_of(spec))))

    def _announce(self, name: str) -> None:
        for observer in self.observers:
            observer(name)
