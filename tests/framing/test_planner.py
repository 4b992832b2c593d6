import itertools

import numpy as np
import pytest

from quatsal.framing import moves
from quatsal.framing.aspect import Aspect
from quatsal.framing.planner import plan
from quatsal.media.frame import Frame
from tests.framing.scenes import film, middles, seen

UPRIGHT = Aspect.of("9:16")


def path(*arguments, aspect=UPRIGHT, **options):
    return middles(box for _, box in plan(film(*arguments, **options), aspect))


def test_a_swaying_subject_gets_a_still_window():
    xs = path(lambda time: [(900 + 50 * np.sin(2 * time), 300, 1)], 10)[:, 0]
    assert np.ptp(xs) == 0
    assert xs[0] == pytest.approx(900, abs=30)


@pytest.mark.parametrize("rate", [2, 10, 60])
def test_a_walker_is_kept_in_view_by_one_smooth_pan(rate):
    def walker(time):
        return np.clip(200 + 150 * (time - 2), 200, 1100)

    xs = path(lambda time: [(walker(time), 300, 1)], 10, rate)[:, 0]
    assert abs(xs - walker(np.arange(len(xs)) / rate)).max() < 160
    assert np.diff(xs).min() >= 0
    coarse = xs[:: rate // 2]
    assert abs(np.diff(coarse, 2)).max() / 0.5**2 < 400


def test_the_window_jumps_on_the_very_frame_of_a_cut():
    xs = path(lambda time: [(300 if time < 0.7 else 500, 300, 1)], 2, cuts=[0.7])[:, 0]
    assert np.flatnonzero(np.diff(xs)).tolist() == [6]


@pytest.mark.parametrize(("lasting", "jumps"), [(1, 0), (6, 2)])
def test_only_a_lasting_change_of_subject_is_jumped_to(lasting, jumps):
    def speakers(time):
        second = 5 <= time < 5 + lasting
        return [(200, 300, 0.2 if second else 1), (1100, 300, 1 if second else 0.2)]

    steps = np.diff(path(speakers, 16)[:, 0])
    assert (abs(steps) > 600).sum() == np.count_nonzero(steps) == jumps


def test_a_zoomed_window_frames_one_subject_with_headroom():
    blobs = [(300, 250, 1), (1000, 550, 0.8)]
    x, y = path(lambda _: blobs, 2, aspect=Aspect.of("16:9", 3))[0]
    assert x == pytest.approx(300, abs=15)
    assert 15 < y - 250 < 50


def test_large_heads_are_not_halved_for_what_lies_between_them():
    blobs, heads = [(640, 500, 1), (500, 300, 0.2), (780, 300, 0.2)], [(300, 90, 260, 360)]
    heads.append((720, 90, 260, 360))
    frames = [(Frame(None, i / 10, i), seen(blobs, i / 10, heads=heads)) for i in range(30)]
    for _, (x, _, width, _) in plan(frames, UPRIGHT):
        shown = [np.ptp(np.clip([left, left + 260], x, x + width)) / 260 for left, *_ in heads]
        assert sorted(shown) == pytest.approx([0, 1], abs=0.05)


def test_a_blank_video_is_cropped_in_the_middle():
    assert (path(lambda _: [], 1) == (640, 360)).all()


def test_a_long_shot_is_planned_a_part_at_a_time_with_no_seam():
    def walker(time):
        return 640 + 450 * np.sin(time / 4)

    read = []
    frames = (read.append(1) or each for each in film(lambda t: [(walker(t), 300, 1)], 150))
    leads, boxes = zip(*((len(read) - f.index, b) for f, b in plan(frames, UPRIGHT)), strict=True)
    xs = middles(boxes)[:, 0]
    assert max(leads) <= 601
    assert abs(xs - walker(np.arange(1500) / 10)).max() < 170
    assert abs(np.diff(xs, 2)).max() <= 5


def test_no_path_is_cheaper_than_the_one_found():
    def cost(scores, places, window):
        speeds = np.diff(places)
        starts = (speeds[1:] != 0) & (speeds[1:] * speeds[:-1] <= 0)
        return (
            -moves.STEP * scores[np.arange(len(places)), places].sum()
            + moves._PER_WINDOW * abs(speeds).sum() / window
            + moves._PER_CHANGE * abs(np.diff(speeds, prepend=0)).sum() / (window * moves.STEP)
            + moves._START * (starts.sum() + (speeds[0] != 0))
        )

    random = np.random.default_rng(0)
    for _ in range(5):
        scores = 3 * random.random((5, 5))
        found, _ = moves.cheapest_path(scores, 8, (2, 0))
        every = (np.array([2, *rest]) for rest in itertools.product(range(5), repeat=4))
        assert cost(scores, found, 8) == pytest.approx(min(cost(scores, p, 8) for p in every))
