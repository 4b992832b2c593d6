"""Cuts and camera movement on real pictures, with default settings: the 33 HEVC clips as they are,
spliced in every pair, and with flashes added; and 60 photographs before a camera that moves.
"""

from itertools import permutations

import cv2
import numpy as np

from benchmarks.figures import Figure, show
from quatsal import Detector, open_source
from rigs.folders import DATA

SIZE = 256, 192
REAL_CUTS = {"BQTerrace": [600], "Kimono": [140], "Tennis": [120, 207], "SlideShow": [1, 27, 474]}
FLASHES = (1.5, 0), (2, 50), (4, 0), (0, 255)
"""Gains and offsets."""


def cuts(frames) -> list[int]:
    detector = Detector()
    return [index for index, frame in enumerate(frames) if detector(frame, index / 30).cut]


def on_clips() -> list[Figure]:
    shots, wrong = {}, []
    for path in sorted((DATA / "gaze" / "hevc").glob("*.avi")):
        with open_source(path) as source:
            frames = [cv2.resize(f.image, SIZE, interpolation=cv2.INTER_AREA) for f in source]
        wrong += [f"{path.stem} {n}" for n in set(cuts(frames)) ^ set(REAL_CUTS.get(path.stem, ()))]
        shots[path.stem] = frames[40:60]
    # Clips whose names start alike show one scene.
    pairs = [(a, b) for a, b in permutations(shots, 2) if a[:10] != b[:10] or "Drive" in a + b]
    missed = sum(cuts(shots[a][:12] + shots[b][:1]) != [12] for a, b in pairs)
    flashed = [
        cuts([*shot[:12], cv2.convertScaleAbs(shot[12], None, *flash), *shot[13:]])
        for shot in shots.values()
        for flash in FLASHES
    ]
    return [
        Figure(
            "Cuts wrongly found or missed within the clips", len(wrong), "", note=", ".join(wrong)
        ),
        Figure("Splices missed", missed, "", note=f"of {len(pairs)}"),
        Figure("Flashes taken for cuts", sum(map(bool, flashed)), "", note=f"of {len(flashed)}"),
    ]


def on_photographs() -> list[Figure]:
    random = np.random.default_rng(0)
    paths = sorted((DATA / "gaze" / "osie" / "stimuli").glob("*.jpg"))[-60:]
    moves = {
        "shaken by 2 pixels": lambda: random.integers(0, 5, (12, 2)),
        "panned": lambda: np.outer(range(12), random.integers(1, 10, 2)),
    }
    figures = []
    for name, corners in moves.items():
        moved = 0
        for path in paths:
            photograph, detector = cv2.imread(str(path)), Detector()
            for index, (x, y) in enumerate(corners()):
                frame = photograph[y : y + 480, x : x + 640]
                result = detector(frame, index / 30)
            tops = [each.peaks(1)[0][:2] for each in (result, detector(frame))]
            moved += np.hypot(*np.subtract(*tops)) > 20
        figures.append(Figure(f"Top peak not the still's, {name}", moved, "", note="of 60"))
    return figures


def measure() -> list[Figure]:
    return on_clips() + on_photographs()


if __name__ == "__main__":
    show(measure())
