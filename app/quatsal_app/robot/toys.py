"""Balls that the user drops into the scene, drags and throws."""

import math
import random
import threading
from dataclasses import dataclass

import cv2

from quatsal.arrays import Bytes
from quatsal.image.picture import Picture
from quatsal.media.frame import Frame

# Places are complex numbers in widths of the scene, so that a ball is round on any source.
_RADIUS, _WALL = 0.018, 0.1
_SPEED, _TOP_SPEED = 0.12, 0.3
_LIFE, _FADE = 8.0, 0.4
_QUIET = 9.0
"""Seconds without a ball, after which the demo throws one in."""
_MOST = 12
_COLORS = ((60, 210, 255), (190, 120, 255), (120, 240, 130), (255, 215, 90), (70, 150, 255))


@dataclass
class Ball:
    place: complex
    velocity: complex
    color: tuple[int, int, int]
    age: float = 0.0
    spin: float = 0.0


class Toys:
    """The window's thread handles the balls while the robot's draws them.

    Arguments are shares of the scene's width and height. With `visitors`, balls also come unasked.
    """

    def __init__(self, *, visitors: bool = False) -> None:
        self.balls: list[Ball] = []
        self._visitors = visitors
        self._random = random.Random(3)
        self._lock = threading.RLock()
        self._held: Ball | None = None
        self._visitor: Ball | None = None
        self._hand = 0j
        self._height = 9 / 16
        self._time = math.inf
        self._quiet = 0.0
        self._count = 0

    def drop(self, x: float, y: float) -> Ball:
        """Add a ball that rolls off in any direction."""
        with self._lock:
            heading = complex(self._random.choice((-1, 1)), self._random.uniform(-0.7, 0.7))
            color = _COLORS[self._count % len(_COLORS)]
            ball = Ball(complex(x, y * self._height), _SPEED * heading / abs(heading), color)
            self.balls, self._count = [*self.balls[1 - _MOST :], ball], self._count + 1
            return ball

    def grab(self, x: float, y: float) -> None:
        """Take hold of the ball here, or of a new one."""
        with self._lock:
            self.drag(x, y)
            near = [ball for ball in self.balls if abs(ball.place - self._hand) < 2.5 * _RADIUS]
            self._held = near[-1] if near else self.drop(x, y)
            if self._visitor and self._visitor is not self._held:  # it makes way for the user's
                self._visitor.age = max(self._visitor.age, _LIFE - _FADE)
            self._visitor = None

    def drag(self, x: float, y: float) -> None:
        self._hand = complex(min(max(x, 0), 1), min(max(y, 0), 1) * self._height)

    def let_go(self) -> None:
        """The ball flies on as it was thrown, though never too slowly to be worth chasing."""
        with self._lock:
            if ball := self._held:
                speed = abs(ball.velocity)
                heading = ball.velocity / speed if speed else 1
                ball.velocity, self._held = heading * min(max(speed, _SPEED), _TOP_SPEED), None

    def clear(self) -> None:
        with self._lock:
            self.balls, self._held, self._quiet = [], None, 0

    def over(self, frame: Frame) -> Picture:
        """Move the balls on to a frame's time, and give its picture with them in it."""
        self._advance(frame.position, frame.size)
        if not self.balls:
            return frame.picture
        image = frame.image.copy()
        self._draw(image)
        return image

    def _advance(self, time: float, size: tuple[int, int]) -> None:
        with self._lock:
            elapsed, self._time = min(max(time - self._time, 0), 0.2), time
            self._height = size[1] / size[0]
            for ball in self.balls:
                self._move(ball, elapsed)
            self.balls = [ball for ball in self.balls if ball.age < _LIFE]
            self._quiet = 0 if self.balls else self._quiet + elapsed
            if self._visitors and self._quiet > _QUIET:
                self._visitor = self.drop(*(self._random.uniform(0.4, 0.6) for _ in range(2)))

    def _draw(self, image: Bytes) -> None:
        """Paint beach balls on a BGR image."""
        scale = 16 * image.shape[1]  # OpenCV's four bits of fraction
        for ball in self.balls:
            middle = round(ball.place.real * scale), round(ball.place.imag * scale)
            radius = round(_RADIUS * scale * min(max((_LIFE - ball.age) / _FADE, 0), 1))
            cv2.circle(image, middle, radius + scale // 700, (40, 30, 25), -1, cv2.LINE_AA, 4)
            cv2.circle(image, middle, radius, ball.color, -1, cv2.LINE_AA, 4)
            for start in (0, 120, 240):
                arc = ball.spin, start, start + 50
                cv2.ellipse(image, middle, (radius, radius), *arc, (250,) * 3, -1, cv2.LINE_AA, 4)

    def _move(self, ball: Ball, elapsed: float) -> None:
        if ball is self._held:
            ball.velocity += (self._hand - ball.place - ball.velocity * elapsed) / (0.1 + elapsed)
            ball.place, ball.age = self._hand, 0
            return
        ball.age += elapsed
        ball.place += ball.velocity * elapsed
        ball.spin += math.degrees(ball.velocity.real * elapsed / _RADIUS)
        ball.velocity = complex(
            _bounce(ball.place.real, ball.velocity.real),
            _bounce(ball.place.imag / self._height, ball.velocity.imag),
        )


def _bounce(share: float, speed: float) -> float:
    return abs(speed) if share < _WALL else -abs(speed) if share > 1 - _WALL else speed
