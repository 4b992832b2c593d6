import errno
import io
from fractions import Fraction

import av
import numpy as np
import pytest

from quatsal import open_source
from quatsal.errors import ImageError, SettingsError
from quatsal.files import outputs
from quatsal.files.outputs import OutputError
from quatsal.media.excerpt import Excerpt
from quatsal.media.recorder import Recorder
from quatsal.media.recording import record
from rigs.clips import beeps, codecs, number_of, numbered, read_video, write_video
from rigs.doubles import until

SUFFIXES = [".mp4", ".mkv", ".webm", ".gif"]


def write(path, pictures, times=None, **options):
    with Recorder(path, **options) as recorder:
        for index, picture in enumerate(pictures):
            recorder.write(picture, times[index] if times else index / 10)
    return path


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".MOV"])
def test_every_frame_is_kept_at_its_own_time(tmp_path, suffix):
    times = [5, 5.04, 5.1, 5.5, 9, 9.02, 9.3]
    found, pictures = read_video(
        write(tmp_path / f"5%d: é{suffix}", map(numbered, range(7)), times)
    )
    assert found == pytest.approx(np.subtract(times, 5), abs=1e-3)
    assert [number_of(picture) for picture in pictures] == [*range(7)]


def test_an_mp4_is_what_browsers_play(tmp_path):
    orange = np.full((61, 95, 3), (20, 120, 230), np.uint8)
    path = write(tmp_path / "a.mp4", [orange] * 3, rate=30_000 / 1001)
    with av.open(path) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.profile, codec.pix_fmt) == ("h264", "High", "yuv420p")
        assert (codec.colorspace, codec.color_primaries, codec.color_trc) == (1, 1, 1)
        assert (codec.width, codec.height, codec.color_range, stream.frames) == (96, 62, 1, 3)
    assert np.abs(read_video(path)[1][0].astype(int) - orange[0, 0]).max() <= 4


@pytest.mark.parametrize("suffix", [".mp4", ".gif"])
def test_a_picture_of_another_size_or_kind_is_fitted(tmp_path, suffix):
    kinds = [numbered(1)[..., 0], np.full((200, 100, 4), 255, np.uint8), numbered(3, (192, 128))]
    _, pictures = read_video(write(tmp_path / f"a{suffix}", kinds))
    assert [number_of(picture) for picture in pictures] == [1, 0b00011000, 3]


def test_the_callers_buffer_may_be_reused_at_once(tmp_path):
    def refilled(buffer):
        for index in range(9):
            buffer[:] = numbered(index)
            yield buffer

    _, pictures = read_video(write(tmp_path / "a.mp4", refilled(numbered(0).copy())))
    assert [number_of(picture) for picture in pictures] == [*range(9)]


def test_a_gif_keeps_its_speed_by_leaving_out_frames_that_browsers_would_slow(tmp_path):
    times, _ = read_video(write(tmp_path / "a.gif", [numbered(0)] * 9, [*np.arange(9) / 100]))
    assert times == pytest.approx([0, 0.02, 0.04, 0.06, 0.08])


def test_misuse_is_named_and_leaves_nothing(tmp_path):
    with pytest.raises(SettingsError, match=r"\.mp4"):
        Recorder(tmp_path / "a.avi")
    with pytest.raises(OutputError, match="no folder"):
        Recorder(tmp_path / "gone" / "a.mp4")
    with pytest.raises(ImageError, match="uint8"):
        write(tmp_path / "a.mp4", [np.zeros((4, 4, 3))])
    with pytest.raises(SettingsError, match="needs a time"):
        write(tmp_path / "a.mp4", [numbered(0)], [None])
    assert not list(tmp_path.iterdir())
    with pytest.raises(SettingsError, match="must rise"):
        write(tmp_path / "a.mp4", [numbered(0)] * 3, [0, 2, 1])
    assert read_video(tmp_path / "a.mp4")[0] == [0, 2]


def test_what_is_replaced_survives_until_there_is_something_to_replace_it(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_bytes(b"old" * 100_000)
    with pytest.raises(OutputError, match="exists"):
        Recorder(path)
    write(path, [], overwrite=True)
    assert path.stat().st_size == 300_000
    assert b"oldold" not in write(path, [numbered(0)], overwrite=True).read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("rate", [2, 30])
def test_an_unfinished_file_plays_to_within_two_seconds(tmp_path, suffix, rate):
    path, copy = tmp_path / f"a{suffix}", tmp_path / f"copy{suffix}"
    with Recorder(path, rate=rate) as recorder:
        for index in range(4 * rate + 1):
            recorder.write(numbered(index), index / rate)
        copy.write_bytes(path.read_bytes())
    assert read_video(copy)[0][-1] >= 2


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_leaves_a_file_that_plays(tmp_path, monkeypatch, suffix):
    class SmallDisk(io.FileIO):
        def write(self, data):
            if self.tell() >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data[: room - self.tell()])

    pictures = list(np.random.default_rng(0).integers(0, 256, (60, 16, 16, 3), np.uint8))
    whole = write(tmp_path / f"whole{suffix}", pictures).stat().st_size
    monkeypatch.setattr(outputs.io, "FileIO", SmallDisk)
    # The last of these runs out while the index is being written.
    for room, least in (whole * 6 // 10, 15), (whole * 8 // 10, 28), (whole - 1, 50):
        with pytest.raises(OutputError, match=r"No space left.*is kept"):
            write(tmp_path / f"{room}{suffix}", pictures)
        assert len(read_video(tmp_path / f"{room}{suffix}")[0]) >= least


def annotate(source, path, *span):
    with open_source(source) as opened:
        record(Excerpt(opened, *span), path)
    return path


@pytest.mark.parametrize(
    ("name", "given", "suffix", "written"),
    [
        ("a.mp4", "aac", ".mp4", "aac"),
        ("a.mp4", "aac", ".mkv", "aac"),
        ("a.mp4", "aac", ".webm", "opus"),
        ("a.ts", "aac", ".mp4", "aac"),
        ("a.ts", "aac", ".mkv", "aac"),
        ("a.mkv", "ac3", ".mkv", "ac3"),
        ("a.mkv", "ac3", ".mp4", "aac"),
        ("a.mkv", "libopus", ".webm", "opus"),
        ("a.mkv", "libopus", ".mp4", "opus"),
        ("a.mov", "pcm_s16le", ".mp4", "aac"),
        ("a.avi", "libmp3lame", ".mp4", "mp3"),
    ],
)
def test_sound_stays_in_sync(tmp_path, name, given, suffix, written):
    codec = "mpeg4" if name == "a.avi" else "libx264"
    source = write_video(tmp_path / name, 20, sound=given, beep=1.2, codec=codec)
    lead = beeps(source)[0] - read_video(source)[0][12]
    for start in 0, 0.7:
        path = annotate(source, tmp_path / f"{start}{suffix}", start)
        assert codecs(path)[1] == written
        times, _ = read_video(path)
        assert beeps(path) == pytest.approx([times[-8] + lead], abs=0.008)


def test_mp3_at_a_rate_that_an_mp4_cannot_hold_is_encoded_anew(tmp_path):
    source = write_video(tmp_path / "a.mkv", 20, sound="libmp3lame", sound_rate=11_025)
    path = annotate(source, tmp_path / "b.mp4")
    assert codecs(path) == ["h264", "aac"]
    lead = beeps(source)[0] - read_video(source)[0][0]
    assert beeps(path) == pytest.approx([read_video(path)[0][0] + lead], abs=0.008)


def test_copied_sound_is_the_same_packets(tmp_path):
    def packets(path):
        with av.open(path) as container:
            return [(p.pts * p.time_base, bytes(p)) for p in container.demux(audio=0) if p.size]

    source = write_video(tmp_path / "a.mp4", 10, sound="aac", sound_span=(0, 1.5))
    assert packets(annotate(source, tmp_path / "b.mp4")) == packets(source)
    assert packets(annotate(source, tmp_path / "c.mp4", 0, 0.5))[-1][0] < Fraction(1, 2)


@pytest.mark.parametrize("span", [(4.5, 6), (0, 0.3)])
def test_sound_that_starts_late_or_ends_early_does_not_hold_the_file_back(tmp_path, span):
    clip = write_video(tmp_path / "a.mkv", 60, sound="aac", sound_span=span, beep=span[0] + 0.1)
    path, copy = tmp_path / "b.mp4", tmp_path / "copy.mp4"

    def look(done, total):
        if done == 40:
            copy.write_bytes(until(path.read_bytes))

    with open_source(clip) as source:
        record(Excerpt(source), path, progress=look)
    assert len(read_video(copy)[0]) >= 20
    lead = beeps(clip)[0] - read_video(clip)[0][0]
    assert beeps(path) == pytest.approx([read_video(path)[0][0] + lead], abs=0.008)


def test_an_exception_in_the_loop_leaves_the_old_recording(tmp_path):
    def fail(done, total):
        if done == 3:
            raise KeyError

    old = write(tmp_path / "b.mp4", [numbered(0)]).read_bytes()
    with open_source(write_video(tmp_path / "a.mp4", 9)) as source, pytest.raises(KeyError):
        record(Excerpt(source), tmp_path / "b.mp4", overwrite=True, progress=fail)
    assert (tmp_path / "b.mp4").read_bytes() == old
    assert len(read_video(tmp_path / "b.partial.mp4")[0]) == 3


def test_a_recording_whose_file_is_removed_fails(tmp_path):
    recorder = Recorder(tmp_path / "a.mp4")
    (tmp_path / "a.mp4").unlink()
    recorder.write(numbered(0), 0)
    with pytest.raises(OutputError, match="removed"):
        recorder.close()
