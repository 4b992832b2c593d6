"""A time in a file names the footage that a player shows then."""

import numpy as np
import pytest

from quatsal import open_source
from quatsal.media.excerpt import Excerpt
from quatsal.media.recorder import Recorder
from quatsal.media.sources.base import SourceError
from rigs.clips import beeps, codecs, number_of, numbered, read_video, write_video


def joined(path, pieces, **options):
    """Files put end to end. Each piece is its first timestamp and its count of frames."""
    data, done = b"", 0
    for start, count in pieces:
        pictures = [numbered(done + index) for index in range(count)]
        times = list(start + np.arange(count) / 10)
        data += write_video(path, pictures, times=times, beep=start + 1, **options).read_bytes()
        done += count
    path.write_bytes(data)
    return path


def excerpt_of(path, *span, **options):
    with open_source(path, **options) as source:
        frames = list(Excerpt(source, *span))
        assert not source.problems
    return [(number_of(frame.image), frame.index, round(frame.time, 3)) for frame in frames]


@pytest.mark.parametrize(
    "pieces",
    [
        [(0, 20), (0, 60)],
        [(0, 60), (0, 20)],
        [(500, 30), (3, 25), (9000, 25)],
        [(0, 40), (3.8, 40)],
        [(0, 40), (4, 40)],
    ],
)
def test_joined_broadcasts_are_one_video(tmp_path, pieces):
    path = joined(tmp_path / "a.ts", pieces)
    for first in 0, 13, 25, 61, 78:
        assert excerpt_of(path, first / 10) == [(n, n, n / 10) for n in range(first, 80)]
    with pytest.raises(SourceError, match=r"lasts 8\.00 s"):
        excerpt_of(path, 8.5)


@pytest.mark.parametrize("copies", [24, 25])
def test_a_broadcast_repeated_many_times_knows_its_length(tmp_path, copies):
    path = write_video(tmp_path / "a.ts", 100)
    path.write_bytes(path.read_bytes() * copies)
    with open_source(path) as source:
        assert source.duration == pytest.approx(10 * copies)


def test_joined_program_streams_know_their_length_and_seek_back(tmp_path):
    data = b""
    for numbers in range(40), range(40, 100):
        pictures = [numbered(number, (640, 480)) for number in numbers]
        data += write_video(tmp_path / "a.mpg", pictures, rate=25, codec="mpeg2video").read_bytes()
    (tmp_path / "a.mpg").write_bytes(data)
    with open_source(tmp_path / "a.mpg") as source:
        assert source.duration == pytest.approx(4, abs=0.05)
        for index in 90, 45, 39, 12:
            source.seek(index / 25)
            assert number_of(next(source).image) == index


def test_sound_keeps_its_place_through_a_join(tmp_path):
    path = joined(tmp_path / "a.ts", [(700, 20), (20, 20), (3000, 20)], sound="aac")
    with open_source(path) as source, Recorder(tmp_path / "b.mkv", sound=source.sound) as recorder:
        for frame in source:
            recorder.write(frame.picture, frame.time)
    assert beeps(tmp_path / "b.mkv") == pytest.approx([1, 3, 5], abs=0.05)


@pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.hevc", "libx265")])
@pytest.mark.parametrize(("rate", "expected"), [(None, 10), (4, 4)])
def test_a_bare_stream_keeps_its_own_rate_or_takes_the_one_given(
    tmp_path, name, codec, rate, expected
):
    path = write_video(tmp_path / name, 20, codec=codec, options={"x265-params": "log-level=0"})
    assert excerpt_of(path, 1, rate=rate) == [(n, n, n / expected) for n in range(expected, 20)]


def test_a_file_with_timestamps_keeps_them_whatever_rate_is_given(tmp_path):
    assert excerpt_of(write_video(tmp_path / "a.mp4", 3), rate=4)[-1] == (2, 2, 0.2)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_an_excerpt_of_a_variable_rate_begins_with_the_frame_that_is_held(tmp_path, suffix):
    times = [*np.arange(20) / 25, *range(1, 9)]
    options = {"x264-params": "b-adapt=0:bframes=3:scenecut=0", "g": "99"}
    path = write_video(tmp_path / f"a{suffix}", 28, rate=25, times=times, options=options)
    with open_source(path) as source:
        assert source.duration > 8
    assert excerpt_of(path, 7.5) == [(26, 26, 7), (27, 27, 8)]
    assert excerpt_of(path, 3.2, 0.5) == [(22, 22, 3)]
    assert excerpt_of(path, 0.1, 0.05) == [(3, 3, 0.12)]


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
@pytest.mark.parametrize("start", [0, 0.5])
def test_sound_outlives_seeks_and_its_source(tmp_path, suffix, start):
    source = open_source(write_video(tmp_path / f"a{suffix}", 20, sound="aac"))
    with Recorder(tmp_path / "b.mp4", sound=source.sound) as recorder, source:
        source.seek(1.5)
        source.seek(start + 0.05)
        for frame in source:
            recorder.write(frame.picture, frame.time)
    assert codecs(tmp_path / "b.mp4") == ["h264", "aac"]
    assert number_of(read_video(tmp_path / "b.mp4")[1][0]) == start * 10
    assert beeps(tmp_path / "b.mp4") == pytest.approx([1 - start], abs=0.03)
