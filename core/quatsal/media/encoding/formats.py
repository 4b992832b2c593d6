"""The kinds of video file that can be written, by extension."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from quatsal.errors import SettingsError

QUALITY = 70
"""The usual quality, of 100: the loss is hard to see."""


@dataclass(frozen=True)
class Format:
    muxer: str
    video: str
    ticks: int
    """Timestamps per second."""
    muxer_options: dict[str, str] = field(default_factory=dict)
    video_options: dict[str, str] = field(default_factory=dict)
    audio: str | None = None
    """The encoder for sound that cannot be copied."""
    copies: tuple[str, ...] | None = None
    """The sound formats that are copied, if fewer than the muxer takes."""
    factors: tuple[int, int, int] | None = None
    """The encoder's rate factor at the lowest, the usual and the highest quality."""

    @property
    def indexed(self) -> bool:
        """Whether it is of the MP4 family."""
        return self.muxer in ("mp4", "mov")

    def at(self, quality: float) -> "Format":
        """This format at a quality from 0 to 100. A GIF has only one."""
        if not 0 <= quality <= 100:
            raise SettingsError(f"quality must be from 0 to 100, not {quality:g}")
        if self.factors is None:
            return self
        lowest, usual, highest = self.factors
        end, factor = (0, lowest) if quality < QUALITY else (100, highest)
        crf = round(usual + (factor - usual) * (quality - QUALITY) / (end - QUALITY))
        return replace(self, video_options=self.video_options | {"crf": str(crf)})


# The encoders hold no frames back and the muxers write twice a second, so a killed recording
# loses little at any frame rate.
_H264 = {"preset": "veryfast", "tune": "zerolatency"}
_H264_FACTORS = 45, 21, 10
_VP9 = {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0", "row-mt": "1"}
_VP9_FACTORS = 63, 30, 10
_PROMPT = {"flush_packets": "1", "max_interleave_delta": "500000"}
_CLUSTERS = _PROMPT | {"cluster_time_limit": "500"}
# Fragments play without an index. A finished file gains one, and becomes an ordinary MP4.
_FRAGMENTS = _PROMPT | {
    "movflags": "hybrid_fragmented+delay_moov",
    "frag_duration": "500000",
    "movie_timescale": "120000",
}
_BROWSER_SOUND = ("aac", "mp3", "opus", "flac")

_MP4 = Format("mp4", "libx264", 120_000, _FRAGMENTS, _H264, "aac", _BROWSER_SOUND, _H264_FACTORS)
FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": replace(_MP4, muxer="mov", copies=("aac", "mp3")),
    ".mkv": Format("matroska", "libx264", 1000, _CLUSTERS, _H264, "aac", None, _H264_FACTORS),
    ".webm": Format(
        "webm", "libvpx-vp9", 1000, _CLUSTERS, _VP9, "libopus", ("opus", "vorbis"), _VP9_FACTORS
    ),
    ".gif": Format("gif", "gif", 100, _PROMPT),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise SettingsError(f"{path}: a recording's name must end in one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]
