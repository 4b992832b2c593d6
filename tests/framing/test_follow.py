from dataclasses import replace

import numpy as np
import pytest

from quatsal.framing.aspect import Aspect
from quatsal.framing.follower import Follower
from quatsal.framing.live_crop import LiveCrop
from quatsal.framing.scene import Scene, Sight
from tests.framing.scenes import film, middles, seen


def path(*arguments, **options):
    follow = LiveCrop(Aspect.of("16:9", 2))
    return middles(follow(result) for _, result in film(*arguments, **options))


def test_a_swaying_subject_is_held_still_with_headroom():
    places = path(lambda time: [(800 + 40 * np.sin(2 * time), 300, 1)], 8)
    assert np.ptp(places, axis=0).tolist() == [0, 0]
    assert places[0, 0] == pytest.approx(800, abs=20)
    assert 20 < places[0, 1] - 300 < 90


@pytest.mark.parametrize("rate", [10, 30, 60])
def test_a_walker_is_followed_and_the_window_comes_to_rest(rate):
    def walker(time):
        return np.clip(350 + 150 * (time - 1), 350, 900)

    xs = path(lambda time: [(walker(time), 300, 1)], 10, rate)[:, 0]
    assert abs(xs - walker(np.arange(len(xs)) / rate)).max() < 220
    assert abs(np.diff(xs)).max() * rate < 450
    assert np.ptp(xs[-2 * rate :]) == 0


@pytest.mark.parametrize(("lasting", "ends_at"), [(0.6, 350), (10, 930)])
def test_only_a_lasting_rival_takes_over(lasting, ends_at):
    def pair(time):
        return [(350, 300, 1), (930, 300, 3 if 4 <= time < 4 + lasting else 0.5)]

    xs = path(pair, 12)[:, 0]
    assert (xs.max(), xs[-1]) == pytest.approx((ends_at, ends_at), abs=60)


def test_it_goes_home_when_nobody_is_there():
    places = path(lambda time: [(950, 250, 1)] * (time < 2), 10)
    assert places[0, 0] > 900
    assert places[-1] == pytest.approx((640, 360), abs=30)


def test_with_no_subject_it_leans_towards_a_crowd_until_that_is_gone():
    crowd = [(x, y, 1) for x in range(760, 1200, 140) for y in range(150, 600, 140)]
    follow = Follower(640 + 360j)
    follow.reset(640 + 360j)
    sight, window = Sight(640 + 360j, 1280 + 720j), 320 + 180j
    results = film(lambda time: crowd * (time < 3), 12)
    xs = [follow(result, result.time, sight, window, sight).real for _, result in results]
    assert follow.subject.changes == 0
    assert 800 < xs[30] < 970
    assert xs[-1] == pytest.approx(640, abs=15)


def test_it_is_right_at_once_after_a_cut():
    xs = path(lambda time: [(350 if time < 1 else 900, 300, 1)], 2, cuts=[1])[:, 0]
    assert xs[9:11] == pytest.approx((350, 900), abs=20)


def robot_path(results):
    """The middle of a window that is the whole frame, and may go anywhere."""
    follow, whole = Follower(640 + 360j), Sight(640 + 360j, 1280 + 720j)
    follow.reset(whole.middle)
    anywhere = Sight(whole.middle, 10 * whole.size)
    return np.array([follow(each, each.time, whole, whole.size, anywhere) for each in results])


@pytest.mark.parametrize("heads", [[], [(1000, 0, 200, 45)]])
def test_it_looks_up_at_a_chin_that_draws_no_attention(heads):
    desk = [seen([(640, 500, 1)], n / 10, heads=heads) for n in range(8)]
    end = robot_path(replace(each, _motion=None) for each in desk)[-1]
    assert (end.real > 660 and end.imag < 280) if heads else end == 640 + 360j


@pytest.mark.parametrize(
    ("heads", "kept"), [([(540, 150, 200, 200)], True), ([], False), (None, True)]
)
def test_what_moved_on_the_spot_is_let_go_if_it_is_known_to_have_no_head(heads, kept):
    follow, whole = Follower(640 + 360j), Sight(640 + 360j, 1280 + 720j)
    follow.reset(whole.middle)
    for n in range(30):
        motion = np.zeros((48, 64), np.float32)
        motion[10:40, 26:38] = 0.3 * (n < 6)
        blobs = [(x, 250, 1) for x in (150, 640, 1130)]
        result = replace(seen(blobs, n / 10, heads=heads or []), _motion=motion)
        result = replace(result, _faces=None) if heads is None else result
        follow(result, n / 10, whole, whole.size, whole)
    assert (follow.subject.changes, follow.subject.place is not None) == (1, kept)


@pytest.mark.parametrize(("heads", "above"), [([], True), ([(560, 90, 160, 180)], False)])
def test_a_figure_that_the_frame_cuts_off_has_its_head_above_unless_one_is_seen(heads, above):
    motion, whole = np.zeros((48, 64), np.float32), Sight(640 + 360j, 1280 + 720j)
    motion[:40, 26:38] = 0.3
    result = replace(seen([(640, 200, 1)], 0.0, heads=heads), _motion=motion)
    (figure,) = Scene(result, whole, whole.size, 0j).figures
    assert (figure.head.imag < 0) == above


def test_a_face_in_view_comes_before_a_chin_at_the_edge():
    heads = [(200, 200, 200, 200), (1000, 0, 200, 45)]
    assert robot_path(seen([(300, 300, 1)], n / 10, heads=heads) for n in range(8))[-1].real < 600
