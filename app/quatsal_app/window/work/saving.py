"""Recordings and snapshots."""

import time
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from quatsal.files.outputs import numbered
from quatsal.image.convert import to_bgr
from quatsal.image.picture import Picture
from quatsal.media.export.maps import write_image
from quatsal.media.recorder import Recorder
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import Notice, RecordingStatus


class Saver:
    """A recording runs on the wall clock, through pauses, seeks and changes of source."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._recorder: Recorder | None = None
        self._last: tuple[Picture, float] | None = None

    def snapshot(self, picture: Picture) -> None:
        self.save(picture, self._new_path(platformdirs.user_pictures_path(), ".png"))

    def save(
        self, picture: Picture, path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()
    ) -> None:
        write_image(path, to_bgr(picture), overwrite=overwrite, inputs=inputs)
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
