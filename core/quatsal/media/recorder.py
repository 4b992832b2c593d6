"""Writing video so that a recording is never lost."""

import math
import queue
import threading
from collections.abc import Iterable
from pathlib import Path

import av

from quatsal.errors import SettingsError
from quatsal.files.outputs import Name, Output, OutputError, Writer
from quatsal.image.convert import to_video_frame
from quatsal.image.picture import Picture
from quatsal.media.encoding.companions import Companions
from quatsal.media.encoding.encoder import Encoder
from quatsal.media.encoding.formats import QUALITY, format_of
from quatsal.media.encoding.soundtrack import Pieces
from quatsal.media.extras import Extras
from quatsal.media.sound import Sound

_USUAL_RATE = 30.0
_QUEUED_FRAMES = 3
_QUEUED_SECONDS = 0.15
"""Frames further apart than this do not queue, as what waits is lost if the program is killed."""


class Recorder(Writer):
    """Encodes on its own thread to MP4, MKV, WebM or GIF, by the extension of `path`.

    The file plays at every moment. It is refused if it is one of `inputs` or, without `overwrite`,
    if it exists; with it, the old file stands until this one is closed whole. `quality` is from
    0 to 100. `rate` is only nominal, as each frame has its own time.
    `sound` and `extras` are a source's, on the same clock as those times. The file starts at the
    time `start`, or else at the first frame. One thread at a time may call.
    """

    def __init__(
        self,
        path: Name,
        *,
        overwrite: bool = False,
        inputs: Iterable[Name] = (),
        rate: float | None = None,
        sound: Sound | None = None,
        extras: Extras | None = None,
        start: float | None = None,
        quality: float = QUALITY,
    ) -> None:
        self.path = Path(path)
        self.frames = 0
        self.seconds = 0.0
        """The time in the file of the latest frame."""
        self._format = format_of(self.path).at(quality)
        self._rate = min(max(rate or _USUAL_RATE, 0.001), 1000)
        self._start = start
        self._output = Output(path, overwrite=overwrite, inputs=inputs)
        self._companions = Companions(self._format, sound, extras)
        self.left_out = self._companions.left_out
        """Once it is closed, the tracks of `extras` that the format cannot hold, in words."""
        self._error: Exception | None = None
        self._closed = False
        self._queue: queue.Queue[tuple[av.VideoFrame | None, float, list[Pieces]]]
        self._queue = queue.Queue(_QUEUED_FRAMES)
        self._thread = threading.Thread(target=self._run, name="quatsal recorder", daemon=True)
        self._thread.start()

    @property
    def saved(self) -> Path | None:
        """Once it is closed, the file with the frames: `path`, unless an old one was left there."""
        return self._output.saved

    def write(self, picture: Picture, time: float) -> None:
        """Add a copy of a picture: BGR, BGRA, grey or `YuvImage`. Waits if the encoder lags.

        A picture of another size than the first is fitted inside it. Raises `OutputError`, after
        closing the file, if an earlier one could not be written.
        """
        if self._error is not None:
            self.close()
        if self._closed:
            raise OutputError(f"{self.path}: the recording is closed")
        if time is None or not math.isfinite(time):
            raise SettingsError(f"a recorded frame needs a time in seconds, not {time}")
        frame = to_video_frame(picture)
        if self._start is None:
            self._start = time
        if time - self._start < self.seconds:
            latest = self._start + self.seconds
            raise SettingsError(f"times must rise, but {time:g} s comes after {latest:g} s")
        if time - self._start > self.seconds + _QUEUED_SECONDS:
            self._queue.join()
        self.frames, self.seconds = self.frames + 1, time - self._start
        self._queue.put((frame, self.seconds, self._heard(self.seconds + 1 / self._rate)))

    def close(self, *, whole: bool = True, all_sound: bool = False) -> None:
        """Finish the file; with no frames there is none. Sound ends with the last frame or,
        with `all_sound`, where the source's does."""
        if self._closed:
            return
        self._closed = True
        self._queue.put(
            (None, 0, self._heard(math.inf if all_sound else self.seconds + 1 / self._rate))
        )
        self._thread.join()
        self._companions.listen(False)
        self._output.close(whole=whole and self._error is None)
        if isinstance(self._error, av.FFmpegError):
            raise OutputError(f"{self.path}: cannot be encoded: {self._error.strerror}")
        if self._error is not None:
            raise self._error

    def _heard(self, until: float) -> list[Pieces]:
        return self._companions.take(self._start or 0.0, until)

    def _run(self) -> None:
        encoder = None
        while True:
            frame, time, pieces = self._queue.get()
            try:
                if frame is None and encoder is not None:
                    encoder.finish(pieces)
                elif frame is not None and self._error is None:
                    if encoder is None:
                        encoder = Encoder(
                            self._output, self._format, frame, self._rate, self._companions
                        )
                    encoder.add(frame, time, pieces)
            except Exception as error:
                self._error = self._error or error
            self._queue.task_done()
            if frame is None:
                return
