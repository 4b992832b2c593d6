"""Cuts, flashes, a camera that moves, and one that is slow."""

import pickle
from itertools import islice

import cv2
import numpy as np
import pytest

from quatsal import Detector, open_source
from quatsal.image.shrink import shrink
from quatsal.motion import history
from quatsal.motion.matching import match
from quatsal.motion.warp import change
from tests import displays

WORLD = displays.texture(8, 1400, 700)
LENS = np.array([[550, 0, 320], [0, 550, 240], [0, 0, 1.0]])
TO_CELLS = np.array([[0.1, 0, -0.45], [0, 0.1, -0.45], [0, 0, 1]])
MOVES = {
    "shake": np.array([[1, 0, 2], [0, 1, -2], [0, 0, 1.0]]),
    "whip pan": np.array([[1, 0, -187], [0, 1, 33], [0, 0, 1.0]]),
    "turn": LENS @ cv2.Rodrigues(np.radians([0.3, 1.2, 0]))[0] @ np.linalg.inv(LENS),
    "roll": LENS @ cv2.Rodrigues(np.radians([0, 0, 0.8]))[0] @ np.linalg.inv(LENS),
    "zoom": LENS @ np.diag([1.015, 1.015, 1]) @ np.linalg.inv(LENS),
}


def view(homography=None):
    corner = np.array([[1, 0, -380], [0, 1, -110], [0, 0, 1.0]])
    return cv2.warpPerspective(
        WORLD, corner if homography is None else homography @ corner, (640, 480)
    )


def play(frames, interval=1 / 30):
    detector = Detector(stabilize=True)
    return [detector(frame, time=index * interval) for index, frame in enumerate(frames)]


def cuts(frames):
    return [index for index, result in enumerate(play(frames)) if result.cut]


def lit(frame, gain, offset=0):
    return cv2.convertScaleAbs(frame, alpha=gain, beta=offset)


def with_square(x):
    frame = view() // 2
    frame[200:250, x : x + 50] = 250
    return frame


@pytest.mark.parametrize("name", MOVES)
def test_the_cameras_step_is_measured_to_a_tenth_of_a_cell(name):
    cut, step = match(*(shrink(frame, (48, 64))[1] for frame in (view(), view(MOVES[name]))))
    places = np.array([[[24.0, 8], [56, 8], [32, 24], [24, 40], [56, 40]]])
    expected = cv2.perspectiveTransform(places, TO_CELLS @ MOVES[name] @ np.linalg.inv(TO_CELLS))
    assert not cut
    np.testing.assert_allclose(cv2.perspectiveTransform(places, step), expected, atol=0.1)


@pytest.mark.parametrize("name", ["shake", "turn", "roll", "zoom"])
def test_a_still_scene_keeps_its_peaks_before_a_moving_camera(name):
    frames = [view(np.linalg.matrix_power(MOVES[name], power)) for power in (0, 1, 2, 1, 2, 3, 4)]
    assert play(frames)[-1].peaks(1)[0][:2] == pytest.approx(
        Detector()(frames[-1]).peaks(1)[0][:2], abs=5
    )


def test_shaken_photographs_keep_their_peaks(data):
    random, moved = np.random.default_rng(1), 0
    for path in sorted((data / "gaze" / "toronto").glob("*/*.jpg"))[:20]:
        photograph = cv2.imread(str(path))
        frames = [photograph[y : y + 480, x : x + 640] for x, y in random.integers(0, 5, (12, 2))]
        shaken, still = play(frames)[-1].peaks(1)[0], Detector()(frames[-1]).peaks(1)[0]
        moved += np.hypot(shaken.x - still.x, shaken.y - still.y) > 20
    assert moved == 0


def test_a_pan_along_shelves_is_followed():
    random = np.random.default_rng(0)
    shelves = random.integers(0, 150, (24, 1, 1)) + random.integers(0, 100, (1, 12, 3))
    world = shelves.astype(np.uint8).repeat(20, axis=0).repeat(70, axis=1)
    assert not play([world[:, x : x + 640] for x in range(0, 60, 10)])[-1].motion.any()


def test_a_zoom_without_end_stays_still():
    """As from a car. The product of all its steps would overflow."""
    detector, frame = Detector(), np.full((48, 64, 3), 90, np.uint8)
    for i in range(200):
        zoom = 2.0**i
        pose = [[zoom, 0, 31.5], [0, zoom, 23.5], [0, 0, 1]]
        assert not detector(frame, i / 30, pose=pose).motion.any()
    frame[20:28, 28:36] = 250
    pose[0][0] = pose[1][1] = zoom * 1.01
    assert detector(frame, 200 / 30, pose=pose).motion[24, 32] == pytest.approx(160 / 255)


def test_a_still_camera_is_not_searched(monkeypatch):
    monkeypatch.setattr(history, "SETTLE", None)
    frames = [with_square(100 + 10 * i) / 255 for i in range(12)]
    assert play(frames)[-1].motion.any()


def test_change_forgives_edges_by_the_doubt_and_marks_what_was_not_seen():
    earlier = np.zeros((2, 12, 20), np.float32)
    earlier[:, :, 10:] = 1
    now = np.roll(earlier, 3, axis=2)
    now[1, 4:8, 5:9] = 0.5
    pose = np.array([[1, 0, 3.0], [0, 1, 0], [0, 0, 1]])
    found = change(now, pose, earlier, np.eye(3), unseen=9.0)[:, 1:-1, :-1]
    assert (found[..., :3] == 9).all()
    assert not found[0, :, 3:].any()
    assert found[1, 4:6, 6:8] == pytest.approx(0.5)
    pose[0, 2] = 3.6
    assert change(now, pose, earlier, np.eye(3))[0].max() > 0.2
    assert not change(now, pose, earlier, np.eye(3), doubt=0.6)[0].any()


@pytest.mark.parametrize("light", [(1.6, 0), (3, 40), (0, 255), (0.4, 0)], ids=str)
@pytest.mark.parametrize("length", [1, 3])
def test_a_flash_is_not_a_cut(light, length):
    frames = [with_square(100 + 10 * i) for i in range(12)]
    frames[5 : 5 + length] = [lit(frame, *light) for frame in frames[5 : 5 + length]]
    assert cuts(frames) == []


def test_cuts_to_another_scene_to_black_and_to_a_white_title():
    title = np.full((480, 640, 3), 255, np.uint8)
    cv2.putText(title, "The End", (130, 270), cv2.FONT_HERSHEY_DUPLEX, 3, (0, 0, 0), 12)
    shots = [view(), displays.texture(9), title, view() // 5, view() * 0, view()]
    assert cuts([shot for shot in shots for _ in range(15)]) == [15, 30, 45, 60, 75]


def test_a_dip_to_black_is_one_cut_if_another_scene_follows():
    def dip(after):
        return [lit(view() if i < 15 else after, min(abs(i - 15) / 12, 1)) for i in range(30)]

    assert cuts(dip(view())) == []
    assert cuts(dip(displays.texture(9))) == [16]


def test_real_footage_is_cut_where_it_was_spliced_and_nowhere_else(data):
    frames = []
    for name in "BasketballPass", "RaceHorsesD", "BQSquare", "BlowingBubbles", "Keiba", "BQMall":
        with open_source(data / "gaze" / "hevc" / f"{name}.avi") as source:
            frames += [cv2.resize(frame.image, (416, 240)) for frame in islice(source, 30)]
    assert cuts(frames) == [30, 60, 90, 120, 150]


@pytest.mark.parametrize("interval", [3, 10, 60])
def test_a_time_lapse_has_motion_until_it_has_a_gap(interval):
    detector = Detector()
    for i, beat in enumerate([0, 1, 2, 4, 5]):
        result = detector(with_square(100 + 80 * i), time=beat * interval)
        assert result.motion[20:25, 10 + 8 * i : 15 + 8 * i].all() == (i > 0)
    detector = pickle.loads(pickle.dumps(detector))
    assert not detector(with_square(500), time=20 * interval).motion.any()


def test_a_source_that_slows_down_regains_its_motion():
    detector = Detector()
    times = 0, 0.04, 0.08, 5, 10, 15
    moving = [detector(with_square(80 * i), time=t).motion.any() for i, t in enumerate(times)]
    assert moving == [False, True, True, False, True, True]
