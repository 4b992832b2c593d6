import shutil

import numpy as np
import pytest
from PyQt6.QtCore import QPoint

from rigs.window_rig import wait


def disc_x(user):
    return user.view.marks.peaks[0][0] * 320


def test_a_file_plays_from_its_first_frame_and_shows_its_figures(start, still, clip):
    user, shots = start(still), []
    user.model.observers.append(lambda _: shots.append(user.model.shot))
    first = user.model.shot.serial + 1
    user.window.worker.open(str(clip))
    figures = user.window.status.figures
    user.until(lambda: figures["Frame rate"].text().endswith(" fps"))
    assert {shot.position for shot in shots if shot.serial == first} == {0}
    assert max(shot.position for shot in shots) > 0
    assert figures["Core"].text().endswith(" ms")
    assert figures["Dropped"].text().isdecimal()
    assert user.window.windowTitle().startswith("disc.mp4")


def test_pause_seek_and_step(start, clip):
    user = start(clip)
    user.press("Space")
    assert user.window.commands["play"].iconText() == "Play"
    bar = user.window.transport.bar
    user.click(bar, pos=QPoint(bar.width() * 3 // 4, bar.height() // 2))
    user.until(lambda: 1.4 < user.model.shot.position < 1.6)
    index = round(user.model.shot.position * 25)
    for keys, step in ((".", 1), (",", 0), (",", -1)):
        user.press(keys)
        user.until(lambda step=step: round(user.model.shot.position * 25) == index + step)
    assert disc_x(user) == pytest.approx(30 + 5 * (index - 1), abs=6)
    user.settle()
    shot = user.model.shot
    wait(0.15)
    assert user.model.shot is shot
    user.press("Left")
    user.until(lambda: user.model.shot.position == 0)


def test_a_file_loops_or_else_ends_and_plays_again(start, clip):
    user = start(clip)
    user.pause_at(0)
    user.window.worker.seek(1.9)
    user.until(lambda: user.model.shot.position > 1.8)
    user.press("Space")
    user.until(lambda: user.model.shot.position < 1.8)
    user.press("L")
    user.window.worker.seek(1.9)
    user.until(lambda: user.model.playback.status == "ended")
    assert user.model.shot.position == pytest.approx(1.96)
    user.press("Space")
    user.until(lambda: user.model.shot.position < 1.8)


def test_a_paused_frame_keeps_its_motion_through_changes_and_in_new_panes(start, clip):
    user = start(clip)
    user.pause_at(0.4)
    user.press("M")
    motion = user.view.values
    assert user.view.value_at(80 / 320, 0.5) > 0.3
    user.press("Ctrl+2")
    user.model.configure(algorithm="sr", size="32x24")
    user.settle()
    first, second = user.model.shot.views
    assert first.values.shape == (24, 32)
    assert first.value_at(80 / 320, 0.5) > 0.3
    np.testing.assert_allclose(second.values, motion, atol=0.01)
    user.press("S")
    user.model.configure(algorithm="qdct", size="64x48", weights=(0, 0, 0))
    user.settle()
    assert disc_x(user) == pytest.approx(80, abs=12)


def test_a_short_seek_forward_is_not_motion(start, clip):
    user = start(clip)
    user.pause_at(0.2)
    user.press("M")
    user.window.worker.seek(1)
    user.until(lambda: user.model.shot.position == 1)
    assert user.view.remark == "No motion"


def test_a_folder_counts_its_pictures_and_reports_a_bad_one(start, still, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("1.png", "3.png"):
        shutil.copy(still, folder / name)
    (folder / "2.png").write_text("not a picture")
    user = start(folder)
    user.pause_at(0)
    user.press(".")
    user.until(lambda: user.model.shot.name == "3.png" and "2.png" in user.message)
    user.settle()
    assert (user.window.transport.now.text(), user.window.transport.end.text()) == ("3", "3")
