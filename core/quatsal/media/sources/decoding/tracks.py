"""Opening a file or stream with FFmpeg, and choosing its tracks."""

import errno
from typing import Any, cast

import av
from av.container import InputContainer

from quatsal.errors import ImageError
from quatsal.image.pixels import MAX_PIXELS, check_size
from quatsal.media.sources.base import SourceError

# FFmpeg would play text files as terminal art, and follow a list to other files.
_NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "concat"}
_UNKNOWN = "not a video or image that can be read"


class Tracks:
    """An open container, with its main video track and, if it has one, its sound."""

    def __init__(self, url: str, name: str, options: dict[str, str], timeout: Any = None) -> None:
        try:
            self.container: InputContainer = av.open(
                url, options=options, timeout=timeout, metadata_errors="replace"
            )
        except av.FFmpegError as error:
            # Not the error's own text, which holds the address and its password.
            raise SourceError(f"{name}: {_describe(error, url)}") from None
        try:
            self.video = self._choose_video()
        except (SourceError, ImageError) as error:
            self.container.close()
            raise SourceError(f"{name}: {error}") from None
        self.video.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        audio = cast(av.AudioStream | None, self.container.streams.best("audio"))
        usable = audio is not None and audio.codec_context and audio.codec_context.sample_rate
        self.audio = audio if usable else None
        self.format = self.container.format.name
        rate = self.video.average_rate or self.video.guessed_rate
        self.rate = float(rate) if rate else None

    @property
    def wanted(self) -> list[Any]:
        return [self.video] if self.audio is None else [self.video, self.audio]

    def span(self) -> tuple[float, float | None]:
        """When picture or sound begins, and how long after that the picture ends, if known."""
        starts = [s.start_time * s.time_base for s in self.wanted if s.start_time is not None]
        origin, video = float(min(starts, default=0)), self.video
        if video.duration and video.time_base:
            start = origin if video.start_time is None else video.start_time * video.time_base
            return origin, float(start + video.duration * video.time_base) - origin
        if not self.container.duration:
            return origin, None
        length = self.container.duration / av.time_base
        # Matroska states where it ends, and not how long it is.
        return origin, length - origin if "matroska" in self.format and length > origin else length

    def frames_until(self, time: float) -> int:
        """How many frames start by the container's `time`, counted without decoding them."""
        count = 0
        for packet in self.container.demux(self.video):
            if packet.dts is not None and packet.dts * packet.time_base > time:
                break
            if packet.size and not packet.is_discard:
                count += packet.pts is None or packet.pts * packet.time_base <= time
        return count

    def _choose_video(self) -> av.VideoStream:
        streams = self.container.streams
        cover = av.stream.Disposition.attached_pic
        videos = [stream for stream in streams.video if not stream.disposition & cover]
        if self.container.format.name in _NOT_VIDEO or not (videos or streams.audio):
            raise SourceError(_UNKNOWN)
        if not videos:
            raise SourceError("has sound but no video")
        best = streams.best("video")
        video = next((stream for stream in videos if stream is best), videos[0])
        if video.codec_context is None:
            raise SourceError("its video is in a format that FFmpeg cannot decode")
        if video.width and video.height:
            check_size(video.width, video.height)
        return video


def _describe(error: av.FFmpegError, url: str) -> str:
    if error.errno == errno.EIO and url.startswith(("https", "rtsps")):
        return "no secure connection; check the host, or name its certificate in SSL_CERT_FILE"
    if isinstance(error, av.InvalidDataError | av.EOFError):
        return f"{_UNKNOWN}, or cut off before its index"
    return "no answer in time" if isinstance(error, av.ExitError) else str(error.strerror)
