import time

import pytest

from quatsal import open_source
from quatsal.media.capture import Capture
from quatsal.media.sources.base import SourceError
from rigs.clips import number_of, write_video
from rigs.doubles import until


def take(capture):
    return until(lambda: capture.read(1))


@pytest.fixture
def clip(tmp_path):
    return open_source(write_video(tmp_path / "a.mp4", 25, rate=100))


@pytest.fixture
def paused(clip):
    capture = Capture(clip)
    capture.pause()
    with capture:
        yield capture


def test_a_file_plays_no_faster_than_its_timestamps_and_then_ends(clip):
    frames, started = [], time.perf_counter()
    with Capture(clip) as capture:
        while capture.status != "ended":
            if frame := capture.read(5):
                assert time.perf_counter() - started >= frame.time - 1e-3
                frames.append(frame)
        assert frames[-1].index == 24
        assert len(frames) + capture.dropped == 25
        capture.resume()
        assert take(capture).epoch != frames[-1].epoch
    assert capture.status == "stopped"


def test_a_slow_reader_gets_only_the_newest_frame(clip):
    with Capture(clip) as capture:
        until(lambda: capture.dropped == 24)
        assert take(capture).index == 24


def test_a_loop_starts_a_new_epoch(clip):
    with Capture(clip, loop=True) as capture:
        assert until(lambda: take(capture).epoch >= 2)


def test_seeking_and_stepping_while_paused(paused):
    paused.seek(0.115)
    frames = [take(paused)]
    for step in 1, -1, -1, -1, 1:
        paused.step(step)
        frames.append(take(paused))
    assert [number_of(frame.image) for frame in frames] == [11, 12, 11, 10, 9, 10]
    assert [frame.epoch for frame in frames] == [1, 1, 2, 3, 4, 4]
    assert paused.status == "paused"
    assert paused.read(0.05) is None


def test_stepping_past_the_end_and_back(paused):
    paused.seek(99)
    assert take(paused).index == 24
    paused.step(1)
    until(lambda: paused.status == "ended")
    paused.step(-1)
    assert take(paused).index == 23


def test_wake_and_a_change_of_status_end_a_read(paused):
    assert paused.read() is None
    paused.wake()
    assert paused.read() is None


def test_a_paused_camera_decodes_nothing_and_resumes_with_a_fresh_frame(webcam):
    with Capture(open_source(0)) as capture:
        take(capture)
        capture.pause()
        grabbed, decoded = webcam.grabbed, webcam.decoded
        until(lambda: webcam.grabbed > grabbed + 20)
        assert webcam.decoded <= decoded + 1
        capture.read(0)
        capture.resume()
        assert number_of(take(capture).image) > grabbed + 20


def test_a_lost_camera_shows_in_the_status_and_a_hung_one_does_not_block_stop(webcam):
    with Capture(open_source(0)) as capture:
        take(capture)
        webcam.plugged = False
        until(lambda: capture.status == "reconnecting")
        webcam.plugged = True
        until(lambda: capture.status == "playing")
        webcam.awake.clear()
    webcam.awake.set()
    until(lambda: webcam.handles == 0)


def test_the_threads_error_is_raised_in_the_reader(clip):
    def fail(timeout):
        raise SourceError("the disk is gone")

    clip.read = fail
    with Capture(clip) as capture, pytest.raises(SourceError, match="disk is gone"):
        take(capture)
