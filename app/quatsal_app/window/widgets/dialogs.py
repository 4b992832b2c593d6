"""What takes a dialog, the clipboard or a dropped file."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import QMimeData, Qt
from PyQt6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox, QWidget

from quatsal.errors import SettingsError
from quatsal.presets import load_preset, save_preset
from quatsal.settings import Settings
from quatsal_app.window.model import snippets
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import Notice
from quatsal_app.window.work.worker import Worker

_PRESETS = "Presets (*.toml)"
_ABOUT = (
    "shows, live, where a person would look.\n\nThe spectral algorithms follow Schauerte and "
    "Stiefelhagen, “Quaternion-Based Spectral Saliency Detection for Eye Fixation Prediction”, "
    "ECCV 2012.\n\nFree software under the GNU GPL, version 3 or later."
)


class Dialogs:
    """No dialog blocks, so the picture plays on behind it."""

    def __init__(self, model: Model, worker: Worker, window: QWidget) -> None:
        self._model, self._worker, self._window = model, worker, window

    def open_file(self) -> None:
        self._browse("Open a video or picture", QFileDialog.FileMode.ExistingFile, self.take).open()

    def open_folder(self) -> None:
        mode = QFileDialog.FileMode.Directory
        self._browse("Open a folder of pictures", mode, self._worker.open).open()

    def open_url(self, start: str = "") -> None:
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Open a stream")
        dialog.setLabelText("Address, such as rtsp://user:password@camera/live")
        dialog.setTextValue(start)
        dialog.setOkButtonText("Open")
        dialog.resize(460, 0)
        dialog.textValueSelected.connect(lambda text: self.take(text.strip()))
        dialog.open()

    def reopen(self, spec: str) -> None:
        """Open a recent source, asking again for a password that was not kept."""
        if whole := self._worker.in_full(spec):
            self._worker.open(whole)
        else:
            self.open_url(spec)

    def take(self, name: str) -> None:
        """Open a source, or load a preset."""
        if name.lower().endswith(".toml") and "://" not in name:
            self._load_preset(name)
        elif name:
            self._worker.open(name)

    @staticmethod
    def offered(data: QMimeData | None) -> str | None:
        """The file or address that is being dragged, if it is one."""
        if data and data.urls():
            url = data.urls()[0]
            return url.toLocalFile() if url.isLocalFile() else url.toEncoded().data().decode()
        return data.text().strip() if data and "://" in data.text() else None

    def choose_folder(self) -> None:
        def keep(folder: str) -> None:
            self._model.change(folder=folder)

        mode = QFileDialog.FileMode.Directory
        self._browse("Save recordings and snapshots in", mode, keep).open()

    def load_preset(self) -> None:
        dialog = self._browse("Load a preset", QFileDialog.FileMode.ExistingFile, self._load_preset)
        dialog.setNameFilters([_PRESETS, "All files (*)"])
        dialog.open()

    def save_preset(self) -> None:
        dialog = self._browse("Save the preset", QFileDialog.FileMode.AnyFile, self._save_preset)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilter(_PRESETS)
        dialog.setDefaultSuffix("toml")
        dialog.selectFile(f"{self._model.state.settings.algorithm}.toml")
        dialog.open()

    def copy_command(self) -> None:
        self._copy(snippets.as_command, "the command")

    def copy_python(self) -> None:
        self._copy(snippets.as_python, "the Python code")

    def about(self) -> None:
        QMessageBox.about(self._window, "About quatsal", f"quatsal {version('quatsal')} {_ABOUT}")

    def _browse(
        self, title: str, mode: QFileDialog.FileMode, then: Callable[[str], None]
    ) -> QFileDialog:
        dialog = QFileDialog(self._window, title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.fileSelected.connect(then)
        return dialog

    def _load_preset(self, path: str) -> None:
        try:
            settings = load_preset(path)
        except SettingsError as error:
            self._model.tell(Notice(str(error), "warning"))
        else:
            self._model.edit(lambda state: state.with_settings(settings))
            self._model.tell(Notice(f"Loaded {Path(path).name}"))

    def _save_preset(self, path: str) -> None:
        try:
            save_preset(self._model.state.settings, path)
        except OSError as error:
            self._model.tell(Notice(str(error), "warning"))
        else:
            self._model.tell(Notice(f"Saved {Path(path).name}", file=Path(path)))

    def _copy(self, write: Callable[[str, Settings], str], what: str) -> None:
        if clipboard := QApplication.clipboard():
            model = self._model
            spec = model.playback.spec or "demo"
            clipboard.setText(write(spec, model.state.settings))
            whole = self._worker.in_full(spec) == spec
            rest = "" if whole else ", without the address's login and query"
            model.tell(Notice(f"Copied {what}{rest}."))
