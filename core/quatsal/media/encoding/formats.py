"""The kinds of video file that can be written, by extension."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from quatsal.errors import SettingsError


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


# The encoders hold no frames back and the muxers write twice a second, so a killed recording
# loses little at any frame rate.
_H264 = {"preset": "veryfast", "tune": "zerolatency", "crf": "21"}
_VP9 = {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0", "row-mt": "1", "crf": "30"}
_PROMPT = {"flush_packets": "1", "max_interleave_delta": "500000"}
_CLUSTERS = _PROMPT | {"cluster_time_limit": "500"}
# Fragments play without an index. A finished file gains one, and becomes an ordinary MP4.
_FRAGMENTS = _PROMPT | {
    "movflags": "hybrid_fragmented+delay_moov",
    "frag_duration": "500000",
    "movie_timescale": "120000",
}
_BROWSER_SOUND = ("aac", "mp3", "opus", "flac")

_MP4 = Format("mp4", "libx264", 120_000, _FRAGMENTS, _H264, "aac", _BROWSER_SOUND)
FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": replace(_MP4, muxer="mov", copies=("aac", "mp3")),
    ".mkv": Format("matroska", "libx264", 1000, _CLUSTERS, _H264, "aac"),
    ".webm": Format("webm", "libvpx-vp9", 1000, _CLUSTERS, _VP9, "libopus", ("opus", "vorbis")),
    ".gif": Format("gif", "gif", 100, _PROMPT),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise SettingsError(f"{path}: a recording's name must end in one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]
