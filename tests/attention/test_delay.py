import numpy as np
import pytest

from quatsal.attention import Angles, VirtualHead
from quatsal.attention.heads.delay import VideoDelay
from quatsal.attention.heads.interface import Reports
from tests.displays import texture


@pytest.mark.parametrize("frames_late", [0, 4, 15])
def test_one_saccade_tells_the_video_delay(frames_late):
    head, scene, reports, delay, views = VirtualHead(), texture(1), Reports(), VideoDelay(), []
    for number, time in enumerate(np.arange(45) / 30):
        view, camera = head.see(scene, time)
        views.append(view)
        reports.add(time, camera.gaze)
        delay.add(views[max(number - frames_late, 0)], time, reports, Angles(1, 1))
        if number == 5:
            assert not delay.known
            head.turn(Angles(25, -10), time)
    assert delay.known
    assert delay.seconds == pytest.approx(frames_late / 30, abs=0.015)
