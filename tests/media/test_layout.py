from dataclasses import replace

import numpy as np
import pytest

from quatsal import Detector, Settings, open_source, overlay
from quatsal.errors import SettingsError
from quatsal.image.convert import to_bgr
from quatsal.media.layout import LAYOUTS, Layout, caption_of
from rigs.clips import spot, write_video

EVERYTHING = {"peaks": 3, "boxes": True, "inset": True, "caption": True}
PICTURE = spot(100, 200, (480, 360))


@pytest.fixture(scope="module")
def result():
    return Detector()(PICTURE)


def decoded(folder, picture):
    with open_source(write_video(folder / "a.webm", [picture], codec="libvpx-vp9")) as source:
        return next(source)


@pytest.mark.parametrize("style", LAYOUTS)
def test_yuv_and_bgr_are_drawn_alike(tmp_path, result, style):
    frame, layout = decoded(tmp_path, PICTURE), Layout(style=style, **EVERYTHING)
    before = frame.image.copy()
    difference = to_bgr(layout(frame.picture, result)).astype(int) - layout(frame.image, result)
    assert np.abs(difference).mean() < 2.5
    assert np.array_equal(frame.image, before)


def test_side_by_side_is_the_frame_and_its_overlay(result):
    expected = np.hstack([PICTURE, overlay(PICTURE, result)])
    assert np.array_equal(Layout(style="Side by side")(PICTURE, result), expected)


@pytest.mark.parametrize(
    ("extra", "place"),
    [
        ({"peaks": 1}, (50, 100)),
        ({"boxes": True}, (50, 100)),
        ({"inset": True}, (210, 24)),
        ({"caption": True}, (90, 168)),
    ],
)
def test_each_mark_is_drawn_in_its_place_on_a_scaled_frame(result, extra, place):
    changed = Layout(width=240, **extra)(PICTURE, result) != Layout(width=240)(PICTURE, result)
    rows, columns, _ = changed.nonzero()
    assert changed.shape == (180, 240, 3)
    assert columns.mean() == pytest.approx(place[0], abs=20 if "caption" in extra else 4)
    assert rows.mean() == pytest.approx(place[1], abs=4)


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (33, 17), (17, 301)])
def test_tiny_and_odd_frames(tmp_path, result, size):
    frame = decoded(tmp_path, np.zeros((size[1], size[0], 3), np.uint8))
    for picture in frame.picture, frame.image:
        drawn = to_bgr(Layout(style="side-by-side", **EVERYTHING)(picture, result))
        assert drawn.shape[0] == size[1]
        assert drawn.shape[1] - 2 * size[0] in (0, 1)


def test_the_caption_names_only_settings_that_apply():
    text = caption_of(Settings(algorithm="itti", color_space="lab", sigma=0.05))
    assert text.split(" · ") == ["Itti-Koch", "motion 1", "smoothing 0.05"]


@pytest.mark.parametrize("bad", [{"style": "x"}, {"opacity": 2}, {"peaks": -1}, {"width": 0}])
def test_bad_options(bad):
    with pytest.raises(SettingsError):
        Layout(**bad)


@pytest.mark.parametrize("kind", ["picture", "image"])
def test_a_peak_with_a_scale_is_a_circle_of_that_size(tmp_path, result, kind):
    result = replace(result, scale=np.full_like(result.grid, 120))
    picture = getattr(decoded(tmp_path, PICTURE), kind)
    layout = Layout(style="side-by-side", width=240, peaks=1, opacity=0)
    rows, columns = (to_bgr(layout(picture, result)).min(axis=2) > 190).nonzero()
    assert (columns.min(), rows.max()) == pytest.approx((290 - 30, 100 + 30), abs=2)
    assert np.median(np.hypot(columns - 290, rows - 100)) == pytest.approx(30, abs=1.5)
