"""Real clips for the robot, each with where its head ought to look."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.attention import Robot
from quatsal.image.picture import Picture, size_of
from rigs.folders import DATA

HEVC = DATA / "gaze" / "hevc"
WALKING = DATA / "clips" / "one-by-one-person-detection.mp4"
_SAME_SCENE = {"BasketballDrillText": "BasketballDrill", "RaceHorsesD": "RaceHorsesC"}
_PAUSE, _STILL = 0.3, 0.02
"""A move ends when the view has covered less than this share of its width a second, so long."""


def halves() -> tuple[list[str], list[str]]:
    """Every second HEVC scene by name, and the others."""
    clips = sorted(path.stem for path in HEVC.glob("*.avi"))
    chosen = [clip for clip in clips if clip not in _SAME_SCENE][::2]
    first = [clip for clip in clips if _SAME_SCENE.get(clip, clip) in chosen]
    return first, [clip for clip in clips if clip not in first]


def fixations() -> dict[str, np.ndarray]:
    """For each HEVC clip, rows of start, end, x and y."""
    rows = defaultdict(list)
    with (HEVC / "fixations.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            start, duration, x, y = (float(row[key]) for key in ("start", "duration", "x", "y"))
            rows[row["video"].removesuffix(".avi")].append((start, start + duration, x, y))
    return {clip: np.array(values) for clip, values in rows.items()}


def head_in(picture: Bytes, empty: Bytes) -> tuple[float, float] | None:
    """The middle of the head of whoever is in the room, as shares of the picture.

    It is found just below the top of what differs from the `empty` room, which the robot is never
    shown whole. None if nobody is there, or their top is beyond a side of the picture.
    """
    now, then = (
        cv2.resize(one, (192, 108), interpolation=cv2.INTER_AREA) for one in (picture, empty)
    )
    exposed = then * np.median((now + 1.0) / (then + 1.0), axis=(0, 1))
    mask = (abs(now - exposed).max(axis=2) > 45).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3)))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((9, 5)))
    count, labels, sizes, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2 or sizes[1:, 4].max() < 0.01 * mask.size:
        return None
    rows, columns = np.nonzero(labels == 1 + sizes[1:, 4].argmax())
    top = rows < rows.min() + 12
    if columns[top].min() == 0 or columns[top].max() == 191:
        return None
    return (columns[top].mean() + 0.5) / 192, (rows.min() + 6) / 108


class Track(NamedTuple):
    """What a robot with a virtual head did over a clip."""

    times: np.ndarray
    views: np.ndarray
    """Left, top, right and bottom, as shares of the source."""
    saccades: int

    @classmethod
    def of(cls, robot: Robot, frames: Iterable[tuple[Picture, float]]) -> "Track":
        times, views, saccades = [], [], 0
        for picture, time in frames:
            step, corner = robot.step(picture, time), np.array(robot.head.corner)
            times.append(time)
            views.append(np.ravel([corner, corner + step.camera.size] / np.array(size_of(picture))))
            saccades += step.sets_off
        return cls(np.array(times), np.array(views), saccades)

    @property
    def minutes(self) -> float:
        return (self.times[-1] - self.times[0]) / 60

    @property
    def moves(self) -> int:
        """How often the view set off after standing still, whatever the robot called it."""
        width = self.views[0, 2] - self.views[0, 0]
        paces = np.linalg.norm(np.diff(self.views[:, :2], axis=0), axis=1) / np.diff(self.times)
        moving = self.times[1:][paces > _STILL * width]
        return int((np.diff(moving, prepend=-np.inf) > _PAUSE).sum())

    def holds(self, places: list[np.ndarray]) -> float:
        """The mean share of each frame's places, in shares of the source, that were in view."""
        shares = [
            ((view[:2] <= some) & (some < view[2:])).all(axis=1).mean()
            for view, some in zip(self.views, places, strict=True)
            if len(some)
        ]
        return float(np.mean(shares))

    def gaze_in_view(self, rows: np.ndarray, size: tuple[int, int]) -> float:
        during = ((rows[:, 0] <= time) & (time < rows[:, 1]) for time in self.times)
        return self.holds([rows[now, 2:] / size for now in during])
