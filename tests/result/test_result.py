import cv2
import numpy as np
import pytest
from scipy import ndimage

import quatsal
from quatsal import Detector
from tests import displays

BASE = Detector()(displays.texture(5))
Y, X = (np.mgrid[:48, :64] + 0.5) * 10 - 0.5


def blob(x, y, sigma=25):
    return np.exp(-((X - x) ** 2 + (Y - y) ** 2) / (2 * sigma**2))


def test_peaks_are_found_to_a_fraction_of_a_cell_best_first():
    result = BASE.with_grid(0.6 * blob(101.3, 402.8) + blob(447.7, 123.1))
    assert np.array(result.peaks(5))[:, :2] == pytest.approx(
        np.array([(447.7, 123.1), (101.3, 402.8)]), abs=0.3
    )
    assert len(result.peaks(1)) == 1
    assert result.peaks(0) == []


def test_a_plateau_is_one_peak_and_a_corner_stays_in_the_frame():
    grid = blob(0, 0)
    grid[20:22, 30:32] = 0.5
    assert [peak[:2] for peak in BASE.with_grid(grid).peaks()] == [(4.5, 4.5), (309.5, 209.5)]


def test_regions_have_boxes_areas_and_masses_in_frame_terms():
    grid = np.zeros((48, 64))
    grid[2:4, 50:53], grid[10:20, 5:9] = 1, 0.6
    large, small = BASE.with_grid(grid).regions()
    assert (large.box, large.area, large.mass) == ((50, 100, 40, 100), 4000, pytest.approx(0.8))
    assert (small.box, small.area, small.mass) == ((500, 20, 30, 20), 600, pytest.approx(0.2))
    assert len(BASE.with_grid(grid).regions(0.7)) == 1


def test_regions_and_peaks_of_noise_match_scipy():
    grid = np.random.default_rng(0).random((48, 64), np.float32)
    labels, count = ndimage.label(grid >= 0.65, np.ones((3, 3)))
    boxes = {
        (10 * x.start, 10 * y.start, 10 * (x.stop - x.start), 10 * (y.stop - y.start))
        for y, x in ndimage.find_objects(labels)
    }
    regions = BASE.with_grid(grid).regions(0.65)
    assert (len(regions), {region.box for region in regions}) == (count, boxes)
    tops = grid[grid == ndimage.maximum_filter(grid, 3)]
    assert [peak.value for peak in BASE.with_grid(grid).peaks(9999)] == sorted(tops, reverse=True)


def test_resized_and_at_are_bilinear():
    heat = BASE.resized()
    np.testing.assert_allclose(heat, cv2.resize(BASE.grid, (640, 480)), atol=1e-5)
    for x, y in (0, 0), (333, 127), (639, 479):
        assert BASE.at(x, y) == pytest.approx(heat[y, x], abs=1e-5)


def test_components_are_the_weighted_quaternion():
    red = np.full((48, 64, 3), (0, 0, 255), np.uint8)
    components = Detector(weights=(1, 2, 4))(red).components()
    assert components[:, 0, 0] == pytest.approx([0, 0.299 / 4, -0.147 / 2, 0.615])


@pytest.mark.parametrize("size", [(64, 48), (16, 12), (200, 150)])
@pytest.mark.parametrize("codec", [None, "jpeg", "h264"])
def test_nothing_stands_out_on_a_blank_wall(codec, size):
    detect = Detector(size=size)
    for index, frame in enumerate(displays.wall(3, codec, 4)):
        result = detect(frame, time=index / 30)
        assert (result.confidence, result.peaks(), result.regions()) == (0, [], [])
        assert (quatsal.overlay(frame, result) == frame).all()


def test_a_dim_room_still_has_peaks():
    dim = displays.with_noise(displays.texture(6) * 0.1, 3, np.random.default_rng(0))
    result = Detector()(dim)
    assert result.confidence > 0.9
    assert len(result.peaks(3)) == 3


def test_confidence_rises_smoothly_with_contrast():
    spot = cv2.resize(blob(300, 200, 12), (640, 480))
    ramp = np.linspace(0.4, 0.6, 640)
    values = [Detector()(ramp + spot * level / 255).confidence for level in np.arange(1, 14, 0.2)]
    assert (values[0], values[-1]) == (0, 1)
    assert 0 <= np.diff(values).min() < np.diff(values).max() < 0.2


def test_a_result_says_little_and_shows_itself():
    image = np.full((480, 640, 3), 128, np.uint8)
    assert repr(Detector()(image, 2)) == "<Saliency qdct, 640x480, at 2.000 s, nothing stands out>"
    image[110:130, 390:410] = 0, 0, 255
    result = Detector()(image)
    x, y, _ = result.peaks(1)[0]
    assert repr(result) == f"<Saliency qdct, 640x480, top peak ({x:.0f}, {y:.0f})>"
    shown = cv2.imdecode(np.frombuffer(result._repr_png_(), np.uint8), cv2.IMREAD_COLOR)
    assert shown.shape == (240, 640, 3)
    assert shown[60, 200].tolist() == [0, 0, 255]
    assert shown[60, 520].sum() > 600 > 60 > shown[200, 380].sum()


@pytest.mark.parametrize("size", [(320, 240), (640, 480)])
@pytest.mark.parametrize("noise", [2, 12, 25])
def test_noise_is_told_from_detail_at_any_level(size, noise):
    random = np.random.default_rng(noise)
    y, x = np.mgrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    wall = (1 - 0.3 * (x * x + y * y))[..., None] * (150, 170, 180)
    blank = displays.with_noise(wall, noise, random)
    assert not Detector()(blank).peaks()
    assert not quatsal.saliency(blank).any()
    wall[(x - 0.4) ** 2 + y**2 < 0.005] -= 20 + noise
    assert Detector()(displays.with_noise(wall, noise, random)).confidence == 1


def test_pale_and_very_dim_pictures_keep_their_peaks():
    chart = np.full((480, 640, 3), 240, np.uint8)
    for k in range(8):
        cv2.line(chart, (0, 50 * k), (640, 60 * k + 60), (120, 120, 120), 2)
    fog, dusk = displays.texture(2) * 0.2 + 190, displays.texture(2) * 0.05
    for picture in chart, fog, dusk:
        assert Detector()(displays.with_noise(picture, 1, np.random.default_rng(0))).confidence == 1
