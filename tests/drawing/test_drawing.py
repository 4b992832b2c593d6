import cv2
import numpy as np
import pytest
from PIL import Image

from quatsal import Detector, YuvImage, overlay
from quatsal.drawing.palette import COLORMAPS, STYLES
from quatsal.errors import ImageError, SettingsError
from tests import displays

IMAGE = displays.texture(7, 681, 511)
RESULT = Detector()(IMAGE)


def difference(a, b):
    return np.abs(a.astype(int) - b)


@pytest.mark.parametrize("name", COLORMAPS)
def test_the_heatmap_is_opencvs_colour_map(name):
    levels = np.rint(RESULT.resized() * 255).astype(np.uint8)
    expected = cv2.applyColorMap(levels, getattr(cv2, f"COLORMAP_{name.upper()}"))
    assert difference(overlay(IMAGE, RESULT, style="heatmap", colormap=name), expected).mean() < 1.5


def test_the_overlay_paints_the_peak_and_leaves_the_rest_and_the_input():
    before = IMAGE.copy()
    drawn, heat = overlay(IMAGE, RESULT, opacity=0.5), RESULT.resized()
    paint = overlay(IMAGE, RESULT, style="heatmap")
    assert difference(drawn, (IMAGE / 2 + paint / 2))[heat > 0.8].max() <= 1.5
    assert difference(drawn, IMAGE)[heat < 0.03].max() <= 1
    assert (overlay(IMAGE, RESULT, opacity=0) == IMAGE).all()
    assert (before == IMAGE).all()


def test_the_spotlight_dims_all_but_the_peak():
    drawn, heat = overlay(IMAGE, RESULT, style="spotlight"), RESULT.resized()
    assert difference(drawn, IMAGE)[heat > 0.8].max() == 0
    assert difference(drawn, IMAGE / 4)[heat < 0.05].max() <= 1


def test_contours_lie_on_their_levels():
    lines = overlay(np.zeros_like(IMAGE), RESULT, style="contours", opacity=0).max(axis=2) > 90
    off = np.abs(RESULT.resized()[lines][:, None] - (0.3, 0.5, 0.7, 0.9)).min(axis=1)
    assert lines.sum() > 500
    assert off.max() < 0.03


@pytest.mark.parametrize("style", STYLES)
def test_every_kind_of_picture_is_drawn_on_alike(style):
    def draw(picture, **options):
        return overlay(picture, RESULT, style=style, **options)

    expected = draw(IMAGE)
    assert (draw(IMAGE[..., ::-1], order="rgb")[..., ::-1] == expected).all()
    assert (draw(IMAGE / 255) == expected).all()
    assert (draw(IMAGE.astype(np.uint16) * 257) == expected).all()
    assert (draw(IMAGE[..., 0]) == draw(IMAGE[..., [0, 0, 0]])).all()
    bgra = draw(cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA))
    assert difference(bgra[..., :3], expected).max() <= 1
    assert bgra[..., 3].min() == 255
    canvas = np.hstack([IMAGE, IMAGE])
    draw(canvas[:, 681:], out=canvas[:, 681:])
    assert (canvas == np.hstack([IMAGE, expected])).all()

    y, v, u = cv2.split(cv2.cvtColor(IMAGE, cv2.COLOR_BGR2YCrCb))
    drawn = draw(YuvImage(y, u, v, "bt601", full_range=True))
    back = cv2.cvtColor(cv2.merge([drawn.y, drawn.v, drawn.u]), cv2.COLOR_YCrCb2BGR)
    assert difference(back, expected).mean() < 1


@pytest.mark.parametrize("shape", [(1, 1), (3, 100), (100, 3), (47, 33)])
def test_small_pictures(shape):
    result = RESULT.with_grid(np.ones_like(RESULT.grid))
    assert (overlay(np.zeros(shape, np.uint8), result, opacity=1) == (164, 255, 252)).all()


@pytest.mark.parametrize("style", STYLES)
def test_a_plain_map_of_any_size_is_drawn_like_a_result(style):
    expected = overlay(IMAGE, RESULT, style=style)
    assert (overlay(IMAGE, RESULT.grid.tolist(), style=style) == expected).all()
    for heat in RESULT.resized(), cv2.resize(RESULT.grid, (1600, 1200)).astype(float):
        assert difference(overlay(IMAGE, heat, style=style), expected).mean() < 1.5
    assert overlay(IMAGE, [[True]], style=style).shape == IMAGE.shape


def test_pillow_images_and_files_keep_their_colours(tmp_path):
    red = Image.new("RGB", (40, 30), "red")
    red.save(tmp_path / "red.png")
    assert Image.fromarray(overlay(red, RESULT, opacity=0)).getpixel((0, 0)) == (255, 0, 0)
    assert overlay(red, RESULT, opacity=0, order="bgr")[0, 0].tolist() == [0, 0, 255]
    drawn = overlay(tmp_path / "red.png", RESULT, opacity=0)
    assert (drawn == cv2.imread(str(tmp_path / "red.png"))).all()
    assert (overlay(red, RESULT)[..., ::-1] == overlay(tmp_path / "red.png", RESULT)).all()


def test_bad_arguments_say_what_is_allowed():
    with pytest.raises(SettingsError, match="overlay, heatmap"):
        overlay(IMAGE, RESULT, style="x")
    with pytest.raises(SettingsError, match="inferno"):
        overlay(IMAGE, RESULT, colormap="x")
    with pytest.raises(SettingsError, match="0 to 1"):
        overlay(IMAGE, RESULT, opacity=50)
    with pytest.raises(ImageError, match="0 to 1"):
        overlay(IMAGE.astype(float), RESULT)
    for bad in IMAGE, None, np.empty((0, 3)):
        with pytest.raises(ImageError, match="2-D array"):
            overlay(IMAGE, bad)
    for bad in RESULT.grid * 255, RESULT.grid * np.nan:
        with pytest.raises(ImageError, match="map must be from 0 to 1"):
            overlay(IMAGE, bad)
    with pytest.raises(ImageError, match="out must be"):
        overlay(IMAGE, RESULT, out=np.empty((5, 5, 3), np.uint8))
