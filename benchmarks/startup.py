"""Whole commands, from the start of the process to its end: medians of seven. The very first run
has an empty numba cache.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.figures import Figure, show
from rigs.folders import DATA

PHOTO = DATA / "formats" / "images" / "exif" / "Landscape_6.jpg"


def seconds(*arguments: object, **environment: str) -> float:
    command = [sys.executable, "-m", "quatsal_app", *map(str, arguments)]
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return perf_counter() - start


def measure() -> list[Figure]:
    helping = statistics.median(seconds("--help") for _ in range(7))
    with tempfile.TemporaryDirectory() as folder:
        command = "map", PHOTO, "-o", Path(folder, "map.png"), "--overwrite"
        first, *warm = (seconds(*command, NUMBA_CACHE_DIR=folder) for _ in range(8))
    return [
        Figure("`quatsal --help`", helping, "s"),
        Figure("`quatsal map photo.jpg`, 1800x1200", statistics.median(warm), "s"),
        Figure("The same, the very first time", first, "s"),
    ]


if __name__ == "__main__":
    show(measure())
