import itertools
import shlex

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt, QUrl
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QWidget

from quatsal import Detector, Settings
from quatsal.presets import load_preset
from quatsal.registry import ALGORITHMS
from quatsal.settings import DESCRIPTIONS


def test_each_control_recomputes_a_still_with_its_setting(start, still):
    user = start(still)
    panel = user.window.detector
    user.choose(panel.fields["algorithm"], "eigenpqft")
    user.choose(panel.fields["color_space"], "lab")
    user.type(panel.weights[1].entry, "2,5")
    user.type(panel.fields["axis"].entry, "1 0 -1")
    user.type(panel.fields["size"].entry, "48 x 36")
    user.type(panel.fields["sigma"].entry, "0.05")
    user.click(panel.multiscale)
    user.click(panel.fields["stabilize"].box)
    slider = panel.fields["motion"].slider
    user.click(slider, pos=QPoint(slider.width() - 2, slider.height() // 2))
    wanted = Settings(
        algorithm="eigenpqft",
        color_space="lab",
        weights=(0.5, 2.5, 1),
        axis=(1, 0, -1),
        size=(48, 36),
        sigma=0.05,
        scales=(1, 2),
        stabilize=not Settings.stabilize,
        motion=4,
    )
    assert user.view.settings == wanted
    np.testing.assert_allclose(user.view.values, Detector(wanted)(still).grid, atol=1e-5)


def test_weights_carry_the_colour_spaces_names_and_reset_in_one_click(start, still):
    user = start(still, color_space="icopp")
    panel = user.window.detector
    assert [field.slider.accessibleName()[10:] for field in panel.weights] == ["I", "RG", "BY"]
    for preset, texts in (("equal", ["1", "1", "1"]), ("recommended", ["0.8", "1", "1"])):
        user.click(panel.weight_presets[preset])
        assert [field.entry.text() for field in panel.weights] == texts
        assert user.view.settings.channel_weights == tuple(map(float, texts))


def test_every_algorithm_runs_and_hides_what_it_does_not_use(start, still):
    user = start(still)
    panel = user.window.detector
    fields = panel.fields | {"weights": panel.weights[0]}
    assert set(fields) == set(DESCRIPTIONS)
    for name, entry in ALGORITHMS.items():
        user.choose(fields["algorithm"], name)
        assert user.view.settings.algorithm == name
        assert {key for key, field in fields.items() if field.isVisible()} == entry.uses


def test_one_click_asks_the_other_question(start, still):
    user = start(still, algorithm="sr")
    buttons = user.window.toolbar.question.buttons
    assert [button.isChecked() for button in buttons.values()] == [False, False]
    for name, text in ("gaze", "Where people look"), ("qdct", "What stands out"):
        user.click(buttons[f"question.{name}"])
        assert user.view.settings.algorithm == name
        assert [button.text() for button in buttons.values() if button.isChecked()] == [text]
    user.press("Ctrl+2")
    assert [view.settings.algorithm for view in user.model.shot.views] == ["qdct", "gaze"]


def test_the_window_fits_half_of_a_small_screen(start, clip):
    user = start(clip)
    window = user.window
    window.resize(683, 700)
    user.settle()
    assert (window.width(), window.height()) == (683, 700)
    assert window.stage.width() == 683
    own = Qt.FindChildOption.FindDirectChildrenOnly
    for bar in window.toolbar, window.transport:
        boxes = [
            item.geometry() for item in bar.findChildren(QWidget, options=own) if item.isVisible()
        ]
        assert all(bar.rect().contains(box) for box in boxes)
        assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    assert window.toolbar.question.width() >= window.toolbar.question.sizeHint().width()


def test_help_leads_to_the_keys_and_the_manual(start, still):
    user = start(still)
    user.press("?")
    page = user.window.commands.manual.text
    assert "Snapshot\nCtrl+T" in page.toPlainText()
    user.press("F1")
    assert page.toPlainText().startswith("The window")
    page.anchorClicked.emit(QUrl("recording.md#video"))
    assert page.toPlainText().startswith("Recording")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("motion", "-1", "0 or more"), ("sigma", "<b>lots", "<b>lots"), ("size", "9999x9", "1024")],
)
def test_a_bad_value_is_explained_and_taken_back(start, still, name, text, cause):
    user = start(still)
    entry = user.window.detector.fields[name].entry
    before = entry.text()
    user.type(entry, text)
    assert cause in user.message
    assert user.window.banner.text.textFormat() == Qt.TextFormat.PlainText
    assert (entry.text(), user.view.settings) == (before, Settings())
    user.type(entry, before + " ")
    assert user.message == ""


def test_presets_go_through_the_files_that_the_commands_take(start, still, tmp_path):
    user = start(still, algorithm="sr", weights="1,0,2")
    user.pick_file("Ctrl+S", tmp_path / "mine")
    assert load_preset(tmp_path / "mine.toml") == Settings(algorithm="sr", weights=(1, 0, 2))
    (tmp_path / "other.toml").write_text('color_space = "rgb"')
    user.pick_file("Ctrl+L", tmp_path / "other.toml")
    assert user.view.settings == Settings(color_space="rgb")
    (tmp_path / "bad.toml").write_text('color_space = "cmyk"')
    user.pick_file("Ctrl+L", tmp_path / "bad.toml")
    assert "bad.toml: color_space must be one of" in user.message
    assert user.view.settings == Settings(color_space="rgb")


def test_the_copied_command_and_python_do_what_the_window_does(start, still, capsys):
    user = start(still, algorithm="pft", scales="1,2")
    user.press("Ctrl+Shift+C")
    words = shlex.split(QApplication.clipboard().text())
    assert words == ["quatsal", str(still), "--algorithm", "pft", "--scales", "1,2"]
    user.press("Ctrl+Shift+P")
    exec(QApplication.clipboard().text(), names := {})
    np.testing.assert_allclose(names["result"].grid, user.view.values, atol=1e-5)
    assert "Peak(" in capsys.readouterr().out


def test_every_control_has_a_name_and_every_command_a_menu_and_its_own_keys(start, still):
    window = start(still).window
    controls = window.centralWidget().findChildren((QAbstractButton, QComboBox, QLineEdit, QSlider))
    shown = [item for item in controls if not item.objectName()]  # Qt names its own helpers
    assert len(shown) > 50
    assert all(item.accessibleName() or item.text() for item in shown)
    keys = [key.toString() for action in window.commands.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    listed = {
        action
        for menu in window.menus.bar.children()
        if menu.isWidgetType()
        for action in menu.actions()
    }
    assert [name for name, action in window.commands.items() if action not in listed] == ["escape"]
    assert not window.windowIcon().pixmap(32).isNull()


def test_a_focused_control_keeps_the_keys_that_otherwise_play_and_seek(start, clip):
    user = start(clip)
    fields = user.window.detector.fields
    fields["motion"].slider.setFocus()
    user.press("Right")
    fields["stabilize"].box.setFocus()
    user.press("Space")
    assert user.model.state.settings == Settings(motion=1.05, stabilize=not Settings.stabilize)
    assert user.model.playback.playing
