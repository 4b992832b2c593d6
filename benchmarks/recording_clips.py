"""The 1080p clips that the recording benchmarks run on, made once from the sample clips."""

import itertools
from fractions import Fraction
from pathlib import Path

import av

from rigs.folders import DATA, ROOT

RATE = 25
_SECONDS = 5
_FOLDER = ROOT / ".tools" / "benchmark-clips"
_SOURCES = {"film": ("bigbuckbunny.mp4", 0), "fixed camera": ("car-detection.mp4", 40)}
KINDS = tuple(_SOURCES)


def clip(kind: str, seconds: int) -> Path:
    """Five seconds, enlarged and encoded with x264's defaults, repeated to last `seconds`."""
    path = _FOLDER / f"{kind}-{seconds}.mp4"
    if not path.exists():
        _FOLDER.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.mp4")
        with av.open(partial, "w") as output:
            if seconds == _SECONDS:
                _enlarge(*_SOURCES[kind], output)
            else:
                _repeat(clip(kind, _SECONDS), seconds // _SECONDS, output)
        partial.rename(path)
    return path


def _enlarge(name: str, first: int, output: av.container.OutputContainer) -> None:
    stream = output.add_stream("libx264", RATE, width=1920, height=1080)
    stream.thread_type = "AUTO"
    with av.open(DATA / "clips" / name) as source:
        frames = itertools.islice(source.decode(video=0), first, first + _SECONDS * RATE)
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base, frame.pict_type = index, Fraction(1, RATE), 0
            output.mux(stream.encode(frame))
    output.mux(stream.encode(None))


def _repeat(path: Path, times: int, output: av.container.OutputContainer) -> None:
    for turn in range(times):
        with av.open(path) as source:
            if not turn:
                stream = output.add_stream_from_template(source.streams.video[0])
            for packet in source.demux(video=0):
                if packet.size:
                    shift = int(turn * _SECONDS / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    output.mux(packet)
