"""The robot among people, with a drawn walker and with maps that are made to order."""

import cv2
import numpy as np
import pytest

from quatsal import Detector
from quatsal.attention import (
    DEFAULTS,
    PEOPLE,
    Angles,
    Attention,
    Follow,
    Head,
    Limits,
    Robot,
    State,
    VirtualHead,
)
from rigs import footage
from rigs.robot_scenes import Scene, wall
from tests.attention.mock_camera import view_from
from tests.displays import texture

RATE = 10
ROOM = cv2.addWeighted(texture(4, 960, 360), 0.15, np.full((360, 960, 3), 170, np.uint8), 1, 0)


def walker(time):
    """Their head: in from the left, a long stand with a hand waving, and out to the right."""
    return np.interp(time, [0.5, 4.5, 10, 13], [200, 640, 640, 1100]), 70


def room(time):
    picture, (x, y) = ROOM.copy(), map(round, walker(time))
    cv2.circle(picture, (x, y), 17, (30, 40, 60), -1)
    cv2.rectangle(picture, (x - 32, y + 18), (x + 32, 340), (70, 40, 30), -1)
    for stripe in range(x - 24, x + 32, 16):
        cv2.line(picture, (stripe, y + 20), (stripe, 340), (140, 130, 130), 4)
    cv2.circle(picture, (x + 45, round(175 + 12 * np.sin(9 * time))), 8, (60, 90, 230), -1)
    return picture


@pytest.mark.parametrize("mind", [Attention, Follow])
def test_a_walker_is_held_by_the_head_and_kept_when_only_a_hand_moves(mind):
    robot = Robot(VirtualHead(view=0.3), attention=mind())
    times = np.arange(17 * RATE) / RATE
    track = footage.Track.of(robot, ((room(time), time) for time in times))
    heads = [np.array([walker(t)]) / (960, 360) if 3.5 < t < 11 else [] for t in times]
    assert track.holds(heads) == 1
    assert np.ptp(track.views[(times > 7) & (times < 10)], axis=0).max() < 0.01
    assert track.views[-1, 2] < 0.9  # it does not wait at the door


def test_following_works_on_a_head_that_turns_and_ends_at_home():
    class Servo(Head):
        place, aims = Angles(), []

        def angles(self, time):
            return self.place

        def turn(self, aim, time):
            self.aims.append(tuple(aim))
            self.place += (aim - self.place) * 0.6

        def stop(self):
            pass

    robot, misses = Robot(Servo(limits=Limits(pan=(-50, 50))), attention=Follow()), []
    for time in np.arange(12 * RATE) / RATE:
        world, pan = np.full((540, 720, 3), 190, np.uint8), min(12 * time - 15, 100)
        left = round(3 * (120 + pan))
        world[225:330, left - 12 : left + 12] = texture(2, 24, 105) // 3
        robot.step(view_from(world, *robot.head.place), time)
        misses.append(abs(robot.head.place - Angles(pan, 5)))
    assert max(misses[3 * RATE : 5 * RATE]) < 12
    assert np.abs(robot.head.aims).max() <= 50
    assert abs(robot.head.place) < 5
    assert robot.attention.state == State.REST


def test_a_ball_is_pursued_as_closely_with_the_map_for_people():
    scene = Scene(texture(1), 1)
    scene.add(lambda time: Angles(20 * time - 20, 5))
    robot = Robot(VirtualHead(), Detector(PEOPLE))
    steps = [robot.step(*frame) for frame in scene.frames(2)][30:]
    assert max(abs(step.camera.gaze - Angles(20 * step.time - 20, 5)) for step in steps) < 3


def starts(attention, scene, seconds):
    robot, frames = Robot(VirtualHead(), Detector(DEFAULTS), attention), scene.frames(seconds)
    return [t for picture, t in frames if robot.step(picture, t).sets_off]


def test_a_long_dwell_holds_against_one_new_mover_after_another():
    def darting(time):
        return Angles(12 * (-1) ** int(time / 0.7) + 15 * (time % 0.7), 0)

    def gaps(dwell):
        scene = Scene(wall(0), 0)
        scene.add(darting)
        return np.diff(starts(Attention(dwell), scene, 5))

    assert gaps(0.25).min() < 1
    assert gaps(2).min() >= 2


def test_it_quiets_down_in_a_scene_that_it_has_seen():
    robot, picture = Robot(VirtualHead(), Detector(DEFAULTS)), texture(2)
    times = np.array([t for t in np.arange(0, 80, 0.2) if robot.step(picture, t).sets_off])
    assert (times < 10).sum() > 8
    assert 1 <= (times > 60).sum() <= 2


@pytest.mark.parametrize(("pace", "trusted"), [(0, True), (3, False)])
def test_with_stabilize_the_angles_are_doubted_only_if_the_source_itself_moves(pace, trusted):
    robot, picture = Robot(VirtualHead(), Detector(DEFAULTS, stabilize=True)), texture(3)
    steps = [robot.step(np.roll(picture, pace * n, axis=1), n / 30) for n in range(60)]
    assert any(step.sets_off for step in steps)
    assert any(step.camera.adrift for step in steps) != trusted
