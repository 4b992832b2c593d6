"""Opening a file or stream with FFmpeg, and choosing its tracks."""

import errno
from collections.abc import Sequence
from typing import Any, cast

import av
from av.container import InputContainer

from quatsal.errors import ImageError
from quatsal.image.pixels import MAX_PIXELS, check_size
from quatsal.media.sources.base import SourceError

# FFmpeg would play text files as terminal art, and follow a list to other files.
_NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "concat"}
UNKNOWN = "not a video or image that can be read"
INSECURE = "no secure connection; check the host, or name its certificate in SSL_CERT_FILE"
BROADCASTS = ("mpegts", "mpeg")
"""Formats with no index, whose files are joined by putting one after another."""
_USUAL_RATE = 25.0
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
"""FFmpeg's own decoders for these ignore transparency."""


class Tracks:
    """An open container, with its main video track and, if it has one, its sound."""

    pause = 0.0
    """Seconds for which a healthy stream of this kind may send nothing."""
    lost: Sequence[str] = ()
    """Why parts could not be fetched."""

    def __init__(self, file: Any, name: str, **opening: Any) -> None:
        """`file` and `opening` are what `av.open` takes."""
        try:
            self.container: InputContainer = av.open(
                file, "r", metadata_errors="replace", **opening
            )
        except av.FFmpegError as error:
            # Not the error's own text, which holds the address and its password.
            raise SourceError(f"{name}: {_describe(error, name)}") from None
        try:
            self.video = self._choose_video()
        except (SourceError, ImageError) as error:
            self.container.close()
            raise SourceError(f"{name}: {error}") from None
        self.decoder = limited(_decoder_of(self.video))
        audio = cast(av.AudioStream | None, self.container.streams.best("audio"))
        usable = audio is not None and audio.codec_context and audio.codec_context.sample_rate
        self.audio = audio if usable else None
        self.format = self.container.format.name
        self.spliced = self.format in BROADCASTS
        """Whether its timestamps may jump either way."""
        bare = self.container.format.flags & av.format.Flags.no_timestamps.value
        self.untimed = bool(bare) or self.format.endswith("_pipe")
        """Whether it is only a run of pictures, whose timestamps FFmpeg makes up."""
        stated = self.video.codec_context.framerate
        if self.untimed or self.format == "rtsp":  # FFmpeg has nothing to guess from
            rate = stated or self.video.average_rate
        else:
            rate = self.video.average_rate or self.video.guessed_rate
        self.rate = float(rate) if rate else None
        self.interval = 1 / (self.rate or _USUAL_RATE)

    def close(self) -> None:
        self.container.close()

    def interrupt(self) -> None:
        """Make a read that is waiting give up, if that can be done. Any thread may call."""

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

    def _choose_video(self) -> av.VideoStream:
        streams = self.container.streams
        cover = av.stream.Disposition.attached_pic
        videos = [stream for stream in streams.video if not stream.disposition & cover]
        if self.container.format.name in _NOT_VIDEO or not (videos or streams.audio):
            raise SourceError(UNKNOWN)
        if not videos:
            raise SourceError("has sound but no video")
        best = streams.best("video")
        video = next((stream for stream in videos if stream is best), videos[0])
        if video.codec_context is None:
            raise SourceError("its video is in a format that FFmpeg cannot decode")
        if video.width and video.height:
            check_size(video.width, video.height)
        return video


def limited(decoder: av.VideoCodecContext) -> av.VideoCodecContext:
    """The decoder, which now refuses a frame past the size limit."""
    decoder.options = {"max_pixels": str(MAX_PIXELS)}
    return decoder


def _decoder_of(video: av.VideoStream) -> av.VideoCodecContext:
    tags = {name.lower(): value for name, value in video.metadata.items()}
    if tags.get("alpha_mode") == "1" and (name := _WITH_ALPHA.get(video.name or "")):
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(name, "r"))
        for tag in "colorspace", "color_range", "color_primaries", "color_trc":
            setattr(decoder, tag, getattr(video.codec_context, tag))
        return decoder
    return video.codec_context


def _describe(error: av.FFmpegError, name: str) -> str:
    if error.errno == errno.EIO and name.lower().startswith("rtsps:"):
        return INSECURE
    if isinstance(error, av.InvalidDataError | av.EOFError):
        if name.lower().startswith("rtsp"):
            return "no answer in time, or not an RTSP server"
        return f"{UNKNOWN}, or cut off before its index"
    return "no answer in time" if isinstance(error, av.ExitError) else str(error.strerror)
