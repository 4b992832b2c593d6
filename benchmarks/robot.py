"""`Robot.step` in closed loop on a 640x480 view, while a virtual head explores a photograph and
then pursues a ball. `python -m benchmarks.robot` also runs the 100 seeded scenes of
[the robot's page](robot.md#how-well-it-does), beside the baseline.
"""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from benchmarks.figures import Figure, show
from quatsal import Detector, Saliency
from quatsal.attention import DEFAULTS, Angles, Attention, Camera, Head, Robot, VirtualHead
from rigs import robot_scenes as scenes
from rigs.folders import DATA
from rigs.robot_scenes import Scene

PHOTOGRAPHS = DATA / "gaze" / "toronto" / "Original Image Set"


class Maximum(Attention):
    """The baseline."""

    def update(self, result: Saliency, camera: Camera, head: Head, time: float) -> Angles:
        cell = np.array(cv2.minMaxLoc(result.grid)[3]) + 0.5
        return head.limits.clip(camera.angles(*cell * camera.size / result.grid.shape[::-1]))


def trials(seed: int, photograph: Path, detector: Detector) -> list[list[float]]:
    """One scene's outcomes: a row for the robot and a row for the baseline."""
    photo, wall = cv2.imread(str(photograph)), scenes.wall(seed)
    plain = list(Scene(wall, seed).frames(1.2))
    coded = scenes.compressed(plain, quality=23 + seed % 13)
    width, gray = 3 + seed % 10, seed * 37 % 256

    def outcomes(kind: Callable[[], Attention]) -> list[float]:
        def robot() -> Robot:
            detector.reset()
            return Robot(VirtualHead(), detector, kind())

        return [
            scenes.reaction(robot(), Scene(photo, seed)),
            scenes.pursuit_error(robot(), Scene(photo, seed)),
            scenes.pursuit_error(robot(), Scene(photo, seed, width=width, gray=gray)),
            *scenes.exploration(robot(), Scene(photo, seed)),
            scenes.travel(scenes.gazes(robot(), plain)),
            scenes.travel(scenes.gazes(robot(), coded)),
            scenes.restlessness(robot(), Scene(wall, seed)),
        ]

    return [outcomes(Attention), outcomes(Maximum)]


def behaviour(seeds: range, folder: Path = PHOTOGRAPHS, algorithm: str = "qdct") -> list[Figure]:
    photographs, detector = sorted(folder.glob("*.jpg")), Detector(DEFAULTS, algorithm=algorithm)
    rows = [trials(seed, photographs[seed % len(photographs)], detector) for seed in seeds]
    reaction, error, gray, visited, swings, plain, coded, restless = np.transpose(rows, (2, 0, 1))

    def share(name: str, scenes: np.ndarray, **target: float) -> Figure:
        ours, baseline = 100 * scenes.mean(axis=0)
        return Figure(name, ours, "%", note=f"of scenes; baseline {baseline:.0f}%", **target)

    def median(name: str, values: np.ndarray, unit: str) -> Figure:
        ours, baseline = np.median(values, axis=0)
        note = f"baseline {baseline:.3g} {unit}" if baseline < math.inf else "baseline never"
        return Figure(f"{name}, median scene", ours, unit, note=note)

    return [
        share("Saccade ordered within 200 ms of a new mover", reaction < 0.2001, at_least=95),
        share("The same within 100 ms, so that the head starts within 200", reaction < 0.1001),
        share("Pursuit at 20°/s never more than 3° off", error <= 3, at_least=100),
        median("Largest pursuit error", error, "degrees"),
        share("Pursuit of a grey ball 3° to 12° wide never more than 3° off", gray <= 3),
        median("Largest error behind that ball", gray, "degrees"),
        share("Five objects all visited within 10 s", visited <= 10, at_least=100),
        median("Time to visit all five", visited, "s"),
        share("Any movement before a blank wall", plain > 0, at_most=0),
        share("The same through H.264", coded > 0, at_most=0),
        share("Oscillation: any swing back within 1 s while exploring", swings > 0, at_most=0),
        share("Oscillation: any movement once on a lone object", restless > 0, at_most=0),
    ]


def measure() -> list[Figure]:
    durations = []
    for seed, photograph in enumerate(sorted(PHOTOGRAPHS.glob("*.jpg"))[:5]):
        scene = Scene(cv2.imread(str(photograph)), seed, size=(1280, 960))
        scene.add(lambda time: scenes.toward(time) * 18 if time > 3 else None)
        robot = Robot(VirtualHead(), Detector(DEFAULTS))
        for frame in scene.frames(6):
            start = perf_counter()
            robot.step(*frame)
            durations.append(1000 * (perf_counter() - start))
    steady = durations[len(durations) // 5 :]  # the first scene loads the kernels
    return [
        Figure("Perception and control, 640x480, mean", np.mean(steady), "ms", at_most=0.5),
        Figure("The same, 99th percentile", np.percentile(steady, 99), "ms"),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, metavar=("FIRST", "END"))
    parser.add_argument("--photographs", type=Path, default=PHOTOGRAPHS)
    parser.add_argument("--algorithm", default="qdct")
    parser.add_argument("--speed", action="store_true", help="only the timing")
    given = parser.parse_args()
    if given.speed:
        show(measure())
    elif given.seeds:
        show(behaviour(range(*given.seeds), given.photographs, given.algorithm))
    else:
        show(behaviour(range(100)) + measure())
