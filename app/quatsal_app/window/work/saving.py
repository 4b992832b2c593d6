"""Recordings and snapshots, drawn and encoded as `quatsal record` does it."""

import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import platformdirs

from quatsal.files.outputs import numbered, write_file
from quatsal.image.convert import to_bgr
from quatsal.image.picture import Picture
from quatsal.media.frame import Frame
from quatsal.media.layout import Layout
from quatsal.media.recorder import Recorder
from quatsal.result.saliency import Saliency
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Notice, RecordingStatus

_WIDEST_PANE = 960


def compose(frame: Frame, results: Sequence[Saliency], state: WindowState) -> Picture:
    """The frame at its own size under one result, or several side by side, each with a caption."""
    layout = Layout(
        style=state.style,
        colormap=state.colormap,
        opacity=state.opacity,
        peaks=state.peak_count if state.peaks else 0,
        boxes=state.regions,
        caption=len(results) > 1,
    )
    if len(results) == 1:
        return layout(frame.picture, results[0])
    shrink = min(_WIDEST_PANE / max(frame.size), 1)
    width, height = (max(round(side * shrink), 1) for side in frame.size)
    picture = to_bgr(frame.picture, (width, height))
    canvas = np.zeros(((len(results) + 1) // 2 * height, 2 * width, 3), np.uint8)
    for index, result in enumerate(results):
        top, left = index // 2 * height, index % 2 * width
        canvas[top : top + height, left : left + width] = np.asarray(layout(picture, result))
    return canvas


class Saver:
    """A recording runs on the wall clock, through pauses, seeks and changes of source."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._recorder: Recorder | None = None
        self._last: tuple[Picture, float] | None = None

    def snapshot(self, picture: Picture) -> None:
        path = self._new_path(platformdirs.user_pictures_path(), ".png")
        write_file(path, cv2.imencode(".png", to_bgr(picture))[1].tobytes())
        self._saved(path)

    def start(self, picture: Picture) -> None:
        path = self._new_path(platformdirs.user_videos_path(), ".mp4")
        self._recorder = Recorder(path)
        now = time.perf_counter()
        self._model.publish(recording=RecordingStatus(path, now))
        self.write(picture, now)

    def write(self, picture: Picture, moment: float) -> None:
        assert self._recorder
        self._last = picture, max(moment, self._last[1]) if self._last else moment
        try:
            self._recorder.write(*self._last)
        except Exception:
            self._release().close()
            raise

    def stop(self) -> None:
        if self._recorder and self._last:
            self.write(self._last[0], time.perf_counter())  # a held picture lasts to the end
            recorder = self._release()
            recorder.close()
            self._saved(recorder.path)

    def _release(self) -> Recorder:
        recorder, self._recorder, self._last = self._recorder, None, None
        assert recorder
        self._model.publish(recording=None)
        return recorder

    def _new_path(self, usual: Path, suffix: str) -> Path:
        folder = Path(self._model.state.folder or usual)
        folder.mkdir(parents=True, exist_ok=True)
        stem = time.strftime("quatsal-%Y%m%d-%H%M%S")
        paths = (folder / name for name in numbered(stem, suffix))
        return next(path for path in paths if not path.exists())

    def _saved(self, path: Path) -> None:
        self._model.tell(Notice(f"Saved {path}", file=path))
