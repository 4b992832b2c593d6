"""What takes a dialog, the clipboard or a dropped file."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import QMimeData, Qt
from PyQt6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox, QWidget

from quatsal.analysis.areas import load_areas, save_areas
from quatsal.errors import SettingsError
from quatsal.media.encoding.formats import FORMATS
from quatsal.presets import load_preset, save_preset
from quatsal.settings import Settings
from quatsal_app.window.model import snippets
from quatsal_app.window.model.area_edits import extent
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import Notice
from quatsal_app.window.work.worker import Worker

_PRESETS = "Presets (*.toml)"
_AREAS = "Areas (*.toml)"
_VIDEOS = f"Videos ({' '.join(f'*{suffix}' for suffix in FORMATS)})"
_PICTURES = "Pictures (*.png *.jpg *.jpeg *.webp)"
_STREAM = "Open a stream", "Address, such as rtsp://user:password@camera/live"
_REGION = "Show a part of the screen", "screen:NUMBER:X,Y,WIDTH,HEIGHT, in the screen's pixels"
_ABOUT = (
    "shows, live, what stands out in a picture and, with Gaze, where people are likely to look."
    "\n\nThe spectral algorithms follow Schauerte and "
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
        self._ask(*_STREAM, start)

    def open_region(self) -> None:
        self._ask(*_REGION, "screen:1:0,0,640,480")

    def _ask(self, title: str, prompt: str, start: str) -> None:
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(title)
        dialog.setLabelText(prompt)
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
        """Open a source, or load areas or a preset."""
        if name.lower().endswith(".toml") and "://" not in name:
            areas = None
            with suppress(SettingsError):
                areas = load_areas(name)
            (self._load_areas if areas else self._load_preset)(name)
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
        self._choose_file("Load a preset", _PRESETS, self._load_preset)

    def save_preset(self) -> None:
        settings = self._model.state.settings
        save = partial(self._save, partial(save_preset, settings))
        self._choose_name("Save the preset", _PRESETS, f"{settings.algorithm}.toml", save)

    def load_areas(self) -> None:
        self._choose_file("Load areas", _AREAS, self._load_areas)

    def save_areas(self) -> None:
        save = partial(self._save, partial(save_areas, self._model.areas))
        self._choose_name("Save the areas", _AREAS, self._beside_source("areas.toml"), save)

    def export_video(self) -> None:
        name = self._beside_source("saliency.mp4")
        self._choose_name("Export the video", _VIDEOS, name, self._worker.export)

    def export_crop(self) -> None:
        """Of the whole of a video; of anything else, the picture on show."""
        title, playback = "Export the crop", self._model.playback
        if playback.finite and playback.kind != "folder":
            export = partial(self._worker.export, crop=True)
            self._choose_name(title, _VIDEOS, self._beside_source("crop.mp4"), export)
        else:
            name = self._beside_source("crop.png")
            self._choose_name(title, _PICTURES, name, self._worker.save_crop)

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

    def _choose_file(self, title: str, kinds: str, then: Callable[[str], None]) -> None:
        dialog = self._browse(title, QFileDialog.FileMode.ExistingFile, then)
        dialog.setNameFilters([kinds, "All files (*)"])
        dialog.open()

    def _choose_name(self, title: str, kinds: str, name: str, then: Callable[[str], None]) -> None:
        """The dialog asks before an existing file is chosen."""
        dialog = self._browse(title, QFileDialog.FileMode.AnyFile, then)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilter(kinds)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
        dialog.open()

    def _beside_source(self, ending: str) -> str:
        playback = self._model.playback
        if playback.kind in ("file", "image", "folder") and "://" not in playback.spec:
            return str(Path(playback.spec).parent / f"{Path(playback.spec).stem}-{ending}")
        return f"quatsal-{ending}"

    def _load_areas(self, path: str) -> None:
        model = self._model
        try:
            areas = load_areas(path)
        except SettingsError as error:
            model.tell(Notice(str(error), "warning"))
            return
        model.edit_areas(lambda old: {**old, **areas})
        if shot := model.shot:
            outside = [name for name, area in areas.items() if not extent(area, shot.size)]
            if outside:
                model.tell(Notice(f"Outside the picture: {', '.join(outside)}", "warning"))

    def _load_preset(self, path: str) -> None:
        try:
            settings = load_preset(path)
        except SettingsError as error:
            self._model.tell(Notice(str(error), "warning"))
        else:
            self._model.edit(lambda state: state.with_settings(settings))
            self._model.tell(Notice(f"Loaded {Path(path).name}"))

    def _save(self, write: Callable[[str], None], path: str) -> None:
        try:
            write(path)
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
