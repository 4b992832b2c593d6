import itertools
import threading

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QPoint

from quatsal import Detector
from quatsal.drawing.heatmap import colors
from quatsal_app.window.work import quaternion
from tests.window.user import disc_picture


def at(picture, x, y):
    """The pixel of a pane that shows (x, y) of a 320x240 frame."""
    return picture[y * picture.shape[0] // 240, x * picture.shape[1] // 320]


def test_the_pane_paints_the_heat_on_the_disc_and_leaves_the_rest(start, still):
    user = start(still)
    picture = user.seen()
    assert picture.shape == user.view.image[..., :3].shape
    assert at(picture, 240, 60)[1] > 150
    assert np.abs(at(picture, 80, 160) - 110).max() < 5
    assert user.view.marks.peaks[0] == (
        pytest.approx(0.75, abs=0.02),
        pytest.approx(0.25, abs=0.02),
        None,
    )


def test_every_view_key_changes_the_picture(start, still):
    user = start(still)
    pictures = [user.seen()]
    for keys in "2341PBGM":
        user.press(keys)
        pictures.append(user.seen())
    np.testing.assert_array_equal(pictures.pop(4), pictures[0])
    assert not any(np.array_equal(*pair) for pair in itertools.combinations(pictures, 2))


def test_colour_map_opacity_and_theme(start, still):
    user = start(still)
    user.window.tabs.setCurrentIndex(1)
    fields = user.window.display.fields
    user.type(fields["opacity"].entry, "0")
    assert np.abs(at(user.seen(), 240, 60) - (0, 0, 255)).max() <= 1
    user.choose(fields["colormap"], "viridis")
    user.press("2")
    assert np.abs(at(user.seen(), 80, 160)[::-1] - colors("viridis")[0]).max() < 12
    assert not fields["opacity"].isEnabled()
    for theme, light in (("light", True), ("dark", False)):
        user.choose(fields["theme"], theme)
        assert (user.seen(user.window)[40, 4].min() > 128) == light


def test_the_pointer_shows_the_value_in_every_pane(start, still, qtbot):
    user = start(still)
    user.press("Ctrl+2")
    first, second = user.window.stage.panes[:2]
    before, area = user.seen(second), first.picture
    qtbot.mouseMove(first, QPoint(int(area.width() * 0.75), int(area.top() + area.height() / 4)))
    user.until(lambda: second.pointer)
    assert user.view.value_at(*second.pointer) > 0.9 > 0.1 > user.view.value_at(0.2, 0.8)
    assert not np.array_equal(before, user.seen(second))


def test_compared_panes_have_their_own_settings_and_latency(start, still):
    user = start(still)
    user.press("Ctrl+3")
    panes = user.window.stage.panes
    assert [pane.isVisible() for pane in panes] == [True, True, True, False]
    user.click(panes[2])
    user.choose(user.window.detector.fields["color_space"], "rgb")
    views = user.model.shot.views
    assert [view.settings.color_space for view in views] == ["yuv", "yuv", "rgb"]
    assert len({view.latency for view in views}) == 3
    for view in views:
        np.testing.assert_allclose(view.values, Detector(view.settings)(still).grid, atol=1e-5)


def test_peaks_are_circles_of_the_scale_and_the_scale_map_shows(start, tmp_path):
    cv2.imwrite(str(path := tmp_path / "disc.png"), disc_picture(160, 120, radius=20))
    user = start(path, algorithm="wss")
    result = Detector(algorithm="wss")(path)
    x, y, _ = result.peaks(1)[0]
    across, down, diameter = user.view.marks.peaks[0]
    assert diameter * 320 == pytest.approx(result.scale_at(x, y))
    picture = user.seen()
    height, width = picture.shape[:2]
    column = round((across - diameter / 2) * width)
    assert picture[int(down * height), column - 1 : column + 2].min(axis=1).max() > 180
    user.press("Z")
    assert user.view.value_at(across, down) == pytest.approx(result.scale_at(x, y))
    user.model.configure(algorithm="qdct")
    user.settle()
    assert (user.view.layer, user.view.remark[:19]) == ("saliency", "QDCT finds no scale")


def test_a_blank_wall_says_so(start, tmp_path):
    cv2.imwrite(str(path := tmp_path / "wall.png"), disc_picture(0, 0, (110, 110, 110)))
    view = start(path).view
    assert (view.marks.peaks, view.remark) == ([], "Nothing stands out")


def test_the_quaternion_panels_cost_nothing_while_hidden(start, still, monkeypatch):
    threads, panels = [], quaternion.panels

    def spy(result):
        threads.append(threading.current_thread().name)
        return panels(result)

    monkeypatch.setattr(quaternion, "panels", spy)
    user = start(still)
    user.press("2")
    assert threads == []
    user.press("I")
    assert set(threads) == {"quatsal worker"}
    k = user.seen(user.window.inside.tiles[3])[22:]
    assert at(k, 240, 60)[2] > 200 > 40 > at(k, 80, 160)[2]
    user.press("I")
    threads.clear()
    user.press("1")
    assert threads == []


def test_full_screen_gives_the_picture_everything_until_escape(start, still):
    user = start(still)
    window = user.window
    user.press("F")
    assert window.isFullScreen()
    assert window.stage.size() == window.size()
    user.press("Esc")
    assert not window.isFullScreen()
    assert window.toolbar.isVisible()
    assert window.detector.isVisible()


def test_no_compared_pane_is_charged_for_warming_the_caches(start, clip, monkeypatch):
    clock, latest, detect = [0.0], [None], Detector.__call__

    def slow_on_a_new_frame(detector, picture, time):
        clock[0] += 1 if picture is latest[0] else 3
        latest[0] = picture
        return detect(detector, picture, time)

    monkeypatch.setattr(Detector, "__call__", slow_on_a_new_frame)
    monkeypatch.setattr("quatsal_app.window.work.pane_detector.perf_counter", lambda: clock[0])
    user = start(clip)
    user.press("Ctrl+2")
    user.until(lambda: [view.latency for view in user.model.shot.views] == [1, 1])
