from fractions import Fraction

import av
import numpy as np
import pytest

from quatsal import open_source
from quatsal.media.excerpt import Excerpt
from quatsal.media.recorder import Recorder
from rigs.clips import beeps, codecs, read_video, tone, write_video

MS = Fraction(1, 1000)
LINES = [(0.2, 1.0, b"one"), (1.5, 0.4, b"two"), (2.5, 0.4, b"three")]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def film(path, subtitles="subrip"):
    """Three seconds with English and German sound, French subtitles and two chapters."""
    with av.open(write_video("bare.mkv", 30)) as bare, av.open(path, "w") as container:
        video = container.add_stream_from_template(bare.streams.video[0])
        packets = [packet for packet in bare.demux() if packet.size]
        for packet in packets:
            packet.stream = video
        sounds = [container.add_stream("aac", 48_000, layout="mono") for _ in range(2)]
        text = container.add_mux_stream(subtitles, time_base=MS)
        for stream, language in zip([*sounds, text], ("eng", "deu", "fra"), strict=True):
            stream.metadata["language"] = language
        if subtitles == "subrip":
            container.add_attachment("font.ttf", "font/ttf", b"letters")
        container.metadata["title"] = "A film"
        container.set_chapters(
            [
                {"id": n, "start": a, "end": b, "time_base": MS, "metadata": {"title": title}}
                for n, a, b, title in [(1, 0, 1000, "Start"), (2, 1000, 3000, "End")]
            ]
        )
        for stream, beep in zip(sounds, (1.0, 1.5), strict=True):
            packets += stream.encode(tone(0, 3, beep)) + stream.encode(None)
        for start, length, words in LINES:
            packet = av.Packet(words if subtitles == "subrip" else len(words).to_bytes(2) + words)
            packet.pts = packet.dts = round(start / MS)
            packet.duration, packet.time_base, packet.stream = round(length / MS), MS, text
            packets.append(packet)
        container.mux(packets)
    return path


def described(path):
    with av.open(path) as container:
        kinds = [(s.type, s.language) for s in container.streams if s.type not in ("video", "data")]
        chapters = [
            (round(float(c["start"] * c["time_base"]), 1), c["metadata"]["title"])
            for c in container.chapters()
        ]
        return kinds, chapters, container.metadata.get("title")


def lines(path):
    with av.open(path) as container:
        return [
            (
                *(
                    round(float(ticks * packet.time_base), 1)
                    for ticks in (packet.pts, packet.duration)
                ),
                bytes(packet),
            )
            for packet in container.demux(subtitles=0)
            if packet.size
        ]


def second_beep(path):
    with av.open(path) as container:
        loud = (f for f in container.decode(audio=1) if np.abs(f.to_ndarray()).max() > 0.3)
        return next(loud).time


def test_every_track_and_chapter_is_kept(run):
    source, path = film("in.mkv"), "out.mkv"
    assert run("record", source, "-o", path) == (0, f"{path}: 30 frames\n", "")
    assert described(path) == described(source)
    assert lines(path) == LINES
    assert (beeps(path)[0], second_beep(path)) == pytest.approx((1, 1.5), abs=0.05)


def test_a_part_has_its_own_subtitles_and_chapters(run):
    run("record", film("in.mkv"), "-o", "a.mkv", "--start", 0.5, "--duration", 1.5, "--no-sound")
    kinds, chapters, _ = described("a.mkv")
    assert [kind for kind, _ in kinds] == ["subtitle", "attachment"]
    assert chapters == [(0, "Start"), (0.5, "End")]
    assert lines("a.mkv") == [(0, 0.7, b"one"), (1, 0.4, b"two")]


@pytest.mark.parametrize("path", ["a.mp4", "a.webm"])
def test_what_a_format_cannot_hold_is_named(run, path):
    status, _, error = run("record", film("in.mkv"), "-o", path)
    assert (status, error.count("\n")) == (0, 1)
    assert "subtitles (fra), the attached file (font.ttf)" in error
    assert described(path)[:2] == ([("audio", "eng"), ("audio", "deu")], described("in.mkv")[1])
    assert second_beep(path) == pytest.approx(1.5, abs=0.05)


def test_the_sound_of_an_mp4_with_subtitles_is_the_same_packets(run):
    def stamps(path):
        with av.open(path) as container:
            return [packet.pts for packet in container.demux(audio=0) if packet.size]

    assert "subtitles (fra)" in run("record", film("in.mp4", "mov_text"), "-o", "a.mp4")[2]
    assert stamps("a.mp4") == stamps("in.mp4")


@pytest.mark.parametrize(
    ("rate", "path"), [(44_100, "a.mp4"), (16_000, "a.mp4"), (16_000, "a.mkv")]
)
def test_a_broadcast_keeps_its_pitch_when_its_sample_rate_changes(run, tmp_path, rate, path):
    def half(rate):
        with av.open(write_video("bare.ts", 20)) as bare, av.open("half.ts", "w") as container:
            video = container.add_stream_from_template(bare.streams.video[0])
            sound = container.add_stream("aac", rate, layout="mono", bit_rate=24_000)
            wave = np.sin(np.arange(2 * rate) * (2 * np.pi * 440 / rate), dtype=np.float32) / 2
            block = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
            block.sample_rate, block.pts = rate, 0
            packets = [packet for packet in bare.demux() if packet.size]
            for packet in packets:
                packet.stream = video
            container.mux(packets + sound.encode(block) + sound.encode(None))
        return (tmp_path / "half.ts").read_bytes()

    (tmp_path / "in.ts").write_bytes(half(48_000) + half(rate))
    assert run("record", "in.ts", "-o", path)[0] == 0
    with av.open(path) as container:
        sound = np.concatenate([f.to_ndarray()[0] for f in container.decode(audio=0)])
    for part in np.array_split(sound[round(2.5 * 48_000) : round(3.7 * 48_000)], 12):
        assert np.abs(np.fft.rfft(part, 48_000)).argmax() == pytest.approx(440, abs=2)
        assert part.std() > 0.3


@pytest.mark.parametrize("name", ["a.ts", "a.mp4"])
def test_sound_that_was_asked_for_before_a_seek_is_recorded(name):
    clip = write_video(name, 20, sound="aac", beep=1.2)
    with open_source(clip) as source, Recorder("b.mp4", sound=source.sound) as recorder:
        source.seek(0)
        for frame in Excerpt(source, start=0.5):
            recorder.write(frame.picture, frame.time)
    assert codecs("b.mp4") == ["h264", "aac"]
    assert beeps("b.mp4") == pytest.approx([read_video("b.mp4")[0][-8]], abs=0.03)
