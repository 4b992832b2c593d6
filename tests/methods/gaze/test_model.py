import cv2
import numpy as np
import pytest

from fitting.data import split
from quatsal import Detector, Settings
from quatsal.evaluation import evaluate
from quatsal.image.shrink import Shrunk
from quatsal.methods.gaze.fusion import Gaze
from tests import displays
from tests.reference import gaze as reference

GAZE = Settings(algorithm="gaze")


@pytest.mark.parametrize(
    ("size", "grid", "seen"),
    [
        ((640, 480), (48, 64), (224, 304)),
        ((640, 360), (48, 64), (192, 352)),
        ((400, 600), (64, 48), (320, 208)),
    ],
)
def test_a_still_matches_the_oracle(request, size, grid, seen):
    model = Gaze(GAZE, grid)
    model.picture = Shrunk(displays.texture(1, *size))
    expected = reference.still(model.picture[grid].astype(float), model.picture[seen])
    found = model(model.picture[grid], None)
    np.testing.assert_allclose(found / found.mean(), expected / expected.mean(), 0.08, 0.01)
    request.getfixturevalue("exact_network")
    found = model(model.picture[grid], None)
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=1e-4 * expected.max())


@pytest.mark.parametrize("kind", displays.POP_OUTS)
def test_the_odd_one_out_wins(kind):
    detector = Detector(GAZE)
    assert max(displays.miss(detector, kind, seed) for seed in range(30)) < 40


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


def middle_over_rim(settings, time):
    """The mean map of scenes rolled to every offset, so that no place has other content."""
    detector, random = Detector(settings), np.random.default_rng(0)
    total = np.zeros((48, 64))
    for seed in range(6):
        scene = displays.texture(seed, 320, 240)
        for place in np.ndindex(3, 4):
            detector.reset()
            rolled = np.roll(scene, 80 * np.array(place) + random.integers(80, size=2), (0, 1))
            grid = detector(rolled, time=time).grid
            total += grid / grid.mean()
    rim = np.ones(total.shape, bool)
    rim[6:-6, 8:-8] = False
    return total[12:-12, 16:-16].mean() / total[rim].mean()


@pytest.mark.parametrize("time", [None, 0])
def test_the_middle_is_favoured_only_on_request(time):
    assert 0.8 < middle_over_rim(GAZE, time) < 1.2
    assert middle_over_rim(GAZE.replace(center_bias=True), time) > 3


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


@pytest.mark.parametrize("time", [None, 0])
def test_the_colour_settings_steer_what_pops_out(time):
    frame = np.full((480, 640, 3), 128, np.uint8)
    for x, y in np.ndindex(7, 5):
        # Red and this green are equally bright.
        color = (40, 40, 200) if (x, y) == (1, 3) else (40, 122, 40)
        cv2.circle(frame, (80 + 80 * x, 80 + 80 * y), 14, color, -1)

    def lead(**changes):
        result = Detector(GAZE, **changes)(frame, time=time)
        return result.at(160, 320) / result.grid[:, 24:].max()

    assert lead() > 2 * lead(weights=(1, 0, 0))
    # They differ in V, and not in blue.
    assert lead(weights=(0, 0, 1)) > 2 * lead(weights=(0, 0, 1), color_space="rgb")


def test_it_beats_qdct_on_photographs_left_out_of_the_fit(data):
    found = evaluate(
        split("osie", held_out=True), [GAZE, Settings()], metrics=["shuffled_auc"], references=False
    )
    gaze, qdct = (result.scores["shuffled_auc"].mean for result in found.results)
    assert gaze > max(0.865, qdct + 0.13)
