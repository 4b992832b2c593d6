from itertools import cycle

import av
import pytest

from quatsal import open_source
from quatsal.media.sources import cameras, live
from quatsal.media.sources.base import SourceError, SourceWarning
from quatsal.media.sources.cameras.modes import Mode
from rigs.clips import number_of
from rigs.doubles import until


@pytest.fixture
def camera(webcam):
    webcam.modes = [Mode(*mode, "bgr24") for mode in [(96, 64, 30), (96, 64, 7.5), (48, 32, 30)]]
    yield webcam
    webcam.awake.set()
    until(lambda: webcam.handles == 0)


def test_the_mode_that_was_asked_for_is_given_in_silence(camera):
    with open_source(0, size=(48, 32), rate=29.97) as source:
        assert (next(source).size, source.rate, source.notice) == ((48, 32), 30, None)


def test_another_mode_is_told(camera):
    line = "camera 0: gives 96x64 at 30 fps, the nearest that it has to 100x70 at 60 fps"
    with pytest.warns(SourceWarning, match=line) as caught:
        open_source(0, size=(100, 70), rate=60).close()
    assert caught[0].filename == __file__
    with pytest.raises(SourceWarning):  # as errors, they must not leave the camera on
        open_source(0, rate=60)


def test_time_and_drops_count_from_the_first_read(camera):
    with open_source(0) as source:
        source.backlog = 10**8
        until(lambda: camera.grabbed > 10)
        frame = next(source)
    assert (frame.time, frame.index, source.dropped) == (0, 0, 0)
    assert number_of(frame.image) >= 9


def test_a_camera_that_never_gives_a_picture_is_an_error(camera, monkeypatch):
    monkeypatch.setattr(live, "START_SECONDS", 0.1)
    camera.awake.clear()
    with pytest.raises(SourceError, match="camera 0: gives no picture"):
        open_source(0)


def test_an_error_on_the_reading_thread_is_raised_in_the_caller(camera, monkeypatch):
    with open_source(0) as source:
        monkeypatch.setattr(cameras, "_decode", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            list(source)
    with pytest.raises(ZeroDivisionError):
        open_source(0)


def test_a_broken_frame_is_skipped(camera, monkeypatch):
    copy, whole = cameras._copy_of_next, cycle([False, True])

    def sometimes_cut(container):
        return copy(container) if next(whole) else av.Packet(5)

    monkeypatch.setattr(cameras, "_copy_of_next", sometimes_cut)
    with open_source(0) as source:
        assert len({next(source).epoch for _ in range(8)}) == 1
