"""Cameras and streams: the newest frame, stalls, and reconnection with true times."""

import itertools
import threading
import time
import traceback

import numpy as np
import pytest

from quatsal import open_source
from quatsal.media.excerpt import Excerpt
from quatsal.media.layout import Layout
from quatsal.media.recording import record
from quatsal.media.sources import live
from quatsal.media.sources.base import SourceError
from rigs.clips import beeps, number_of, read_video, write_video
from rigs.doubles import until


def first_of_next_epoch(source, frame):
    return next(later for later in source if later.epoch != frame.epoch)


def test_a_missing_camera_is_an_error(webcam):
    webcam.plugged = False
    with pytest.raises(SourceError, match="camera 63: "):
        open_source("63")


def test_a_slow_reader_gets_the_newest_frame_and_the_rest_count_as_dropped(webcam):
    with open_source(0) as source:
        first = next(source)
        until(lambda: source.dropped >= first.index + 5)
        assert next(source).index > first.index + 5


def test_an_unplugged_camera_is_retried_ever_more_slowly_and_keeps_true_times(webcam):
    with open_source(0) as source:
        before = next(source)
        webcam.plugged = False
        until(lambda: len(webcam.attempts) >= 3)
        assert source.reconnecting
        source.read(0)
        assert source.read(0.01) is None
        webcam.plugged, webcam.size = True, (128, 32)
        after = first_of_next_epoch(source, before)
        assert not source.reconnecting
    waits = np.diff([moment for _, moment in webcam.attempts])
    assert all(waits[:3] >= live.BACK_OFF[:3])
    assert after.size == (128, 32)
    assert sum(waits[1:]) < after.time - before.time < time.perf_counter() - webcam.attempts[0][1]


def test_a_camera_that_hangs_is_noticed_and_can_still_be_closed(webcam, impatient):
    with open_source(0) as source:
        before = next(source)
        webcam.awake.clear()
        until(lambda: source.reconnecting)
        webcam.awake.set()
        assert first_of_next_epoch(source, before).time > before.time + 0.5
        webcam.awake.clear()
    webcam.awake.set()
    until(lambda: webcam.handles == 0)


def test_a_timed_recording_ends_on_time_even_if_the_camera_never_returns(webcam):
    news, started = [], time.perf_counter()
    with open_source(0) as source:
        excerpt = Excerpt(source, duration=1.5, notify=news.append)
        for _ in excerpt:
            webcam.plugged = False
    assert excerpt.ended
    assert [line.partition(": ")[2] for line in news] == ["lost; reconnecting"]
    assert time.perf_counter() - started > 1.5


def patience_after(arrivals):
    patience = live.Patience()
    for moment in arrivals:
        patience.heard(moment)
    return patience


@pytest.mark.parametrize(
    ("arrivals", "seconds"),
    [
        (np.arange(60) / 30, 2),
        (np.arange(9) * 4, 12),
        (np.arange(9) * 10, 30),
        ([0], 15),
        (np.arange(9) / 1000, 15),  # a buffer that empties says nothing of the pace
        ([*np.arange(50) / 1000, *5.049 + np.arange(50) / 1000], 15),
        ([0, *10 + np.arange(9000) / 30], 2),
    ],
)
def test_a_stall_is_three_times_the_usual_silence(arrivals, seconds):
    assert patience_after(arrivals).seconds == pytest.approx(seconds, abs=0.1)


def test_a_source_too_slow_to_show_its_pace_gets_longer_each_time():
    patience = patience_after([0])
    patience.start_again(15)
    assert patience.seconds == 30
    patience.start_again(45)  # nothing came at all, so it is gone and not slow
    assert patience.seconds == 30


def test_a_slow_stream_keeps_its_one_connection(http, monkeypatch):
    monkeypatch.setattr(live, "STALL_SECONDS", 0.02)
    http.pace = 0.25
    with open_source(f"http://{http.address}/live") as source:
        source.backlog = 10**6
        assert [(number_of(f.image), f.epoch) for f in itertools.islice(source, 6)] == [
            (number, 0) for number in range(1, 7)
        ]
    assert http.asked == ["live"]


def test_a_stalled_http_stream_reconnects(http, impatient):
    with open_source(f"http://{http.address}/live") as source:
        before = next(source)
        http.flowing = False
        until(lambda: source.reconnecting)
        http.flowing = True
        assert first_of_next_epoch(source, before).time > before.time + 0.5


def test_an_mp4_with_its_index_last_needs_a_server_with_ranges(http, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (20, 240, 320, 3), np.uint8)
    write_video(tmp_path / "a.mp4", list(noise), options={"preset": "ultrafast"})
    with pytest.raises(SourceError, match="byte ranges"):
        open_source(f"http://{http.address}/a.mp4")


@pytest.mark.parametrize(
    ("name", "muxer"),
    [("unsized.mp4", {"movflags": "faststart"}), ("unsized.mkv", {}), ("unsized.avi", {})],
)
def test_a_whole_file_sent_without_its_length_is_not_damaged(http, tmp_path, name, muxer):
    write_video(tmp_path / name, 30, muxer=muxer)
    with open_source(f"http://{http.address}/{name}") as source:
        assert len(list(source)) == 30
        assert not source.problems


def test_a_password_reaches_no_name_and_no_error(http):
    login = f"http://me:{'hunter' + '2'}@{http.address}"
    with open_source(f"{login}/live") as source:
        assert source.name == next(source).name == f"http://{http.address}/live"
    with pytest.raises(SourceError, match="404") as caught:
        open_source(f"{login}/gone")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_recording_goes_on_when_the_rtsp_server_is_killed_and_restarted(rtsp, tmp_path):
    stop, news, counts = threading.Event(), [], [0]

    def interfere():
        try:
            until(lambda: counts[-1] > 30)
            rtsp.kill()
            until(lambda: news)
            rtsp.start(size=(192, 128))
            until(lambda: len(news) > 1)
            goal = counts[-1] + 30
            until(lambda: counts[-1] > goal)
        finally:
            stop.set()

    # Spotlight with no shade draws nothing, so the frames' numbers can be read back.
    plain = Layout(style="spotlight", opacity=0)
    with open_source("demo", size=(96, 64)) as demo:
        record(Excerpt(demo, duration=0.3), tmp_path / "compiled.mp4", layout=plain)
    with open_source(rtsp.url) as source:
        threading.Thread(target=interfere).start()
        excerpt = Excerpt(source, stop=stop, notify=news.append)
        record(excerpt, tmp_path / "a.mp4", layout=plain, progress=lambda n, _: counts.append(n))
    assert [line.partition(": ")[2] for line in news[:2]] == [
        "lost; reconnecting",
        "connected again",
    ]
    times, pictures = read_video(tmp_path / "a.mp4")
    assert {picture.shape for picture in pictures} == {(64, 96, 3)}
    numbers = np.unwrap([number_of(picture) for picture in pictures], period=256).astype(int)
    sent = np.array([rtsp.sent[number] for number in numbers])
    gap = np.diff(sent).argmax()
    assert np.diff(times)[gap] == pytest.approx(np.diff(sent)[gap], abs=1)
    # Elsewhere frames keep the sender's timestamps, however late it or this machine ran.
    assert np.delete(np.diff(times) - np.diff(numbers) / 20, gap) == pytest.approx(0, abs=0.002)
    heard = beeps(tmp_path / "a.mp4")
    assert heard[0] < times[gap] < heard[-1]
    first_run = itertools.takewhile(lambda beep: beep < times[gap], heard)
    for beep in first_run:  # the publisher beeps on its frames 10, 30, 50...
        assert abs(np.interp(beep, times, numbers) % 20 - 10) <= 3
