"""Seeded trials of the robot in closed loop. Each gives what the head did, seen from outside."""

import colorsys
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.attention import Angles, Robot
from quatsal.attention.geometry import Window

RATE = 30
SIZE = (640, 480)
"""Of the whole scene. The head sees half its width, as 60 degrees."""
NOISE = 4
Path = Callable[[float], Angles | None]


def distance(first: Angles, second: Angles) -> float:
    return abs(first - second)


def toward(angle: float) -> Angles:
    return Angles(math.cos(angle), math.sin(angle))


@cache
def _noise() -> np.ndarray:
    return np.random.default_rng(0).normal(0, NOISE, 2**23).round().astype(np.int8)


class Scene:
    """Balls before a background, through a sensor.

    They are `width` degrees wide, and of random bright colours unless given a level of `gray`.
    """

    def __init__(
        self,
        background: Bytes,
        seed: int,
        size: tuple[int, int] = SIZE,
        *,
        width: float = 5,
        gray: int | None = None,
    ) -> None:
        self._width, self._gray = width, gray
        self.random = np.random.default_rng(seed)
        self.background = cv2.resize(background, size, interpolation=cv2.INTER_AREA)
        self._lens = Window(size, 2 * math.degrees(math.atan(2 * math.tan(math.pi / 6))), Angles())
        self._balls: list[tuple[Path, list[float]]] = []

    def add(self, path: Path) -> None:
        color = colorsys.hsv_to_rgb(self.random.random(), 1, 255)
        self._balls.append((path, list(color) if self._gray is None else [self._gray] * 3))

    def place(self) -> Angles:
        """A random direction that the head can face."""
        return Angles(self.random.uniform(-27, 27), self.random.uniform(-20, 20))

    def frames(self, seconds: float) -> Iterator[tuple[Bytes, float]]:
        radius = round(16 * self._lens.focal * math.tan(math.radians(self._width / 2)))
        for time in np.arange(round(seconds * RATE)) / RATE:
            picture = self.background.copy()
            for path, color in self._balls:
                if place := path(time):
                    middle = [round(16 * value) for value in self._lens.pixel(place)]
                    cv2.circle(picture, middle, radius, color, -1, cv2.LINE_AA, shift=4)
            start = self.random.integers(_noise().size - picture.size)
            noise = _noise()[start : start + picture.size].reshape(picture.shape)
            yield cv2.add(picture, noise, dtype=cv2.CV_8U), float(time)


def wall(seed: int) -> Bytes:
    """An evenly painted wall of any dull colour, darker toward the corners."""
    random = np.random.default_rng(seed)
    y, x = np.ogrid[-1:1:120j, -1:1:160j]
    shade = 1 - random.uniform(0, 0.15) * (x**2 + y**2)
    color = random.uniform(50, 210) + random.uniform(-20, 20, 3)
    return (shade[..., None] * color).round().astype(np.uint8)


def compressed(frames: Iterable[tuple[Bytes, float]], quality: int) -> list[tuple[Bytes, float]]:
    """The frames after H.264 at a constant rate factor, with a key frame every half second."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height = SIZE
    encoder.pix_fmt, encoder.time_base, encoder.gop_size = "yuv420p", Fraction(1, RATE), RATE // 2
    encoder.options = {"crf": str(quality), "preset": "ultrafast", "tune": "zerolatency"}
    decoded = []
    for number, (picture, time) in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), "yuv420p")
        frame.pts = number
        for packet in encoder.encode(frame):
            for back in decoder.decode(packet):
                decoded.append((cv2.cvtColor(back.to_ndarray(), cv2.COLOR_YUV2BGR_I420), time))
    return decoded


def gazes(robot: Robot, frames: Iterable[tuple[Bytes, float]]) -> np.ndarray:
    """The pan and tilt in each frame."""
    return np.array([tuple(robot.step(*frame).camera.gaze) for frame in frames])


def reaction(robot: Robot, scene: Scene) -> float:
    """Seconds until the head is ordered to a ball that appears in view, whatever it was doing.

    The ball appears at least 10 degrees from the head's gaze and from where it was going.
    """
    onset, heading = scene.random.integers(30, 60) / RATE, toward(scene.random.uniform(0, math.tau))
    start, aims, turn = None, [Angles()], robot.head.turn
    robot.head.turn = lambda aim, time: (aims.append(aim), turn(aim, time))

    def path(time: float) -> Angles | None:
        return start and start + heading * (20 * (time - onset))

    scene.add(path)
    for picture, time in scene.frames(onset + 1):
        camera = robot.step(picture, time).camera
        if start and distance(aims[-1], robot.head.limits.clip(path(time))) < 5:
            return time - onset
        while not start and time + 1.5 / RATE > onset:
            place = scene.place()
            away = min(distance(place, camera.gaze), distance(place, aims[-1])) > 10
            start = place if away and camera.sees(place, 0.1) else None
    return math.inf


def pursuit_error(robot: Robot, scene: Scene) -> float:
    """The largest error in degrees, from 1 s on, behind a ball at 20 degrees a second.

    The ball crosses the scene in a line, or else circles with a radius of 18 degrees.
    """
    phase, way = scene.random.uniform(0, math.tau), scene.random.choice([-1, 1])
    heading, circling = toward(scene.random.uniform(-0.6, 0.6)) * way, scene.random.random() < 0.5

    def path(time: float) -> Angles:
        return toward(phase + way * time * 20 / 18) * 18 if circling else heading * (20 * time - 25)

    scene.add(path)
    track = gazes(robot, scene.frames(4 if circling else 2.5))
    return max(distance(Angles(*track[n]), path(n / RATE)) for n in range(RATE, len(track)))


def exploration(robot: Robot, scene: Scene) -> tuple[float, int]:
    """Seconds until the head has paused within 3 degrees of each of five still balls, and how
    often in 10 s it swung back to a place that it had left less than a second before."""
    balls: list[Angles] = []
    while len(balls) < 5:
        place = scene.place()
        if all(distance(place, other) > 12 for other in balls):
            balls.append(place)
            scene.add(lambda _, place=place: place)
    track = gazes(robot, scene.frames(10))
    paused = np.r_[False, np.linalg.norm(np.diff(track, axis=0), axis=1) * RATE < 15]
    visits = [paused & (np.linalg.norm(track - tuple(ball), axis=1) < 3) for ball in balls]
    swings = 0
    for now in np.flatnonzero(paused[1:] & ~paused[:-1]) + 1:
        lately = slice(max(now - RATE, 0), now)
        away = np.linalg.norm(track[lately] - track[now], axis=1)
        was_here = np.flatnonzero(paused[lately] & (away < 2))
        swings += bool(was_here.size and away[was_here[0] :].max() > 5)
    return max(visit.argmax() / RATE if visit.any() else math.inf for visit in visits), swings


def restlessness(robot: Robot, scene: Scene) -> float:
    """Degrees travelled from 1.5 s to 3 s, before one still ball."""
    place = scene.place() * 0.8
    scene.add(lambda _: place)
    return travel(gazes(robot, scene.frames(3))[round(1.5 * RATE) :])


def travel(track: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(track, axis=0), axis=1).sum())
