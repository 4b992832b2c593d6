import numpy as np
import pytest

from quatsal import Detector
from tests import displays

WORLD = displays.texture(8, 1400, 700)
BACKGROUND = np.ascontiguousarray(WORLD[:480, :640] // 2)


def scene(x, background=BACKGROUND):
    frame = background.copy()
    frame[200:250, round(x) : round(x) + 50] = 250
    return frame


def play(detector, frames, rate=30):
    return [detector(frame, time=index / rate) for index, frame in enumerate(frames)]


def warmed(**settings):
    """A detector that has watched an object move, up to time 0.3."""
    detector = Detector(**settings)
    assert play(detector, [scene(100 + 10 * i) for i in range(10)])[-1].motion.any()
    return detector


def test_motion_is_the_change_in_luma():
    black = np.zeros((480, 640, 3), np.uint8)
    lit = black.copy()
    lit[100:120, 300:330, 1] = 255
    expected = np.zeros((48, 64))
    expected[10:12, 30:33] = 0.587
    np.testing.assert_allclose(play(Detector(), [black, lit])[1].motion, expected, atol=1e-6)


@pytest.mark.parametrize("rate", [5, 30, 120, 1000])
def test_a_fast_object_leaves_no_ghost(rate):
    count = round(0.6 * rate)
    result = play(
        Detector(), [scene(550 - 800 * (count - i) / rate) for i in range(count + 1)], rate
    )[-1]
    assert result.motion[20:25, 55:60].min() > 0.3
    assert not result.motion[:, :55].any()
    assert 540 < result.peaks(1)[0].x < 610


def test_a_slow_object_moves_as_much_at_any_frame_rate():
    sums = [
        play(Detector(), [scene(100 + 30 * i / rate) for i in range(rate + 1)], rate)[
            -1
        ].motion.sum()
        for rate in (10, 30, 60, 240)
    ]
    assert sums[0] > 1
    assert sums == pytest.approx([sums[0]] * 4)


@pytest.mark.parametrize("algorithm", ["qdct", "dct", "sr"])
def test_sensor_noise_is_not_motion(algorithm):
    random = np.random.default_rng(0)
    frames = [displays.with_noise(BACKGROUND, 8, random) for _ in range(6)]
    detector = Detector(algorithm=algorithm)
    assert (play(detector, frames)[-1].grid == detector(frames[-1]).grid).all()


@pytest.mark.parametrize(
    ("frame", "time"),
    [(scene(400), 0.2), (scene(400), 2.4), (scene(400)[:400], 0.35), (displays.texture(9), 0.35)],
    ids=["earlier time", "gap", "other size", "cut"],
)
def test_what_clears_the_history(frame, time):
    detector = warmed()
    assert not detector(frame, time=time).motion.any()
    assert not detector(frame, time=time + 0.03).motion.any()


def test_reset_clears_the_history_and_a_still_leaves_it_alone():
    detector = warmed()
    assert not detector(displays.texture(9)).motion.any()
    assert (detector(scene(200), time=1 / 3).grid == warmed()(scene(200), time=1 / 3).grid).all()
    detector.reset()
    assert not detector(scene(400), time=0.4).motion.any()


def test_the_same_time_recomputes_with_the_motion_that_the_frame_had():
    detector = warmed(motion=0)
    detector.configure(motion=1, algorithm="eigenpqft")
    expected = warmed(algorithm="eigenpqft")(scene(190), time=0.3)
    for _ in range(3):
        np.testing.assert_allclose(detector(scene(190), time=0.3).grid, expected.grid, atol=1e-5)
    detector.configure(size=(32, 24))
    assert detector(scene(190), time=0.3).motion.mean() == pytest.approx(expected.motion.mean())


def test_motion_alone_can_be_viewed():
    detector = warmed(weights=(0, 0, 0))
    assert detector(scene(200), time=1 / 3).peaks(1)[0][:2] == pytest.approx((225, 225), abs=35)
    assert not detector(scene(200)).grid.any()


@pytest.mark.parametrize("step", [4, 25, 70, 130])
def test_a_pan_is_not_a_cut(step):
    frames = [WORLD[i * step // 4 :, i * step :][:480, :640] for i in range(5)]
    assert all(result.motion.any() for result in play(Detector(stabilize=False), frames)[1:])


def panned(i, step):
    x, y = round(i * step), round(i * step / 3)
    return WORLD[y : y + 480, x : x + 640], np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])


@pytest.mark.parametrize("size", [(64, 48), (96, 72)])
@pytest.mark.parametrize("step", [1.5, 7, 15, 36])
@pytest.mark.parametrize("way", ["stabilize", "pose"])
def test_the_cameras_own_movement_is_not_motion(way, step, size):
    plain, steady = (
        Detector(size=size, stabilize=False),
        Detector(size=size, stabilize=way == "stabilize"),
    )
    for i in range(12):
        view, pose = panned(i, step)
        frame = scene(500 - 20 * i, view)
        before = plain(frame, time=i / 30).motion
        after = steady(frame, time=i / 30, pose=pose if way == "pose" else None).motion
    band = np.s_[size[1] * 19 // 48 : size[1] * 26 // 48]
    assert after[band].max() > 0.2
    elsewhere = np.s_[: size[1] * 9 // 48]
    assert after[elsewhere].sum() < 0.1 * before[elsewhere].sum()


@pytest.mark.parametrize(
    "background", [BACKGROUND, np.full_like(BACKGROUND, 90)], ids=["busy", "blank"]
)
def test_a_large_object_before_a_still_camera_keeps_its_motion(background):
    frames = [background.copy() for _ in range(8)]
    for i, frame in enumerate(frames):
        frame[50:430, 60 + 12 * i : 380 + 12 * i] = WORLD[300:680, 900:1220]
    steady, plain = (play(Detector(stabilize=on), frames)[-1].motion for on in (True, False))
    assert plain.sum() > 30
    np.testing.assert_allclose(steady, plain, atol=0.02)
