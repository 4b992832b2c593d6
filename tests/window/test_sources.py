import functools
import http.server
import shutil
import threading

import numba
import pytest
from PyQt6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PyQt6.QtGui import QDragEnterEvent, QDropEvent
from PyQt6.QtWidgets import QApplication, QInputDialog, QMenu

from quatsal.media.sources.cameras import CameraInfo
from quatsal.media.sources.cameras.modes import Mode
from quatsal.motion.history import History
from quatsal.result.saliency import Saliency
from quatsal_app.window.work import player, renderer
from rigs.webcam import attached
from tests.window.user import disc_picture


@pytest.fixture
def plugged(monkeypatch):
    monkeypatch.setattr(player, "list_cameras", lambda: [CameraInfo(0, "Desk & Co")])
    with attached(disc_picture(240, 60)) as camera:
        yield camera


@pytest.fixture
def address(clip):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=clip.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"127.0.0.1:{server.server_port}/{clip.name}"
        server.shutdown()


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    allowed = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    rest = allowed, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    for event in (QDragEnterEvent(QPoint(9, 9), *rest), QDropEvent(QPointF(9, 9), *rest)):
        QApplication.sendEvent(user.window, event)
        assert event.dropAction() == Qt.DropAction.CopyAction


def recent(user):
    user.window.menus.recent.aboutToShow.emit()
    return user.window.menus.recent.actions()


def test_with_no_camera_it_shows_the_demo_scene_and_says_so(start):
    user = start(None)
    assert user.model.playback.kind == "demo"
    assert "No camera was found, so this is the demo scene" in user.message


def test_a_camera_that_will_not_open_is_named(start, plugged):
    plugged.plugged = False
    user = start(None)
    assert user.model.playback.kind == "demo"
    assert "Desk & Co did not open" in user.message


def test_the_first_camera_is_named_mirrored_and_found_again_when_lost(start, plugged):
    user = start(None)
    assert "Desk & Co" in user.message
    assert [action.iconText() for action in user.window.menus.cameras.actions()] == ["Desk & Co"]
    assert user.view.marks.peaks[0][0] == pytest.approx(0.75, abs=0.02)
    user.press("Ctrl+M")
    assert user.view.marks.peaks[0][0] == pytest.approx(0.25, abs=0.02)
    plugged.plugged = False
    user.until(lambda: "Lost Desk & Co" in user.message)
    assert user.window.banner.demo.isVisible()
    shot = user.model.shot
    plugged.plugged = True
    user.until(lambda: user.model.shot is not shot and not user.message)


def test_a_cameras_modes_are_offered_and_another_than_was_asked_for_is_told(start, plugged):
    sizes_and_rates = (640, 480, 30), (640, 480, 15), (320, 240, 30)
    plugged.modes = [Mode(*mode, "bgr24") for mode in sizes_and_rates]
    user = start("0")
    assert "gives 320x240 at 30 fps, the nearest that it has to 320x180" in user.message
    menu = user.window.menus.modes
    menu.aboutToShow.emit()
    large, small = menu.actions()
    assert (large.text(), small.text(), small.isChecked()) == ("640x480", "320x240 at 30 fps", True)
    menu.findChild(QMenu).actions()[1].trigger()
    user.until(lambda: user.model.shot.size == (640, 480))
    assert (user.model.playback.mode.rate, plugged.handles) == (15, 1)


def test_the_screen_is_offered_and_says_where_it_cannot_work(start, still, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    user = start(still)
    menu = user.window.menus.screens
    menu.actions()[0].trigger()
    user.until(lambda: "Wayland" in user.message)
    user.model.publish(screens=((1366, 768),))
    menu.actions()[2].trigger()
    user.until(lambda: "screen:1:683,0,683,768" in user.message)


def test_a_bad_file_is_a_message_with_ways_on(start, clip, tmp_path):
    (path := tmp_path / "late.mp4").write_text("not yet")
    user = start(path, wait=False)
    user.until(lambda: "late.mp4" in user.message)
    user.click(user.window.banner.demo)
    user.wait_for_source("Demo scene")
    drop(user, path)
    user.until(lambda: "late.mp4" in user.message)
    assert user.model.playback.kind == "demo"
    assert user.model.playback.playing
    assert user.model.state.recent == ()
    shutil.copy(clip, path)
    user.click(user.window.banner.retry)
    user.wait_for_source("late.mp4")
    assert user.message == ""


def test_dialog_drop_and_recent_items(start, still, clip, tmp_path):
    user = start("demo")
    user.pick_file("Ctrl+O", clip)
    user.wait_for_source("disc.mp4")
    drop(user, odd := shutil.copy(still, tmp_path / "R&D <i>#1%.png"))
    user.wait_for_source(odd.name)
    assert user.window.windowTitle().startswith(odd.name)
    assert not user.window.commands["play"].isEnabled()
    assert recent(user)[0].iconText().startswith(odd.name)
    recent(user)[1].trigger()
    user.wait_for_source("disc.mp4")
    assert user.model.state.recent == (str(clip), str(odd))
    (preset := tmp_path / "mine.toml").write_text("motion = 3")
    drop(user, preset)
    assert user.model.state.settings.motion == 3


def test_a_password_opens_the_stream_and_goes_nowhere_else(start, address, config, capfd):
    user = start("demo")
    user.press("Ctrl+U")
    dialog = user.window.findChild(QInputDialog)
    dialog.setTextValue(f" http://me:hunter2@{address} ")
    dialog.accept()
    user.until(lambda: address in user.window.toolbar.source.accessibleDescription())
    user.settle()
    texts = [user.window.windowTitle(), user.window.toolbar.source.accessibleDescription()]
    for keys in ("Ctrl+Shift+C", "Ctrl+Shift+P"):
        user.press(keys)
        texts.append(QApplication.clipboard().text())
    assert user.window.worker.in_full(user.model.state.recent[0]) == f"http://me:hunter2@{address}"
    user.window.dialogs.take(f"http://me:hunter2@{address}.missing")
    user.until(lambda: ".missing" in user.message)
    texts.append(user.message)
    user.leave()
    texts.append(config.read_text())
    assert [text for text in texts if address not in text] == []
    assert "hunter2" not in repr([texts, capfd.readouterr()])

    user = start("demo")
    recent(user)[0].trigger()
    assert user.window.findChild(QInputDialog).textValue() == f"http://{address}"


def test_a_source_that_hangs_holds_nothing_up(start, still, monkeypatch):
    user = start("demo")
    answer, real, late = threading.Event(), player.open_source, []

    def open_source(spec, **options):
        if spec != "slow":
            return real(spec, **options)
        answer.wait()
        late.append(real("demo"))
        return late[0]

    monkeypatch.setattr(player, "open_source", open_source)
    user.window.worker.open("slow")
    user.until(user.window.progress.isVisible)
    shot = user.model.shot
    user.until(lambda: user.model.shot is not shot)
    drop(user, still)
    user.wait_for_source("disc.png")
    answer.set()
    user.until(lambda: late and late[0].ended)
    assert user.model.playback.name == "disc.png"
    assert not user.window.progress.isVisible()


def test_compiling_for_a_first_picture_shows_a_card_and_holds_the_source(start, clip, monkeypatch):
    fresh, fit, seen = numba.njit(lambda: 1), renderer.fit, threading.Event()

    def slow_fit(*arguments):
        if not fresh.signatures:
            fresh()
            seen.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(renderer, "fit", slow_fit)
    user = start(clip, wait=False)
    card = user.window.progress
    user.until(lambda: card.isVisible() and "Compiling" in card.title.text())
    assert user.window.worker._engine.player.capture.status == "paused"
    QTimer.singleShot(0, seen.set)
    user.until(lambda: card.isHidden() and user.model.playback.status == "playing")


def test_the_picture_plays_on_while_a_new_setting_is_compiled(start, clip, monkeypatch):
    fresh, regions, go_on = numba.njit(lambda: 1), Saliency.regions, threading.Event()

    def slow_regions(result):
        fresh()
        go_on.wait(60)
        return regions(result)

    monkeypatch.setattr(Saliency, "regions", slow_regions)
    user, cards = start(clip), []
    user.model.observers.append(lambda field: field == "busy" and cards.append(user.model.busy))
    user.model.change(regions=True)
    user.until(lambda: "Preparing" in user.window.status.summary.text())
    serial = user.model.shot.serial
    user.until(lambda: user.model.shot.serial > serial + 2)
    assert not user.view.marks.boxes
    go_on.set()
    user.until(lambda: user.view.marks.boxes and not user.model.preparing)
    assert cards == []


def test_the_picture_plays_on_while_a_later_frames_kernel_is_compiled(start, clip, monkeypatch):
    fresh, advance, go_on = numba.njit(lambda: 1), History.advance, threading.Event()

    def slow_advance(history, *arguments, **keywords):
        if (motion := advance(history, *arguments, **keywords)) is not None:
            fresh()
            go_on.wait(60)
        return motion

    user = start(clip)
    user.model.change(layer="motion")
    user.until(lambda: user.view.layer == "motion")
    monkeypatch.setattr(History, "advance", slow_advance)
    user.until(lambda: user.model.preparing)
    serial = user.model.shot.serial
    user.until(lambda: user.model.shot.serial > serial + 2)
    assert not user.view.values.any()
    go_on.set()
    user.until(lambda: user.view.values.any() and not user.model.preparing)


def test_an_unforeseen_fault_is_told_once_and_a_new_setting_goes_on(start, monkeypatch, capsys):
    user = start("demo", faults=1)
    with monkeypatch.context() as patch:
        patch.setattr(renderer, "fit", lambda *_: 1 / 0)
        user.until(lambda: "ZeroDivisionError" in user.message)
        user.settle()
    shot = user.model.shot
    user.press("2")
    assert user.model.shot is not shot
    assert "Traceback" in capsys.readouterr().err
