"""The menu bar, and the menu of sources that the tool bar shares."""

import itertools
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QAction, QKeySequence, QShortcut
from PyQt6.QtWidgets import QMenu, QMenuBar, QWidget

from quatsal_app.qt.controls import literal
from quatsal_app.qt.icons import icon
from quatsal_app.window.widgets.actions import Actions
from quatsal_app.window.widgets.dialogs import Dialogs
from quatsal_app.window.widgets.link import Link
from quatsal_app.window.work.worker import Worker

# Actions by name: "|" is a separator, and a name that ends in "." stands for all its choices.
_MENUS = {
    "File": "file folder url demo | export export_crop record snapshot output | quit",
    "Detector": "question. | next previous reset | load save | command python",
    "Playback": "play | back forward rewind skip start | loop mirror",
    "View": "style. | layer. | peaks regions legend | zoom_in zoom_out zoom_width zoom_fit | "
    "inside controls fullscreen |",
    "Areas": "draw remove | load_areas save_areas",
    "Compare": "panes. | pane",
    "Help": "keys manual | about",
}


class Menus:
    def __init__(
        self, link: Link, worker: Worker, dialogs: Dialogs, actions: Actions, window: QWidget
    ) -> None:
        self._model, self._dialogs, self._worker = link.model, dialogs, worker
        self._actions = actions
        self.bar = QMenuBar(window)
        menus = {title: self._menu(title, names) for title, names in _MENUS.items()}
        for title, menu in menus.items():
            self.bar.addMenu(menu)
            # The key of a mnemonic, without the underline that Fusion would always draw.
            key = QShortcut(QKeySequence.mnemonic(f"&{title}"), self.bar)
            key.activated.connect(partial(self.bar.setActiveAction, menu.menuAction()))
        menus["View"].addMenu(self._menu("&Theme", "theme."))
        for action in menus["File"].actions():
            action.setIconVisibleInMenu(True)
        self.cameras, self.recent = self._menu("Open &camera", ""), self._menu("Open r&ecent", "")
        self.cameras.setIcon(icon("camera"))
        self.recent.setIcon(icon("recent"))
        self.sources = self._menu("Source", "file folder url demo")
        menus["File"].insertMenu(actions["file"], self.cameras)
        self.sources.insertMenu(actions["file"], self.cameras)
        self.screens = self._menu("Open the scree&n", "")
        self.screens.setIcon(icon("screen"))
        self.modes = self._menu("Camera &mode", "")
        self.modes.aboutToShow.connect(self._list_modes)
        link.watch(lambda: self.modes.setEnabled(bool(self._model.playback.modes)), "playback")
        for menu in menus["File"], self.sources:
            menu.insertMenu(actions["file"], self.modes)
            menu.insertMenu(actions["file"], self.screens)
        self.screens.aboutToShow.connect(worker.find_screens)
        link.watch(self._list_screens, "screens")
        menus["File"].insertMenu(actions["demo"], self.recent)
        self.sources.insertMenu(actions["demo"], self.recent)
        self.cameras.aboutToShow.connect(worker.find_cameras)
        self.recent.aboutToShow.connect(self._list_recent)
        link.watch(self._list_cameras, "cameras")

    def _menu(self, title: str, names: str) -> QMenu:
        menu = QMenu(title, self.bar)
        for name in names.split():
            if name == "|":
                menu.addSeparator()
            elif name.endswith("."):
                menu.addActions(self._actions.group(name[:-1]).values())
            else:
                menu.addAction(self._actions[name])
        return menu

    def _list_cameras(self) -> None:
        self.cameras.clear()
        for index, name in self._model.cameras:
            self._entry(self.cameras, name).triggered.connect(partial(self._open, str(index)))
        if not self._model.cameras:
            self._entry(self.cameras, "No camera found").setEnabled(False)

    def _list_modes(self) -> None:
        """Each size, with its rates in a menu of their own if it has several."""
        for old in self.modes.findChildren(QMenu):
            old.deleteLater()
        self.modes.clear()
        playback = self._model.playback
        for size, group in itertools.groupby(playback.modes, lambda mode: mode.size):
            modes, menu = list(group), self.modes
            if modes[1:]:
                self.modes.addMenu(menu := QMenu("{}x{}".format(*size), self.modes))
            for mode in modes:
                entry = self._entry(menu, str(mode))
                entry.setCheckable(True)
                entry.setChecked(str(mode) == str(playback.mode))
                entry.triggered.connect(lambda _, m=mode: self._worker.open(playback.spec, m))

    def _list_screens(self) -> None:
        """Where there are none, choosing the screen says why it cannot be captured."""
        self.screens.clear()
        screens, entries = self._model.screens, {}
        for number, (width, height) in enumerate(screens, 1):
            name, half = f"screen {number}" if screens[1:] else "the screen", width // 2
            entries[f"All of {name}"] = f"screen:{number}"
            entries[f"Left half of {name}"] = f"screen:{number}:0,0,{half},{height}"
            entries[f"Right half of {name}"] = f"screen:{number}:{half},0,{half},{height}"
        for text, spec in (entries or {"All of the screen": "screen"}).items():
            self._entry(self.screens, text).triggered.connect(partial(self._open, spec))
        self._entry(self.screens, "Another part…").triggered.connect(self._dialogs.open_region)

    def _list_recent(self) -> None:
        self.recent.clear()
        for spec in self._model.state.recent:
            text = spec if "://" in spec else f"{Path(spec).name}  ({Path(spec).parent})"
            self._entry(self.recent, text[:120]).triggered.connect(partial(self._open, spec))
        self.recent.addSeparator()
        clear = self._entry(self.recent, "Clear the list")
        clear.setEnabled(bool(self._model.state.recent))
        clear.triggered.connect(lambda: self._model.change(recent=()))

    def _open(self, spec: str, _checked: bool = False) -> None:
        self._dialogs.reopen(spec)

    @staticmethod
    def _entry(menu: QMenu, text: str) -> QAction:
        action = QAction(literal(text), menu)
        menu.addAction(action)
        return action
