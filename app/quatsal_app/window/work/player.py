"""Opens sources and plays one. All but `wake` is for the worker's thread."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from quatsal.errors import QuatsalError
from quatsal.image.picture import Size
from quatsal.media.capture import Capture
from quatsal.media.frame import SLIDE_SECONDS, Frame
from quatsal.media.sources.addresses import without_secrets
from quatsal.media.sources.base import Source
from quatsal.media.sources.cameras import CameraSource, list_cameras
from quatsal.media.sources.cameras.modes import Mode
from quatsal.media.sources.kinds import is_special, open_source
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import Notice, Playback, notice_of

_NO_CAMERA = "so this is the demo scene. Drop a video or a picture here to see your own."


class Player:
    """A source is opened on a thread of its own, and the old one plays on until that succeeds."""

    ended = False
    """Never: after one source there may be another."""

    def __init__(self, model: Model, rate: float | None, size: Size | None) -> None:
        self._model, self._rate, self._size = model, rate, size
        self.capture: Capture | None = None
        self.offered = 0
        """How many frames the sources have offered, read or not."""
        self.opened = 0
        """How many sources have given a frame."""
        self.playback = Playback()
        self._spec = ""
        self._modes: dict[str, Mode] = {}
        """The mode that was last chosen for each camera."""
        self._held = self._new = False
        self._dropped = self._problems = 0
        self._first_epoch = self._epoch = 0
        self._woken = threading.Event()
        self._lock = threading.Lock()
        self._opener: threading.Thread | None = None
        self._arrival: tuple[str, Source, Notice | None] | None = None

    def open(self, spec: str | None, mode: Mode | None = None) -> None:
        """Start opening `spec`, a camera in `mode`; with None, a camera or else the demo."""
        if spec and mode:
            self._modes[spec] = mode
        if spec is not None and spec == self._spec and self.playback.kind == "camera":
            self._stop_capture()  # a camera serves one reader
        opener = threading.Thread(target=self._open, args=[spec], name="quatsal open", daemon=True)
        self._supersede(opener)
        self._model.publish(opening="the camera" if spec is None else without_secrets(spec))
        opener.start()

    @property
    def files(self) -> Sequence[Path]:
        return self.capture.source.files if self.capture else ()

    @property
    def reopen(self) -> Callable[[], Source]:
        """Opens, for another reader, the source that is open now."""
        return partial(open_source, self._spec, rate=self._rate, size=self._size)

    def find_screens(self) -> None:
        from quatsal.media.sources.screen import list_screens

        self._model.publish(screens=tuple(list_screens()))

    def find_cameras(self) -> None:
        """Start looking. Some systems take seconds to answer."""
        threading.Thread(target=self._list_cameras, name="quatsal cameras", daemon=True).start()

    def _list_cameras(self) -> None:
        # One that has a problem goes last. A depth camera lists such a device first.
        cameras = sorted(list_cameras(), key=lambda camera: camera.problem is not None)
        found = tuple((camera.index, camera.name) for camera in cameras)
        self._model.publish(cameras=found)

    def wake(self) -> None:
        """Make `read` return at once."""
        self._woken.set()
        if capture := self.capture:
            capture.wake()

    def read(self, timeout: float | None = None) -> Frame | None:
        """Wait a moment for a frame."""
        self._adopt()
        if not (capture := self.capture):
            self._woken.wait()
            self._woken.clear()
            return None
        capture.loop = self._model.state.loop
        try:
            frame = capture.read(timeout)
        except Exception as error:
            self._model.tell(notice_of(error, source=self.playback.spec))
            return None
        if frame and self._new:
            self._new = False
            self.opened += 1
            self._first_epoch = self._epoch + 1
            self.hold()  # the first frame loads kernels and makes plans
        if frame:
            # To the loop, a change of source is one more kind of seek.
            frame.epoch = self._epoch = self._first_epoch + frame.epoch
            dropped = capture.dropped
            self.offered += 1 + dropped - self._dropped
            self._dropped = dropped
        return frame

    def hold(self) -> None:
        """Keep the source waiting until the next `report`, so that no frame of it goes unseen."""
        if self.capture and self.capture.status == "playing":
            self._held = True
            self.capture.pause()

    def report(self) -> None:
        """Publish how the source is doing."""
        capture = self.capture
        if not capture or (self._new and self._held):
            return
        model, before = self._model, self._model.playback
        if self._held and self.playback.moving:
            capture.resume()
        self._held = False
        now = self.playback._replace(status=capture.status)
        model.publish(playback=now)
        if now.status == "reconnecting" and before != now:
            model.tell(Notice(f"Lost {now.name}. Trying to reconnect…", "warning", source=now.spec))
        elif before.status == "reconnecting" and before != now:
            self._clear_source_notice()
        if problems := capture.source.problems[self._problems :]:
            self._problems += len(problems)
            model.tell(Notice(problems[-1], "warning"))

    def close(self) -> None:
        self._supersede(None)
        self._stop_capture()

    def _stop_capture(self) -> None:
        capture, self.capture = self.capture, None
        if capture:
            capture.stop()
            self._model.publish(playback=self.playback._replace(status="stopped", moving=False))

    def _supersede(self, opener: threading.Thread | None) -> None:
        with self._lock:
            unwanted, self._arrival, self._opener = self._arrival, None, opener
        if unwanted:
            unwanted[1].close()

    def _open(self, spec: str | None) -> None:
        arrival = failure = None
        try:
            arrival = self._first_source() if spec is None else (spec, self._source(spec), None)
        except Exception as error:
            failure = notice_of(error, source=without_secrets(spec or "demo"))
        with self._lock:
            if wanted := self._opener is threading.current_thread():
                self._arrival = arrival
                self._model.publish(opening="")
                if failure:
                    self._model.tell(failure)
        if arrival and not wanted:
            arrival[1].close()
        self.wake()

    def _source(self, spec: str) -> Source:
        if spec.isdecimal() and not self._model.cameras:
            self._list_cameras()  # for its name
        if mode := self._modes.get(spec):
            return open_source(spec, rate=mode.rate, size=mode.size)
        return open_source(spec, rate=self._rate, size=self._size)

    def _first_source(self) -> tuple[str, Source, Notice]:
        self._list_cameras()
        cause = "No camera was found"
        for index, name in self._model.cameras[:1]:
            try:
                return str(index), self._source(str(index)), Notice(f"Showing the camera {name}.")
            except QuatsalError as error:
                cause = f"{name} did not open ({error})"
        return "demo", self._source("demo"), Notice(f"{cause}, {_NO_CAMERA}")

    def _adopt(self) -> None:
        with self._lock:
            arrival, self._arrival = self._arrival, None
        if not arrival:
            return
        self._spec, source, greeting = arrival
        self._stop_capture()
        self.playback = playback = self._describe(self._spec, source)
        self._dropped = self._problems = 0
        self._new = True
        capture = Capture(source)
        if not source.live:
            self._held = True
            capture.step(1)
        self.capture = capture.start()
        self._model.publish(playback=playback)
        self._clear_source_notice()
        if isinstance(source, CameraSource) and source.notice:
            greeting = Notice(source.notice)
        if greeting and not self._model.notice:  # such as that the stored settings were lost
            self._model.tell(greeting)
        if playback.kind not in ("camera", "demo", "screen"):
            self._model.edit(lambda state: state.with_recent(playback.spec))

    def _describe(self, spec: str, source: Source) -> Playback:
        name, kind = source.name, str(source.kind)
        if kind == "camera":
            names = {str(index): name for index, name in self._model.cameras}
            name = names.get(spec, name)
        elif kind == "images":
            name, kind = Path(name).name or name, "folder" if source.seekable else "image"
        elif kind == "demo":
            name = "Demo scene"
        if is_special(spec):
            spec = without_secrets(spec)
        else:
            spec = str(Path(spec).expanduser() if spec.startswith("~/") else Path(spec).absolute())
        rate = source.rate or (1 / SLIDE_SECONDS if kind == "folder" else None)
        moving = kind != "image"
        playback = Playback(
            spec, name, kind, "starting", moving, source.seekable, source.duration, rate
        )
        if isinstance(source, CameraSource):
            return playback._replace(mode=source.mode, modes=source.modes)
        return playback

    def _clear_source_notice(self) -> None:
        if (notice := self._model.notice) and notice.source is not None:
            self._model.publish(notice=None)
