"""`quatsal record` and `quatsal map` run in this process, so without start-up, on all cores, taking
turns with plain PyAV: a transcode with the same encoder settings, or decoding alone, both with
FFmpeg's decoding threads on. Each ratio is of the best of three runs. The 1080p clips are the
sample clips enlarged, which decode faster than true 1080p footage. Memory is the peak resident size
of the whole command on clips of 10 and 60 seconds or, with `--soak`, of 1 and 10 minutes.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av

from benchmarks.figures import Figure, show
from benchmarks.recording_clips import KINDS, RATE, clip
from quatsal.media.encoding.formats import FORMATS, QUALITY
from quatsal_app.cli.main import main
from rigs.folders import DATA


def quatsal(*arguments: object) -> None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            main([*map(str, arguments), "--overwrite"])
    except SystemExit as stop:
        if stop.code:
            raise


def decode(path: Path) -> None:
    with av.open(path) as source:
        source.streams.video[0].thread_type = "AUTO"
        for _ in source.decode(video=0):
            pass


def transcode(path: Path, target: Path, size: tuple[int, int] = (1920, 1080)) -> None:
    format = FORMATS[".mp4"].at(QUALITY)
    with av.open(path) as source, av.open(target, "w") as output:
        source.streams.video[0].thread_type = "AUTO"
        stream = output.add_stream(
            format.video, RATE, format.video_options, width=size[0], height=size[1]
        )
        stream.codec_context.gop_size = 5 * RATE
        for frame in source.decode(video=0):
            frame.pict_type = 0  # or the encoder would copy the source's choice of frame types
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def best(*jobs: Callable[[], object]) -> list[float]:
    def seconds(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    rounds = [[seconds(job) for job in jobs] for _ in range(3)]
    return [min(times) for times in zip(*rounds, strict=True)]


def speed(folder: Path) -> list[Figure]:
    figures = []
    for kind in KINDS:
        short, long, video = clip(kind, 5), clip(kind, 30), folder / "a.mp4"
        record = partial(quatsal, "record", short, "-o", video)
        *times, plain = best(
            record, partial(record, "--algorithm", "gaze"), partial(transcode, short, video)
        )
        for ours, words, most in zip(times, ("", " with gaze"), (1.2, 1.25), strict=True):
            note = f"{5 * RATE / ours:.0f} frames/s"
            name = f"Recording 1080p{words}, {kind}, over a plain transcode"
            figures.append(Figure(name, ours / plain, "x", at_most=most, note=note))
        ours, plain = best(
            partial(quatsal, "map", long, "-o", folder / "a.csv"), partial(decode, long)
        )
        note = f"{30 * RATE / ours:.0f} frames/s"
        name = f"Exporting peaks from 1080p, {kind}, over decoding alone"
        figures.append(Figure(name, ours / plain, "x", at_most=1.15, note=note))
    photos = DATA / "gaze" / "toronto" / "Original Image Set"
    maps = partial(quatsal, "map", photos, "-o", folder / "maps")
    together, alone = best(maps, partial(maps, "--jobs", 1))
    note = f"{alone / together:.1f}x one thread, on {os.cpu_count()} cores"
    figures.append(
        Figure("A folder of 681x511 JPEGs to PNG maps", 120 / together, "images/s", note=note)
    )
    return figures


def peak_megabytes(*arguments: object) -> float:
    """From the child's own count: `ru_maxrss` would start at this process's size."""
    code = (
        "import atexit, pathlib; from quatsal_app.cli.main import main;"
        "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text())); main()"
    )
    command = [sys.executable, "-c", code, *map(str, arguments), "--overwrite"]
    status = subprocess.check_output(command, text=True)
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def memory(folder: Path, lengths: tuple[int, int]) -> list[Figure]:
    figures = []
    for command, output in ("record", "a.mp4"), ("map", "a.csv"):
        short, long = (
            peak_megabytes(command, clip("fixed camera", seconds), "-o", folder / output)
            for seconds in lengths
        )
        name = f"Memory of `quatsal {command}`, {lengths[1]} s of 1080p"
        note = f"{short:.0f} MB for {lengths[0]} s"
        figures.append(Figure(name, long, "MB", at_most=500, note=note))
    return figures


def measure(soak: bool = False) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        return speed(Path(folder)) + memory(Path(folder), (60, 600) if soak else (10, 60))


if __name__ == "__main__":
    show(measure("--soak" in sys.argv))
