"""What the window shows, with no Qt in it. The widgets and the worker both observe it."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from quatsal.errors import SettingsError
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Notice, Playback, RecordingStatus, Shot


class Model:
    """Any thread may read or publish. Observers are called, with a field's name, on that thread."""

    def __init__(self, state: WindowState) -> None:
        self.state = state
        self.viewport = (640, 360)
        """The size of each pane's picture on the screen, in device pixels."""
        self.playback = Playback()
        self.shot: Shot | None = None
        self.recording: RecordingStatus | None = None
        self.notice: Notice | None = None
        self.busy: tuple[str, str] | None = None
        """What the worker is waiting for: a title and a detail."""
        self.opening = ""
        """The name of a source that is being opened."""
        self.cameras: tuple[tuple[int, str], ...] = ()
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

    def _announce(self, name: str) -> None:
        for observer in self.observers:
            observer(name)
