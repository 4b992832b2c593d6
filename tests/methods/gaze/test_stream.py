import pickle
from collections import defaultdict
from functools import cache

import cv2
import numpy as np
import pytest

from quatsal import Detector, Settings
from quatsal.algorithm import Moment
from quatsal.image.shrink import Shrunk, shrink
from quatsal.methods.gaze.fusion import Gaze
from quatsal.methods.gaze.network import Network
from tests import displays
from tests.reference import gaze as reference

GAZE = Settings(algorithm="gaze")
RATES = 10, 30, 60
scene = cache(displays.texture)


def with_disc(frame, x, y=335):
    return cv2.circle(frame.copy(), (round(x), y), 25, (0, 0, 255), -1)


def miss(result, x, y=335):
    return np.hypot(*np.subtract(result.peaks(1)[0][:2], (x, y)))


@pytest.mark.parametrize(
    "times",
    [
        [0, 0.1, 0.2, 0.31, 0.4, 0.47, 0.52, 0.6],
        [0, 0.1, 0.27, 0.31, 0.35, 0.39, 0.43, 0.47, 0.7, 0.74, 0.97, 1.01, 1.35],
    ],
    ids=["slow", "brisk at times"],
)
def test_a_stream_matches_the_oracle(exact_network, times):
    model, memory, frames, found = Gaze(GAZE, (24, 32)), None, [], []
    for n, time in enumerate(times):
        picture = np.roll(with_disc(scene(1), 100 + 200 * time) if n > 3 else scene(1), 3 * n, 0)
        motion = np.zeros((24, 32), np.float32)
        motion[10:16, 2 * n : 3 * n] = 0.1
        model.picture = at = Shrunk(picture)
        raw, memory = model.advance(at[24, 32], Moment(time, motion, False), memory)
        found.append(raw)
        frames.append((time, at[24, 32].astype(float), at[128, 192], motion.astype(float)))
    for raw, expected in zip(found, reference.stream(frames), strict=True):
        np.testing.assert_allclose(raw, expected, rtol=0.02, atol=1e-4 * expected.max())


@pytest.mark.parametrize("rate", [*RATES, 24])
@pytest.mark.parametrize(("seed", "entry"), [(0, 0.61), (1, 0.7), (2, 0.8), (3, 0.31)])
def test_a_new_object_is_the_top_peak_within_150_ms(rate, seed, entry):
    detector, first = Detector(GAZE), int(np.ceil(entry * rate))
    for n in range(first + int(0.149 * rate) + 1):
        result = detector(scene(seed) if n < first else with_disc(scene(seed), 140), time=n / rate)
    assert miss(result, 140) < 30


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("speed", [100, 400])
def test_heat_stays_on_a_mover(rate, speed):
    detector = Detector(GAZE)
    for n in range(round(1.2 * rate)):
        x = 80 + speed * n / rate
        result = detector(with_disc(scene(4), x), time=n / rate)
        if n > 0.5 * rate:
            assert miss(result, x) < 40
            assert result.at(x - 80, 335) < 0.3


def test_the_frame_rate_hardly_matters():
    def last(rate):
        detector = Detector(GAZE)
        for n in range(rate + 1):
            result = detector(with_disc(scene(5), 100 + 150 * n / rate), time=n / rate)
        return result.grid.ravel()

    assert np.corrcoef([last(rate) for rate in RATES]).min() > 0.85


def test_the_first_frame_after_a_cut_owes_nothing_to_the_past():
    detector = Detector(GAZE)
    for n in range(11):
        detector(with_disc(scene(0), 100 + 5 * n), time=n / 30)
    result = detector(scene(1), time=11 / 30)
    assert result.cut
    np.testing.assert_array_equal(result.grid, Detector(GAZE)(scene(1), time=0).grid)


def test_a_copy_a_pause_and_a_still_in_between_change_nothing():
    steady, disturbed = Detector(GAZE), Detector(GAZE)
    for n in range(12):
        frame = with_disc(scene(2), 100 + 8 * n)
        disturbed(frame, time=n / 30)
        disturbed(scene(3))
        if n % 4 == 0:
            disturbed = pickle.loads(pickle.dumps(disturbed))
        expected = steady(frame, time=n / 30).grid
        np.testing.assert_array_equal(disturbed(frame, time=n / 30).grid, expected)


@pytest.mark.parametrize(("flickers", "most"), [(False, 4), (True, 8)])
def test_the_network_runs_on_few_frames_and_whole_only_on_the_first(monkeypatch, flickers, most):
    begun, concluded, begin, conclude = [], [], Network.begin, Network.conclude
    monkeypatch.setattr(Network, "begin", lambda *given: begun.append(n) or begin(*given))
    monkeypatch.setattr(Network, "conclude", lambda *given: concluded.append(n) or conclude(*given))
    detector, random = Detector(GAZE), np.random.default_rng(0)
    for n in range(60):
        detector(with_disc(scene(0), random.uniform(0, 640) if flickers else 100), time=n / 60)
    assert 4 <= len(concluded) <= len(begun) <= most
    assert set(begun) & set(concluded) == {0}


def test_motion_draws_the_peak_in_a_busy_scene_unless_switched_off():
    def hits(weight):
        count = 0
        for seed in range(20):
            detector = Detector(GAZE, motion=weight)
            for n in range(12):
                frame = scene(seed).copy()
                frame[300:370, 100 + 6 * n : 170 + 6 * n] = scene(seed)[100:170, 400:470]
                result = detector(frame, time=n / 30)
            count += miss(result, 200) < 60
        return count

    assert hits(0) <= 3
    assert hits(1) >= 16
    assert hits(1e300) >= 15


def test_a_blank_wall_has_no_peaks_in_any_frame():
    detector = Detector(GAZE)
    for n, frame in enumerate(displays.wall(0, "jpeg", 5)):
        assert detector(frame, time=n / 10).peaks(3) == []


def test_a_scale_that_keeps_the_cells_keeps_the_input_which_the_memory_is_compared_with():
    seen = defaultdict(set)
    for scale in np.arange(0.9, 1.1, 0.01):
        model = Gaze(GAZE, (round(48 * scale), round(64 * scale)))
        model.picture = Shrunk(scene(0))
        model(shrink(scene(0), model.shape), None)
        seen[model.shape].update(model.picture)
    assert len(seen) > 1
    assert {len(shapes) for shapes in seen.values()} == {1}
