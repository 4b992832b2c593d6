import threading
import time

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt, QTimer

from quatsal.attention import Angles, Camera, Head, Robot, State, VirtualHead
from quatsal_app.qt.startup import application
from quatsal_app.robot.atlas import Panorama
from quatsal_app.robot.dashboard import Dashboard
from quatsal_app.robot.robot_window import RobotWindow, show
from quatsal_app.robot.scenery import scenery
from quatsal_app.robot.session import Session
from quatsal_app.robot.slides import Still
from quatsal_app.robot.toys import Toys
from quatsal_app.robot.trail import Trail
from tests.displays import texture


def session_of(source=None):
    source = source or Still("demo", scenery())
    return Session(Robot(VirtualHead(view=0.4)), source, Toys(), threading.Event())


def test_a_ball_dragged_with_the_mouse_leads_the_head(qtbot):
    application()
    session = session_of()
    window, trail = RobotWindow(session), Trail(session.robot)
    qtbot.addWidget(window)
    window.show()
    stage = window.stage

    def advance():
        frame = session.source.read()
        picture = session.toys.over(frame)
        trail.add(picture, session.robot.step(picture, frame.time))

    def point(x, y):
        left, top, width, height = stage.dashboard.scene
        return QPoint(round(left + x * width), round(top + y * height))

    advance()
    stage.present(trail)
    qtbot.mousePress(stage, Qt.MouseButton.LeftButton, pos=point(0.4, 0.45))
    for x in np.linspace(0.4, 0.7, 60):
        qtbot.mouseMove(stage, point(x, 0.45))
        advance()
    assert trail.step.state == State.PURSUIT
    assert session.robot.head.look == pytest.approx((0.7 * 1280, 0.45 * 720), abs=25)
    qtbot.mouseRelease(stage, Qt.MouseButton.LeftButton)
    advance()
    assert session.toys.balls[0].place.real > 0.701
    window.clear.click()
    window.drop.click()
    window.algorithms.setCurrentText("PQFT")
    window.pause.trigger()
    assert (len(session.toys.balls), session.algorithm, session.paused) == (1, "pqft", True)


def test_closing_the_window_ends_the_session(qtbot):
    app, session, timer = application(), session_of(), QTimer()
    timer.timeout.connect(lambda: session.frames > 2 and app.closeAllWindows())
    timer.start(10)
    show(session)
    timer.stop()
    assert session.frames > 2


def test_a_failure_on_the_robot_s_thread_is_raised(qtbot):
    application()
    with pytest.raises(ValueError, match="complex"):
        show(session_of(Still("bad", np.zeros((9, 9, 3), complex))))


def test_a_source_that_stalls_stops_the_head():
    class Stalling(Still):
        live = True

        def read(self, timeout=None):
            return super().read() if self._index < 0 else time.sleep(timeout)

    session, told = session_of(Stalling("camera", scenery())), []
    attention = session.robot.attention
    session.notify = lambda text: (told.append((text, attention.target)), session.stop.set())
    session.run()
    assert session.saccades == 1
    assert told == [("camera: no frames; the head is stopped", None)]


@pytest.mark.parametrize("source", [(640, 360), (200, 900), (2000, 90), (3, 2)])
def test_the_dashboard_fits_any_source_in_any_window(source):
    robot, picture = Robot(VirtualHead()), texture(0, 64, 48).repeat(32, 0).repeat(32, 1)
    trail, picture = Trail(robot), picture[: source[1], : source[0]]
    trail.add(picture, robot.step(picture, 0))
    for size, scale in (((720, 400), 1), ((1440, 1900), 2), ((2400, 400), 1)):
        dashboard = Dashboard(size, scale=scale)
        drawn = dashboard.draw(trail)
        left, top, width, height = dashboard.scene
        assert drawn.shape == (size[1], size[0], 4)
        assert drawn[..., 3].min() == 255
        assert left + width < size[0]
        assert top + height < size[1]


def test_the_chart_starts_afresh_when_a_clip_loops():
    robot, picture = Robot(VirtualHead()), np.zeros((48, 64, 3), np.uint8)
    trail = Trail(robot)
    for moment in (0, 1, 2, 0, 1):
        trail.add(picture, robot.step(picture, moment))
    assert [glance.time for glance in trail.glances] == [0, 1]


def test_the_panorama_puts_what_a_real_head_saw_at_its_angles():
    head = type("Fixed", (Head,), dict.fromkeys(("angles", "turn", "stop")))()
    panorama, camera = Panorama(head), Camera((320, 240), 60, Angles(50, 20))
    view = np.zeros((240, 320, 3), np.uint8)
    view[50:70, 230:250] = 255
    panorama.add(view, camera)
    rows, columns = np.nonzero(panorama.picture[..., 0] > 200)
    height, width = panorama.picture.shape[:2]
    found = panorama.direction((columns.mean() + 0.5) / width, (rows.mean() + 0.5) / height)
    assert abs(found - camera.angles(239.5, 59.5)) < 0.5
