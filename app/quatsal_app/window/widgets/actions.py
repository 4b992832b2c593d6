"""Every command of the window, with its words, icon and keys. Menus and buttons share them."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QWidget

from quatsal.drawing.palette import STYLES
from quatsal.registry import ALGORITHMS
from quatsal.settings import Settings
from quatsal_app.qt.icons import icon
from quatsal_app.window.model.area_edits import without
from quatsal_app.window.model.catalogue import PLAIN, QUESTIONS, groups
from quatsal_app.window.model.state import LAYERS, MAX_PANES, THEMES
from quatsal_app.window.model.updates import Notice
from quatsal_app.window.widgets.dialogs import Dialogs
from quatsal_app.window.widgets.link import Link
from quatsal_app.window.widgets.manual import Manual
from quatsal_app.window.widgets.stage import Stage
from quatsal_app.window.work.worker import Worker

_JUMP = 5.0
_ZOOM_STEP = 1.5
_WAY_OUT = Notice("Press Esc to leave full screen.")
_SWITCHES = {
    "peaks": ("&Peaks", "P", "peaks"),
    "regions": ("&Regions", "B", "regions"),
    "legend": ("Le&gend", "G", ""),
    "mirror": ("&Mirror camera", "Ctrl+M", ""),
    "loop": ("&Loop", "L", "loop"),
    "inside": ("&Inside the quaternion", "I", "inside"),
    "controls": ("&Controls", "C", "controls"),
}
_PANE_WORDS = ("One pane", "Compare two", "Compare three", "Compare four")


class Actions(dict[str, QAction]):
    """The actions by name. One of several choices is named like "style.heatmap"."""

    def __init__(
        self, link: Link, worker: Worker, dialogs: Dialogs, stage: Stage, window: QWidget
    ) -> None:
        self._model, self._window = link.model, window
        model, add = link.model, self._add
        add("file", "Open &file…", dialogs.open_file, "Ctrl+O", "file")
        add("folder", "Open f&older…", dialogs.open_folder, "Ctrl+Shift+O", "folder")
        add("url", "Open &stream…", dialogs.open_url, "Ctrl+U", "stream")
        add("demo", "&Demo scene", partial(worker.open, "demo"), "Ctrl+D", "demo")
        add("record", "&Record", worker.toggle_recording, "Ctrl+R", "record")
        add("snapshot", "S&napshot", worker.snapshot, "Ctrl+T", "snapshot")
        add("export", "E&xport video…", dialogs.export_video, "Ctrl+E", "export")
        add("export_crop", "Export the cro&p…", dialogs.export_crop, "Ctrl+Shift+E", "crop")
        add("draw", "&Draw an area", self._toggle_drawing, "A", "area").setCheckable(True)
        add("remove", "&Remove the area", self._remove_area, "Del;Backspace")
        add("load_areas", "&Load areas…", dialogs.load_areas)
        add("save_areas", "&Save areas…", dialogs.save_areas)
        add("zoom_in", "Zoom i&n", partial(stage.zoom_by, _ZOOM_STEP), "+;=;Ctrl++", "zoom_in")
        add("zoom_out", "Zoom &out", partial(stage.zoom_by, 1 / _ZOOM_STEP), "-;Ctrl+-", "zoom_out")
        add("zoom_fit", "Show the w&hole picture", stage.fit, "0;Ctrl+0")
        add("zoom_width", "Fit the &width", stage.fit_width, "W", "zoom_width")
        add("output", "Save recordings and snapshots &in…", dialogs.choose_folder)
        add("quit", "&Quit", window.close, "Ctrl+Q")
        add("load", "&Load preset…", dialogs.load_preset, "Ctrl+L")
        add("save", "&Save preset…", dialogs.save_preset, "Ctrl+S")
        add("command", "Copy as &command", dialogs.copy_command, "Ctrl+Shift+C")
        add("python", "Copy as &Python", dialogs.copy_python, "Ctrl+Shift+P")
        add("next", "&Next algorithm", partial(self._turn_algorithm, 1), "]")
        add("previous", "Pre&vious algorithm", partial(self._turn_algorithm, -1), "[")
        add("reset", "&Reset to defaults", lambda: model.configure(**Settings().as_dict()))
        add("play", "&Pause", worker.toggle_playing, "Space", "pause")
        add("back", "Pre&vious frame", partial(worker.step, -1), ",", "back")
        add("forward", "&Next frame", partial(worker.step, 1), ".", "forward")
        add("rewind", "&Back 5 seconds", partial(worker.jump, -_JUMP), "Left")
        add("skip", "&Forward 5 seconds", partial(worker.jump, _JUMP), "Right")
        add("start", "Go to the &start", partial(worker.seek, 0), "Home")
        add("pane", "Select the ne&xt pane", self._next_pane, "N")
        add("fullscreen", "&Full screen", self._toggle_full_screen, "F;F11", "fullscreen")
        add("escape", "Leave full screen", self._toggle_full_screen, "Esc").setEnabled(False)
        add("keys", "&Keys", lambda: self.manual.show_keys(), "?")
        add("manual", "&Manual", lambda: self.manual.show_page(), "F1")
        add("about", "&About quatsal", dialogs.about)
        for name, (text, keys, shape) in _SWITCHES.items():
            add(name, text, partial(self._flip, name), keys, shape).setCheckable(True)
        for (name, text), key in zip(QUESTIONS.items(), "QE", strict=True):
            ask = partial(model.configure, algorithm=name)
            action = add(f"question.{name}", text, ask, key)
            action.setCheckable(True)
            action.setToolTip(f"{ALGORITHMS[name].label}: {PLAIN[name]}  ({key})")
        self._choices("style", {name: str(key) for key, name in enumerate(STYLES, 1)})
        self._choices("layer", dict(zip(LAYERS, ("S", "M", "Z"), strict=True)))
        self._choices("theme", dict.fromkeys(THEMES, ""))
        counts = QActionGroup(window)
        for count, text in zip(range(1, MAX_PANES + 1), _PANE_WORDS, strict=True):
            show = partial(self._show_panes, count)
            action = add(f"panes.{count}", text, show, f"Ctrl+{count}", f"panes{count}")
            action.setCheckable(True)
            counts.addAction(action)
        link.watch(self._follow_state, "state")
        link.watch(self._follow_playback, "playback", "recording")
        link.watch(self._follow_work, "state", "playback", "export", "area", "drawing")

    @cached_property
    def manual(self) -> Manual:
        return Manual(self.values(), self._window)

    def group(self, name: str) -> dict[str, QAction]:
        return {key: action for key, action in self.items() if key.startswith(f"{name}.")}

    def _add(
        self, name: str, text: str, run: Callable[[], object], keys: str = "", shape: str = ""
    ) -> QAction:
        self[name] = action = QAction(self._window)
        action.setShortcuts([QKeySequence(key) for key in keys.split(";") if key])
        action.triggered.connect(lambda: run())
        action.setIconVisibleInMenu(False)
        self._describe(name, text, shape)
        # On the window, so that the keys work while the menu bar is hidden.
        self._window.addAction(action)
        return action

    def _describe(self, name: str, text: str, shape: str) -> None:
        action = self[name]
        action.setText(text)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.iconText() + (f"  ({keys})" if keys else ""))
        if shape:
            action.setIcon(icon(shape, "text" if name == "play" else None))

    def _choices(self, field: str, keys: Mapping[str, str]) -> None:
        group = QActionGroup(self._window)
        for name, key in keys.items():
            choose = partial(self._model.change, **{field: name})
            action = self._add(f"{field}.{name}", name.capitalize(), choose, key)
            action.setCheckable(True)
            group.addAction(action)

    def _flip(self, name: str) -> None:
        self._model.change(**{name: not getattr(self._model.state, name)})

    def _toggle_drawing(self) -> None:
        self._model.publish(drawing=not self._model.drawing)

    def _remove_area(self) -> None:
        self._model.edit_areas(partial(without, name=self._model.area))

    def _show_panes(self, count: int) -> None:
        self._model.edit(lambda state: state.with_panes(count))

    def _next_pane(self) -> None:
        state = self._model.state
        self._model.change(selected=(state.selected + 1) % len(state.panes))

    def _turn_algorithm(self, step: int) -> None:
        names = [name for group in groups().values() for name in group]
        index = names.index(self._model.state.settings.algorithm)
        self._model.configure(algorithm=names[(index + step) % len(names)])

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)
        if self._window.isFullScreen() and not self._model.notice:
            self._model.tell(_WAY_OUT)
        elif self._model.notice is _WAY_OUT:
            self._model.publish(notice=None)

    def _follow_state(self) -> None:
        state = self._model.state
        for name in _SWITCHES:
            self[name].setChecked(getattr(state, name))
        for field in ("style", "layer", "theme"):
            self[f"{field}.{getattr(state, field)}"].setChecked(True)
        for name in QUESTIONS:
            self[f"question.{name}"].setChecked(state.settings.algorithm == name)
        self[f"panes.{len(state.panes)}"].setChecked(True)
        self["pane"].setEnabled(len(state.panes) > 1)

    def _follow_work(self) -> None:
        model = self._model
        playback, idle = model.playback, model.export is None
        self["export"].setEnabled(playback.finite and idle)
        self["export_crop"].setEnabled(bool(playback.spec and model.state.crop) and idle)
        for name in ("draw", "load_areas"):
            self[name].setEnabled(bool(playback.spec))
        self["draw"].setChecked(model.drawing)
        self["remove"].setEnabled(model.area in model.areas)
        self["save_areas"].setEnabled(bool(model.areas))

    def _follow_playback(self) -> None:
        playback, recording = self._model.playback, self._model.recording
        for name in ("back", "forward", "rewind", "skip", "start", "loop"):
            self[name].setEnabled(playback.seekable)
        self["play"].setEnabled(playback.moving)
        self["mirror"].setEnabled(playback.kind == "camera")
        self["snapshot"].setEnabled(bool(playback.spec))
        self["record"].setEnabled(bool(playback.spec or recording))
        self._describe("play", *(("&Pause", "pause") if playback.playing else ("&Play", "play")))
        self._describe(
            "record", *(("Stop &recording", "stop") if recording else ("&Record", "record"))
        )
