"""What depth, bars and length cost, and what `detect_all` gains."""

import tempfile
import time
import timeit
from pathlib import Path

import cv2
import numpy as np

import quatsal
from quatsal.image.pixels import Pixels
from quatsal.media.album import detect_all


def pictures() -> dict[str, Pixels]:
    with quatsal.open_source("demo") as source:
        scene = next(source).image
    plain, film = cv2.resize(scene, (640, 480)), cv2.resize(scene, (640, 268))
    return {
        "640x480": plain,
        "between bars": np.pad(film, ((106, 106), (0, 0), (0, 0))),
        "dark": plain // 16,
        "floats": plain / np.float32(255),
        "16 bits": plain * np.uint16(257),
        "12 bits": plain * np.uint16(16),
        "thermal": plain[..., 1] * np.uint16(3) + np.uint16(29000),
        "page of 1280x6000": cv2.resize(scene, (1280, 6000)),
    }


def main() -> None:
    for name, picture in pictures().items():
        detect, rounds = quatsal.Detector(), []
        for second in range(30):
            start = time.thread_time()
            for frame in range(30):
                detect(picture, second + frame / 30)
            rounds.append((time.thread_time() - start) / 30)
        print(f"{name:20}{min(rounds) * 1e6:8.1f} us of CPU time a frame")
    stack = np.stack([pictures()["640x480"]] * 400)
    with tempfile.TemporaryDirectory() as folder:
        for number, picture in enumerate(stack):
            cv2.imwrite(str(Path(folder, f"{number}.jpg")), picture)
        for name, many in ("an NHWC array", stack), ("a folder of JPEGs", folder):
            for jobs in 1, None:
                names = {"detect_all": detect_all, "many": many, "jobs": jobs}
                best = min(
                    timeit.repeat("list(detect_all(many, jobs=jobs))", number=1, globals=names)
                )
                print(f"{name:20}{best / len(stack) * 1e6:8.1f} us a picture, jobs={jobs}")


if __name__ == "__main__":
    main()
