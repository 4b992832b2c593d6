import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QApplication

from quatsal import Detector, overlay
from quatsal.analysis.areas import Area, load_areas

SHIFT = Qt.KeyboardModifier.ShiftModifier


def box(user, name):
    return pytest.approx(user.model.areas[name].box, abs=1)


def turn_wheel(user, place, notches, keys=Qt.KeyboardModifier.NoModifier):
    stage = user.window.stage
    point = QPointF(stage.panes[0].mapTo(stage, user.point(*place)))
    rest = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    event = QWheelEvent(point, point, QPoint(), QPoint(0, 120 * notches), *rest)
    QApplication.sendEvent(stage, event)
    user.settle()


def test_an_area_is_drawn_named_moved_resized_and_removed(start, still):
    user = start(still)
    user.press("A")
    user.drag((280, 100), (200, 20))
    row = user.window.areas.rows[0]
    assert row.name.hasFocus()
    user.type(row.name, " disc ")
    assert box(user, "disc") == (200, 20, 80, 80)
    share = Detector()(still).share(user.model.areas["disc"].box)
    assert user.view.shares == {"disc": pytest.approx(share)}
    assert row.share.text() == f"{share:.0%}"
    assert float(row.lift.text()[:-1]) == pytest.approx(share * 12, rel=0.05)
    user.drag((240, 60), (2, 160))
    assert box(user, "disc") == (0, 120, 80, 80)
    assert user.view.shares["disc"] < share / 4
    user.drag((80, 200), (120, 230))
    assert box(user, "disc") == (0, 120, 120, 110)
    user.press("Del")
    assert user.model.areas == {}


def test_a_click_draws_nothing_and_a_name_is_not_taken_twice(start, still):
    user = start(still)
    user.drag((50, 50), (50, 50), SHIFT)
    assert user.model.areas == {}
    user.drag((10, 10), (50, 50), SHIFT)
    user.drag((20, 20), (90, 90), SHIFT)
    user.type(user.window.areas.rows[1].name, "Area 1")
    assert "already" in user.message
    assert list(user.model.areas) == ["Area 1", "Area 2"]
    assert user.window.areas.rows[1].name.text() == "Area 2"


def test_areas_are_the_commands_toml_and_stay_with_their_source(start, still, clip, tmp_path):
    (path := tmp_path / "in.toml").write_text(
        "[late]\nbox = [0, 0, 50, 50]\nstart = 1\n[gone]\nbox = [900, 0, 9, 9]\n"
    )
    user = start(clip)
    user.pause_at(0)
    user.window.dialogs.take(str(path))
    user.settle()
    assert "Outside the picture: gone" in user.message
    assert user.view.shares == {"gone": 0}
    user.pick_file("save_areas", tmp_path / "out")
    assert load_areas(tmp_path / "out.toml") == load_areas(path)
    user.window.worker.open(str(still))
    user.wait_for_source("disc.png")
    assert user.model.areas == {}
    user.leave()
    assert start(clip).model.areas["late"] == Area((0, 0, 50, 50), start=1)


def test_zooming_keeps_the_place_under_the_pointer_and_the_map_in_its_place(start, still):
    user = start(still)
    user.model.change(peaks=False, legend=False)
    stage, pane = user.window.stage, user.window.stage.panes[0]
    turn_wheel(user, (160, 120), 3, Qt.KeyboardModifier.ControlModifier)
    before = pane.mapTo(stage, user.point(220, 80))
    turn_wheel(user, (220, 80), 3, Qt.KeyboardModifier.ControlModifier)
    assert (pane.mapTo(stage, user.point(220, 80)) - before).manhattanLength() < 12
    x, y, width, height = user.model.shot.box
    assert width < 160
    wanted = overlay(cv2.imread(str(still)), Detector()(still))[y : y + height, x : x + width]
    seen = cv2.resize(user.view.image[..., :3], (width, height), interpolation=cv2.INTER_AREA)
    assert np.abs(seen - wanted.astype(int)).mean() < 2
    user.drag((210, 70), (230, 80))
    assert user.model.shot.box == pytest.approx((x - 20, y - 10, width, height), abs=1)
    user.drag((200, 60), (220, 90), SHIFT)
    assert box(user, "Area 1") == (200, 60, 20, 30)
    stage.setFocus()
    user.press("0")
    assert user.model.shot.box == (0, 0, 320, 240)


def test_a_long_page_fills_the_width_and_scrolls_to_its_end(start, tmp_path):
    page = np.full((4000, 400, 3), 255, np.uint8)
    page[3900:3940, 100:260] = 0, 0, 255
    cv2.imwrite(str(path := tmp_path / "page.png"), page)
    user = start(path)
    user.press("W")
    stage = user.window.stage
    assert stage.panes[0].width() > stage.width() - 30
    assert user.model.shot.box[:3] == (0, 0, 400)
    turn_wheel(user, (200, 50), -200)
    assert sum(user.model.shot.box[1::2]) == 4000
    assert all(0 < side < 1 for side in user.view.marks.peaks[0][:2])
