import pickle

import cv2
import numpy as np
import pytest

from quatsal import Detector, YuvImage, overlay
from tests import displays


def barred(picture, top=0, left=0, bottom=None, black=0):
    pads = (top, top if bottom is None else bottom), (left, left), (0, 0)
    return np.pad(picture, pads, constant_values=black)


def jpeg(picture):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], 1)


def yuv(picture):
    y, v, u = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    return YuvImage(y, u[::2, ::2], v[::2, ::2], "bt601", full_range=True)


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


BARS = {
    "letterbox": ((640, 268), {"top": 46}),
    "thin": ((640, 346), {"top": 7}),
    "upright phone": ((202, 360), {"left": 219}),
    "all round": ((480, 270), {"top": 45, "left": 80}),
    "off centre": ((640, 300), {"top": 30, "bottom": 150}),
    "video black": ((480, 360), {"left": 80, "black": 16}),
}


@pytest.mark.parametrize(("size", "bars"), BARS.values(), ids=BARS)
def test_between_bars_is_the_bare_pictures_map_in_place(size, bars):
    bare = displays.texture(5, *size)
    frame, expected = barred(bare, **bars), Detector()(bare)
    x, y = bars.get("left", 0), bars.get("top", 0)
    whole = barred(expected.resized()[..., None], **bars | {"black": 0})[..., 0]
    result = Detector()(frame)
    assert (result.box, result.grid.shape) == ((x, y, *size), (48, 64))
    np.testing.assert_allclose(result.resized(), whole, atol=1e-3)
    peak, region = expected.peaks(1)[0], expected.regions()[0]
    assert result.peaks(1)[0] == pytest.approx((peak.x + x, peak.y + y, peak.value), abs=0.01)
    assert result.regions()[0].box == (region.box[0] + x, region.box[1] + y, *region.box[2:])
    assert result.at(peak.x + x, peak.y + y) > 0.95 > 0 == result.at(0, 0)
    assert (
        correlation(result.grid, cv2.resize(whole, (64, 48), interpolation=cv2.INTER_AREA)) > 0.99
    )
    for other in jpeg(frame), yuv(frame), frame / 255, frame * np.uint16(4), frame[..., 1]:
        assert Detector()(other).box == pytest.approx(result.box, abs=3)
    assert correlation(Detector()(jpeg(frame)).resized(), whole) > 0.9


def test_a_wall_between_bars_has_no_peaks():
    for frame in barred(displays.wall(0)[0], 60), barred(displays.wall(1)[0], 0, 107):
        assert Detector()(frame).confidence == Detector()(jpeg(frame)).confidence == 0


def test_dark_scenes_and_objects_on_black_are_not_bars():
    scene, black = displays.texture(1), np.zeros((480, 640, 3), np.uint8)
    rows, columns = np.ogrid[-1:1:480j, -1:1:640j]
    shades = [
        np.clip(1.5 - 2 * np.abs(rows) + 0 * columns, 0, 1),
        np.clip(1 - rows**2 - columns**2, 0, 1),
        rows**2 + columns**2 < 1,
        (rows > 0) & (columns < 2),
        (abs(rows) < 0.3) & (abs(columns) < 0.3),
        (abs(rows) < 0.3) & (abs(columns) < 0.8),
        (abs(rows - 0.2) < 0.6) & (abs(columns + 0.1) < 0.7),
        (abs(rows) < 2) & (abs(columns) < 0.1),
        (np.cos(rows * 20) > -0.5)
        * (np.cos(columns * 25) > -0.5)
        * (abs(rows) < 0.7)
        * (abs(columns) < 0.8),
    ]
    frames = [(scene * shade[..., None]).astype(np.uint8) for shade in shades]
    night = displays.with_noise(scene * 0.04, 2, np.random.default_rng(0))
    for index, frame in enumerate([*frames, black, night]):
        assert Detector()(frame).box == Detector()(jpeg(frame)).box == (0, 0, 640, 480), index


def film(index, light=1.0):
    picture = displays.texture(3, 640, 268)
    picture[100:140, 12 * index : 12 * index + 40] = 255
    return barred((picture * light).astype(np.uint8), 46)


def test_bars_outlast_subtitles_and_a_fade_and_the_stream_goes_on():
    detect, bare = Detector(), Detector()
    for index, light in enumerate([1] * 8 + [0.7, 0.4, 0.1, 0.02] + [0] * 10 + [0.1, 0.5, 1]):
        frame = film(index, light)
        if index < 3 or 5 < index < 9:
            cv2.putText(frame, "Nobody expects it", (150, 345), 0, 1, (255, 255, 255), 2)
        result, expected = detect(frame, index / 10), bare(frame[46:314].copy(), index / 10)
        assert (result.box, result.cut) == ((0, 46, 640, 268), expected.cut)
        np.testing.assert_allclose(result.resized()[46:314], expected.resized(), atol=1e-3)
        detect = pickle.loads(pickle.dumps(detect))


def test_bars_come_and_go_with_a_cut_and_are_found_as_a_film_fades_in():
    detect, full = Detector(), displays.texture(8, 640, 360)
    frames = [film(0, 0), film(1, 0.2), film(2, 0.21), film(3, 0.22), full, full, film(4), film(5)]
    results = [detect(frame, index / 30) for index, frame in enumerate(frames)]
    assert [result.box[1] for result in results] == [0, 46, 46, 46, 0, 0, 46, 46]
    assert [result.cut for result in results[2:]] == [False, False, True, False, True, False]
    assert results[-1].motion.any()


def test_a_turning_camera_between_bars_has_no_motion():
    scene, detect = displays.texture(4, 800, 268), Detector()
    for index, x in enumerate(range(0, 160, 20)):
        pose = np.array([[1, 0, -x], [0, 1, 0], [0, 0, 1]])
        assert not detect(barred(scene[:, x : x + 640], 46), index / 10, pose=pose).motion.any()


@pytest.mark.parametrize(("width", "height", "y"), [(400, 6000, 3000), (1280, 5000, 2380)])
def test_a_button_on_a_long_page_is_one_region_of_about_its_size(width, height, y):
    page = np.full((height, width, 3), 250, np.uint8)
    page[y : y + 40, 120:280] = 200, 90, 20
    result = Detector()(page)
    assert result.grid.shape == (height // 20, width // 20)
    (region,) = result.regions()
    left, top, across, down = region.box
    assert (left + across / 2, top + down / 2) == pytest.approx((200, y + 20), abs=20)
    assert 100 < across < 300
    assert down < 160
    assert result.share((0, y - 200, width, 440)) > 0.5
    assert (overlay(page, result)[: y - 1000] == 250).all()


def test_a_panorama_has_a_peak_on_each_thing_and_motion_where_it_is():
    places = [(x, 60 + x % 130) for x in range(100, 2400, 310)]
    detect = Detector()
    for index in range(5):
        frame = np.full((240, 2400, 3), 110, np.uint8)
        for x, y in [*places[1:], (100 - 8 * (4 - index), places[0][1])]:
            cv2.circle(frame, (x, y), 8, (30, 220, 240), -1)
        result = detect(yuv(frame), index / 10)
    assert result.grid.shape == result.motion.shape == result.rgb.shape[1:] == (48, 480)
    assert result.motion[:, :30].any()
    assert not result.motion[:, 30:].any()
    found = sorted(peak[:2] for peak in Detector()(frame).peaks(len(places)))
    np.testing.assert_allclose(found, places, atol=8)
    assert Detector()(barred(frame, 40)).box == (0, 40, 2400, 240)


@pytest.mark.parametrize("size", [(1920, 804), (1920, 696), (1080, 2520), (900, 2), (500, 500)])
def test_films_and_phone_screens_keep_the_usual_grid(size):
    assert sorted(Detector()(np.full(size[::-1], 99, np.uint8)).grid.shape) == [48, 64]
