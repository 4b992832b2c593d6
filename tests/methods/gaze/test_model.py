import pickle

import cv2
import numpy as np
import pytest

from fitting.data import split
from quatsal import Detector, Settings
from quatsal.evaluation import evaluate
from quatsal.image.shrink import shrink
from quatsal.methods.gaze.fusion import Gaze
from tests import displays
from tests.reference import gaze as reference

GAZE = Settings(algorithm="gaze")


@pytest.mark.parametrize("grid", [(48, 64), (64, 48)])
@pytest.mark.parametrize("moving", [False, True])
def test_the_map_matches_the_oracle(grid, moving):
    model = Gaze(GAZE, grid)
    rgb = shrink(displays.texture(1), model.shape)
    motion = np.zeros(grid, np.float32)
    motion[10:16, 30:40] = np.random.default_rng(0).uniform(0, 0.3, (6, 10))
    found = model(rgb, motion.repeat(3, 0).repeat(3, 1) if moving else None)
    expected = reference.gaze(rgb, motion if moving else None)
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=1e-4 * expected.max())


@pytest.mark.parametrize("kind", displays.POP_OUTS)
def test_the_odd_one_out_wins(kind):
    detector = Detector(GAZE)
    assert max(displays.miss(detector, kind, seed) for seed in range(30)) < 40


def test_motion_draws_the_peak_in_a_busy_scene_unless_switched_off():
    def hits(weight):
        count = 0
        for seed in range(6):
            detector, scene = Detector(GAZE, motion=weight), displays.texture(seed)
            for n in range(12):
                frame = scene.copy()
                frame[300:370, 100 + 6 * n : 170 + 6 * n] = scene[100:170, 400:470]
                result = detector(frame, time=n / 30)
            x, y, _ = result.peaks(1)[0]
            count += np.hypot(x - 200, y - 335) < 60
        return count

    assert hits(0) <= 2
    assert hits(1) >= 5
    assert hits(1e300) == 6


@pytest.mark.parametrize("codec", [None, "jpeg", "h264"])
def test_a_blank_wall_has_no_peaks(codec):
    assert Detector(GAZE)(displays.wall(0, codec)[0]).peaks(3) == []


def test_the_wall_around_an_object_stays_dark():
    frame = displays.wall(1, "jpeg")[0]
    frame[60:140, 480:560] = displays.texture(0)[:80, :80]
    grid = Detector(GAZE)(frame).grid
    assert grid[6:14, 48:56].max() == 1
    assert max(grid[24:].max(), grid[:, :38].max()) < 0.1


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("center_bias", [False, True])
def test_a_constant_frame_gives_zeros(level, center_bias):
    frame = np.full((30, 40, 3), level, np.uint8)
    assert not Detector(GAZE, center_bias=center_bias)(frame).grid.any()


def middle_over_rim(settings):
    """The mean raw map of scenes rolled to every offset, so that no place has other content."""
    model, random = Gaze(settings, (48, 64)), np.random.default_rng(0)
    total = np.zeros((48, 64))
    for seed in range(8):
        rgb = shrink(displays.texture(seed), model.shape)
        for place in np.ndindex(6, 8):
            raw = model(
                np.roll(rgb, 24 * np.array(place) + random.integers(24, size=2), (1, 2)), None
            )
            total += raw / raw.mean()
    rim = np.ones(total.shape, bool)
    rim[6:-6, 8:-8] = False
    return total[12:-12, 16:-16].mean() / total[rim].mean()


def test_the_middle_is_favoured_only_on_request():
    assert 0.8 < middle_over_rim(GAZE) < 1.2
    assert middle_over_rim(GAZE.replace(center_bias=True)) > 3


def test_of_two_equal_things_the_central_one_is_not_preferred():
    detector, ratios = Detector(GAZE), []
    for seed in range(5):
        for x, y in (80, 80), (560, 80), (80, 400), (560, 400), (320, 80), (80, 240):
            frame = np.full((480, 640, 3), 128, np.uint8)
            for left, top in (x - 30, y - 30), (290, 210):
                frame[top : top + 60, left : left + 60] = displays.texture(seed, 60, 60)
            result = detector(frame)
            ratios.append(result.at(320, 240) / result.at(x, y))
    assert 0.8 < np.median(ratios) < 1.25


@pytest.mark.parametrize(
    "changes",
    [
        {"size": (128, 96)},
        {"size": (64, 36)},
        {"size": (33, 47)},
        {"size": (1024, 768)},
        {"scales": (1, 2)},
        {"scales": (0.5, 1.2), "center_bias": True},
    ],
)
@pytest.mark.parametrize("portrait", [False, True])
def test_any_grid_finds_a_lone_object(changes, portrait):
    frame = np.full((640, 480, 3) if portrait else (480, 640, 3), 128, np.uint8)
    cv2.circle(frame, (150, 330), 20, (0, 0, 255), -1)
    x, y, _ = Detector(GAZE, **changes)(frame).peaks(1)[0]
    assert np.hypot(x - 150, y - 330) < 25


@pytest.mark.parametrize("changes", [{"size": (1, 1)}, {"size": (1024, 1)}, {"scales": (0.1,)}])
def test_extreme_grids_give_valid_maps(changes):
    detector = Detector(GAZE, **changes)
    for n in range(3):
        grid = detector(np.roll(displays.texture(0), 9 * n, 1), time=n / 10).grid
        assert ((grid >= 0) & (grid <= 1)).all()


def test_colour_settings_have_no_effect_and_a_copy_agrees():
    frame, detector = displays.texture(2), Detector(GAZE)
    expected = detector(frame).grid
    for other in (
        Detector(GAZE, color_space="lab", weights=(1, 0, 0)),
        pickle.loads(pickle.dumps(detector)),
    ):
        np.testing.assert_array_equal(other(frame).grid, expected)


def test_it_beats_qdct_on_photographs_left_out_of_the_fit(data):
    found = evaluate(
        split("osie", held_out=True), [GAZE, Settings()], metrics=["shuffled_auc"], references=False
    )
    gaze, qdct = (result.scores["shuffled_auc"].mean for result in found.results)
    assert gaze > max(0.84, qdct + 0.11)
