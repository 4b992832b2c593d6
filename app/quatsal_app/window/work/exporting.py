"""Renders a whole video to a file, on a thread of its own and with a source of its own."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from quatsal.detector import Detector
from quatsal.framing import cropping
from quatsal.media.excerpt import Excerpt
from quatsal.media.loop import Counter, FrameLoop
from quatsal.media.recording import Film
from quatsal.media.sources.base import Source
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import ExportStatus, Notice, notice_of
from quatsal_app.window.work.renderer import Renderer, Sheet


class Export:
    """It keeps to the settings and the view that the window had when it began."""

    def __init__(
        self, model: Model, sheet: Sheet, reopen: Callable[[], Source], path: Path, *, crop: bool
    ) -> None:
        self._model, self._sheet, self._reopen, self._path = model, sheet, reopen, path
        self._look = model.state, model.playback.spec, model.viewport
        self._aspect = model.state.aspect if crop else None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="quatsal export", daemon=True)
        self._report(0, None)
        self._thread.start()

    def stop(self) -> None:
        """Finish the file where it has got to."""
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            with self._reopen() as source:
                notice = self._render(source)
        except Exception as error:
            notice = notice_of(error, source=self._look[1])
            notice = Notice(notice.text, notice.level)
        self._model.tell(notice)
        self._model.publish(export=None)

    def _render(self, source: Source) -> Notice:
        notes: list[str] = []
        state, path = self._look[0], self._path
        excerpt = Excerpt(source, stop=self._stop, notify=notes.append)
        counter = Counter(self._report, excerpt.frames)
        # The dialog that chose the name has asked about replacing a file.
        if self._aspect:
            detector = Detector(state.settings)
            with cropping.boxes(excerpt, self._aspect, detector, self._reopen) as boxes:
                film: Film[Any] = Film(
                    excerpt, path, lambda f, box: cropping.cut_out(f.picture, box), overwrite=True
                )
                boxes.run(film, counter)
        else:
            renderer = Renderer(self._sheet)
            film = Film(
                excerpt, path, lambda f, _: renderer.for_file(f, *self._look), overwrite=True
            )
            loop = FrameLoop(
                excerpt, lambda f: renderer.analyse(f, state), renderer.reset, stop=self._stop
            )
            loop.run(film, counter)
        if not (saved := film.recorder.saved):
            return Notice("The export was stopped before its first frame.")
        notes += source.problems
        if saved != path:
            notes.append(f"{path.name} is left as it was")
        ending = "" if excerpt.ended else ", as far as it got"
        text = ". ".join([f"Saved {saved}{ending}", *notes])
        return Notice(text, "warning" if notes else "info", file=saved)

    def _report(self, done: float, total: float | None) -> None:
        percent = min(int(100 * done / total), 100) if total else 0
        self._model.publish(export=ExportStatus(self._path, percent))
