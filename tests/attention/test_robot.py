"""The whole loop. The benchmark runs the same trials on 100 scenes with photographs."""

import numpy as np
import pytest

from quatsal import Detector
from quatsal.attention import DEFAULTS, Angles, Attention, Limits, Robot, State, VirtualHead
from quatsal.attention.inhibition import Inhibition
from quatsal.errors import QuatsalError
from quatsal.registry import ALGORITHMS
from rigs import robot_scenes as trials
from rigs.robot_scenes import Scene, wall
from tests.displays import texture


def robot(head=None, **settings):
    return Robot(head or VirtualHead(), Detector(DEFAULTS, **settings))


def scene_of(*paths, background=None):
    scene = Scene(wall(0) if background is None else background, 0)
    for path in paths:
        scene.add(path if callable(path) else lambda _, path=path: path)
    return scene


def steps(robot, scene, seconds):
    return [robot.step(*frame) for frame in scene.frames(seconds)]


def faced(steps, place):
    return [step.time for step in steps if abs(step.camera.gaze - place) < 3]


@pytest.mark.parametrize("seed", range(3))
def test_the_targets(seed):
    assert trials.reaction(robot(), Scene(texture(seed), seed)) <= 0.2
    assert trials.pursuit_error(robot(), Scene(texture(seed), seed)) <= 3
    seconds, swings = trials.exploration(robot(), Scene(texture(seed), seed))
    assert seconds <= 10
    assert swings == 0
    assert trials.restlessness(robot(), Scene(wall(seed), seed)) == 0


def test_it_rests_before_a_wall_compressed_or_not():
    plain = list(scene_of().frames(1.2))
    for frames in (plain, trials.compressed(plain, 35)):
        machine = robot()
        assert {machine.step(*frame).state for frame in frames} == {State.REST}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_finds_a_ball_and_follows_it(algorithm):
    def ball(time):
        return Angles(20 * max(time - 0.6, 0) - 15, 5)

    last = steps(robot(algorithm=algorithm), scene_of(ball), 1.8)[-1]
    assert last.state == State.PURSUIT
    assert abs(last.camera.gaze - ball(last.time)) < 3


@pytest.mark.parametrize("size", ["50x38", "128x96"])
def test_other_grids(size):
    assert trials.pursuit_error(robot(size=size), Scene(texture(1), 1)) <= 3


def test_it_keeps_to_the_middle_of_a_large_plain_thing():
    def ball(time):
        return Angles(10 * time - 10, 0)

    scene = Scene(wall(0), 0, width=13, gray=250)
    scene.add(ball)
    assert all(
        abs(step.camera.gaze - ball(step.time)) < 2 for step in steps(robot(), scene, 2)[30:]
    )


def test_it_follows_a_small_grey_mover():
    assert trials.pursuit_error(robot(), Scene(texture(0), 0, width=2, gray=200)) <= 3


def test_it_keeps_to_a_grey_ball_whose_leading_edge_vanishes_into_its_background():
    def ball(time):
        return Angles(20 * time - 25, 0)

    background = np.full((480, 640, 3), 60, np.uint8)
    background[:, 355:385] = 180
    scene = Scene(background, 0, width=11, gray=180)
    scene.add(ball)
    seen = steps(robot(), scene, 2.5)[30:]
    assert max(abs(step.camera.gaze - ball(step.time)) for step in seen) < 4


def test_its_own_saccades_are_not_taken_for_motion():
    states = [step.state for step in steps(robot(), scene_of(background=texture(5)), 4)]
    assert states.count(State.SACCADE) > 20
    assert State.PURSUIT not in states


def test_it_goes_back_for_what_it_saw_and_waits_before_a_second_look():
    left, right = Angles(-24, 0), Angles(24, 5)
    seen = steps(robot(VirtualHead(limits=Limits(tilt=(0, 5)))), scene_of(left, right), 9)
    for place in (left, right):
        gaps = np.diff(faced(seen, place))
        assert gaps[gaps > 0.05].min() > 1


def test_it_finds_what_lies_beyond_the_first_view():
    beyond = Angles(40, -32)
    seen = steps(robot(), scene_of(Angles(-15, 0), Angles(0, 12), beyond), 8)
    assert not seen[0].camera.sees(beyond)
    assert any(step.target and abs(step.target - beyond) < 3 for step in seen)


def test_of_two_movers_it_keeps_to_one_but_a_newcomer_draws_it():
    def upper(time):
        return Angles(10 * time - 15, 9)

    def lower(time):
        return Angles(10 * time - 15, -9)

    both = steps(robot(), scene_of(upper, lower), 2)[15:]
    assert len({step.target.tilt > 0 for step in both}) == 1
    late = steps(robot(), scene_of(upper, lambda time: lower(time) if time > 1.5 else None), 1.75)
    assert late[-10].target.tilt > 0 > late[-1].target.tilt


def test_it_tires_of_a_flicker():
    lamp, other = Angles(-10, 0), Angles(12, 0)
    seen = steps(robot(), scene_of(lambda time: lamp if time * 7 % 1 < 0.5 else None, other), 7)
    assert max(faced(seen, other)) > 2


def test_it_rests_when_the_mover_has_gone():
    seen = steps(robot(), scene_of(lambda time: Angles(15 * time, 0) if time < 1 else None), 3.5)
    assert seen[25].state == State.PURSUIT
    assert seen[-1].state == State.REST
    assert seen[-1].camera.gaze == seen[-25].camera.gaze


def test_with_no_weight_on_motion_nothing_is_pursued():
    seen = steps(robot(motion=0), scene_of(lambda time: Angles(15 * time, 0)), 1)
    assert State.PURSUIT not in {step.state for step in seen}


def test_no_command_passes_the_limits():
    head, aims = VirtualHead(limits=Limits((-5, 8), (-3, 2))), []
    head.turn = lambda aim, time: aims.append(tuple(aim))
    steps(robot(head), scene_of(lambda time: trials.toward(3 * time) * 15), 2.5)
    assert np.min(aims, axis=0).tolist() == [-5, -3]
    assert np.max(aims, axis=0).tolist() == [8, 2]


@pytest.mark.parametrize("mishap", ["exception", "interrupt", "link"])
def test_the_head_stops(mishap):
    machine, goal = robot(), Angles(25, 0)
    head, picture = machine.head, next(scene_of(goal).frames(1))[0]
    assert machine.step(picture, 0).state == State.SACCADE
    if mishap == "exception":
        with pytest.raises(QuatsalError):
            machine.step(picture.astype(complex), 0.03)
    elif mishap == "interrupt":
        with pytest.raises(KeyboardInterrupt), machine:
            raise KeyboardInterrupt
    else:
        head.see = lambda picture, time: (picture, None)
        assert machine.step(picture, 0.03).state == State.STOPPED
    assert head.angles(1) == Angles()


@pytest.mark.parametrize(("pause", "stopped"), [(0.1, False), (2.5, True)])
def test_after_a_gap_in_the_frames_the_head_is_stopped_before_it_turns_again(pause, stopped):
    machine, calls = robot(), []
    picture = next(scene_of(Angles(25, 0)).frames(1))[0]
    machine.head.angles = lambda time: Angles()
    machine.head.turn = lambda aim, time: calls.append("turn")
    machine.head.stop = lambda: calls.append("stop")
    machine.step(picture, 0)
    target, calls[:] = machine.attention.target, []
    machine.step(picture, pause)
    assert calls == ["stop"] * stopped + ["turn"]
    assert (machine.attention.target is not target) == stopped


def test_odd_sizes_repeated_times_and_changing_grids():
    machine, random = robot(), np.random.default_rng(0)
    for number, shape in enumerate([(1, 1), (2, 300), (300, 2), (90, 60), (90, 60), (60, 90)] * 3):
        machine.detector.configure(size=((64, 48), (1, 1), (7, 3))[number // 6])
        for time in (number / 10, number / 10, number / 10 + 0.05):
            step = machine.step(random.integers(0, 256, (*shape, 3), np.uint8), time)
            left, top = machine.head.corner
            assert min(left, top) >= 0
            assert step.view.shape[1::-1] == step.camera.size


def test_inhibition_is_local_and_decays():
    inhibition = Inhibition(radius=5, decay=2)
    inhibition.mark(Angles(10, -10), 1)
    assert inhibition.at([10, 15, 30], -10, 3) == pytest.approx([np.exp(-1), np.exp(-2), 0])


def test_a_longer_dwell_means_fewer_saccades():
    def saccades(dwell):
        machine = Robot(VirtualHead(), Detector(DEFAULTS), Attention(dwell=dwell))
        return len({step.target for step in steps(machine, scene_of(background=texture(2)), 3)})

    assert saccades(2) <= 2 < saccades(0.2)
