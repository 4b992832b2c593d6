"""A camera's steps and speeds are measured. These cameras run on a simulated clock."""

import math

import cv2
import numpy as np
import pytest

from quatsal.attention import Angles, HeadError, Limits
from quatsal.attention.heads.calibration import Calibration
from quatsal.attention.heads.interface import Reports
from quatsal.attention.heads.speeds import Speeds
from tests.attention.mock_camera import EVI, SONY, TELYCAM, TELYCAM_TILT, view_from
from tests.displays import texture

WORLD = texture(1, 1440, 1080)


def calibrate(size, start=(0, 0), late=0, limits=None, film=lambda view, number: view):
    """The steps per degree found at 10 frames a second, and each place that the head was in."""
    calibration, reports = Calibration(60, limits or Limits()), Reports()
    path = [np.array(start, float)]
    for number in range(150):
        reports.add(number / 10, Angles(*np.round(path[-1] * size)))
        view = view_from(WORLD, *path[max(number - late, 0)], size=(320, 180))
        calibration.add(film(view, number), number / 10, reports)
        if calibration.per_degree:
            return tuple(calibration.per_degree), np.array(path)
        goal = np.divide(tuple(calibration.goal), size) if calibration.goal else path[-1]
        path.append(path[-1] + np.clip(goal - path[-1], -0.2, 0.2))
    raise AssertionError("it never ended")


@pytest.mark.parametrize(
    ("size", "start", "late"),
    [
        ((14.4, 14.4), (0, 0), 0),
        ((51.2, 51.2), (-80, 45), 12),
        ((-51.2, -51.2), (20, -20), 3),
        ((8.6, 11.3), (90, 0), 2),
    ],
)
def test_steps_per_degree_come_from_a_small_turn(size, start, late):
    found, path = calibrate(size, start, late)
    assert found == pytest.approx(size, rel=0.04)
    assert abs(path - start).max() < 3.5
    assert (abs(path) <= np.maximum(np.abs(start), 3.5)).all()


def test_somebody_walking_past_does_not_mislead_it():
    def film(view, number):
        view[20:, 6 * number : 6 * number + 60] = WORLD[:160, :60]
        return view

    assert calibrate((14.4, 14.4), film=film)[0] == pytest.approx((14.4, 14.4), rel=0.04)


def test_a_motor_that_may_not_move_is_taken_to_be_like_the_other():
    found, path = calibrate((51.2, 51.2), limits=Limits(tilt=(0, 0)))
    assert found == pytest.approx((51.2, 51.2), rel=0.04)
    assert not path[:, 1].any()


@pytest.mark.parametrize(
    ("frozen_from", "blur", "cause"), [(7, 1, "does not turn with it"), (0, 199, "little detail")]
)
def test_a_picture_that_cannot_tell_is_not_guessed_from(frozen_from, blur, cause):
    views = []

    def film(view, number):
        views.append(view)
        return cv2.blur(views[min(number, frozen_from)], (blur, blur))

    with pytest.raises(HeadError, match=f"{cause}; give them with --steps"):
        calibrate((14.4, 14.4), film=film)


@pytest.mark.parametrize("limit", [8, 16, 37, 60, 120])
@pytest.mark.parametrize(
    ("tables", "size"), [((SONY,), 51.2), ((EVI,), 14.4), ((TELYCAM, TELYCAM_TILT), 14.4)]
)
def test_the_speed_nears_its_limit_on_any_model_and_never_passes_it(tables, size, limit):
    speeds, moving, fastest, top = Speeds(24), (True, len(tables) > 1), 0, []
    place, velocity, level = np.zeros(2), np.zeros(2), 0
    for time in np.arange(0, 8, 0.025):
        allowed = speeds.fastest(limit, moving, Angles(size, size))
        if allowed != level and not speeds.on_trial:
            level, top = allowed, [table[allowed - 1] for table in tables]
            speeds.start(level, Angles(1e6, 1e6 * moving[1]))
        velocity += np.clip([*top, 0][:2] - velocity, -5, 5)  # 200 degrees a second squared
        place += velocity * 0.025
        speeds.add(time, Angles(*np.round(place * size)))
        fastest = max(fastest, math.hypot(*top))
    assert limit / 3 < math.hypot(*top) <= fastest <= limit
