"""Wall time and peak memory of whole `quatsal evaluate` commands, start-up included, on all cores
and with kernels already compiled. The large studies are 640x480 JPEG frames of the demo scene, each
with 100 random fixations by 10 observers in one CSV file, scored by every metric with all reference
rows. Itti-Koch is the median of calls to a `Detector` on changing frames, on one thread.
The clips are the same frames over and over, and `analyze` has two areas, beside `map` to a CSV."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np

import quatsal
from benchmarks.figures import Figure, show
from quatsal.arrays import Bytes
from quatsal_app.bench.timing import interleave
from rigs.clips import write_video
from rigs.folders import DATA


def _command(*arguments: object, name: str = "evaluate") -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    words = [sys.executable, "-m", "quatsal_app", name, *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def _study(folder: Path, frames: list[Bytes], images: int) -> Path:
    folder.mkdir()
    random = np.random.default_rng(0)
    with (folder / "fixations.csv").open("w") as table:
        table.write("image,x,y,subject\n")
        for number in range(images):
            file = folder / f"{number}.jpg"
            if number < len(frames):
                cv2.imwrite(str(file), frames[number])
            else:
                file.hardlink_to(folder / f"{number % len(frames)}.jpg")
            points = enumerate(random.normal((320, 240), 80, (100, 2)).tolist())
            table.writelines(f"{file.name},{x:.1f},{y:.1f},{n // 10}\n" for n, (x, y) in points)
    return folder


def _clips(folder: Path, frames: list[Bytes], seconds: int) -> Path:
    folder.mkdir()
    # A child's peak memory starts from this process's, so the frames are not copied.
    pictures = [av.VideoFrame.from_ndarray(frame, "bgr24") for frame in frames]
    write_video(folder / "0.mp4", (pictures * seconds)[: 30 * seconds], rate=30)
    (folder / "1.mp4").hardlink_to(folder / "0.mp4")
    random = np.random.default_rng(0)
    with (folder / "fixations.csv").open("w") as table:
        table.write("video,subject,start,duration,x,y\n")
        for clip, who, step in itertools.product(range(2), range(10), range(4 * seconds)):
            x, y = random.normal((320, 240), 60)
            table.write(f"{clip}.mp4,{who},{step / 4},0.25,{x:.1f},{y:.1f}\n")
    return folder


def _videos(scratch: Path, frames: list[Bytes]) -> list[Figure]:
    (_, short), (_, long) = (_command(_clips(scratch / f"{n}", frames, n)) for n in (4, 40))
    both = scratch / "40" / "0.mp4", "--algorithm", "gaze", "--overwrite"
    areas = "--area", "a=0,0,99,99", "--area", "b=200,200,99,99", "--report", scratch
    mapping = min(_command(*both, "-o", scratch / "a.csv", name="map")[0] for _ in range(3))
    analysis = min(_command(*both, *areas, name="analyze")[0] for _ in range(3))
    return [
        Figure("Clips of 40 s, peak memory", long, "MB", note=f"{short:.0f} for 4 s"),
        Figure("`analyze --report` over `map`, time", analysis / mapping, "x", 1.2),
    ]


def _itti(frames: list[Bytes]) -> Figure:
    threads, detector = cv2.getNumThreads(), quatsal.Detector(algorithm="itti")
    cv2.setNumThreads(1)
    times = interleave({"itti": lambda n: detector(frames[n % len(frames)], time=n / 30)}, 200)
    cv2.setNumThreads(threads)
    return Figure("Itti-Koch, 640x480 stream", float(np.median(times["itti"])) * 1e3, "ms", 10)


def measure() -> list[Figure]:
    with quatsal.open_source("demo", size=(640, 480)) as source:
        frames = [frame.image.copy() for frame in itertools.islice(source, 40)]
    figures = [_itti(frames)]
    with tempfile.TemporaryDirectory() as scratch:
        _command(_study(Path(scratch, "warm"), frames, 2), "--paper-table")
        _command(Path(scratch, "warm"))
        small, _ = _command(_study(Path(scratch, "small"), frames, 1000))
        large, memory = _command(_study(Path(scratch, "large"), frames, 10_000))
        figures += _videos(Path(scratch), frames)
    if (hevc := DATA / "gaze" / "hevc").is_dir():
        figures.append(Figure("HEVC, 33 clips, one configuration", _command(hevc)[0], "s"))
    if (toronto := DATA / "gaze" / "toronto").is_dir():
        one = float(np.median([_command(toronto)[0] for _ in range(3)]))
        figures += [
            Figure("Toronto, one configuration", one, "s", 3),
            Figure("Toronto, `--paper-table`", _command(toronto, "--paper-table")[0], "s", 30),
        ]
    return [
        *figures,
        Figure("10,000 images", large, "s", note=f"1,000 take {small:.1f} s"),
        Figure("10,000 images over 1,000, time", large / small, "x", 11, note="10 is linear"),
        Figure("10,000 images, peak memory", memory, "MB", 1000),
    ]


if __name__ == "__main__":
    show(measure())
