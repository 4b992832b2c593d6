import signal
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest

from rigs.clips import codecs, number_of, numbered, read_video, spot, write_video
from rigs.doubles import until


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "in.mp4", 20, sound="aac")


def test_the_heat_follows_the_object_in_every_frame(run, tmp_path):
    places = range(30, 160, 10)
    write_video("spot.mp4", [spot(x, 70) for x in places])
    assert run("record", "spot.mp4", "-o", "out.mp4", "--layout", "heatmap") == (
        0,
        "out.mp4: 13 frames\n",
        "",
    )
    for x, picture in zip(places, read_video("out.mp4")[1], strict=True):
        hottest = cv2.minMaxLoc(picture.sum(axis=2, dtype=np.float32))[3]
        assert hottest == pytest.approx((x, 70), abs=7)


def test_start_and_duration(run):
    span = "--start", "0:00.7", "--duration", "0.5"
    assert run("record", "in.mp4", "-o", "out.mkv", *span, "--opacity", 0, "--no-sound")[0] == 0
    times, pictures = read_video("out.mkv")
    assert [number_of(picture) for picture in pictures] == [7, 8, 9, 10, 11]
    assert times == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert codecs("out.mkv") == ["h264"]


def test_a_preset_from_windows_gives_what_the_flags_give(run, tmp_path):
    (tmp_path / "p.toml").write_bytes(b'\xef\xbb\xbfAlgorithm = "PQFT"\r\nSIGMA = 0.1\r\n')
    ways = {"a": ["--preset", "p.toml"], "b": ["--algorithm", "pqft", "--sigma", "0.1"], "c": []}
    for name, flags in ways.items():
        run(
            "record",
            "demo",
            "--resolution",
            "96x54",
            "--duration",
            0.1,
            "-o",
            f"{name}.mp4",
            *flags,
        )
    a, b, c = ((tmp_path / f"{name}.mp4").read_bytes() for name in ways)
    assert a == b != c


def test_a_folder_is_a_slide_show_and_a_bad_picture_is_reported(run, tmp_path):
    for index in 1, 2, 10:
        cv2.imwrite(f"{index}.png", numbered(index, (96 + index, 64)))
    (tmp_path / "3.png").touch()
    status, _, error = run("record", ".", "-o", "out.mp4", "--opacity", 0)
    assert (status, error) == (1, "quatsal: 3.png: the file is empty\n")
    times, pictures = read_video("out.mp4")
    assert (times, [number_of(picture) for picture in pictures]) == ([0, 1, 3], [1, 2, 10])


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("gone.mp4 -o out.mp4", 1, "no such file"),
        ("p.toml -o out.mp4", 1, "not a video"),
        ("in.mp4 -o out.mp4 --start 9", 1, "lasts 2.00 s"),
        ("in.mp4 -o out.mp4 --start 1.99", 1, "no frames"),
        ("in.mp4 -o out.avi", 2, ".mp4"),
        ("in.mp4 -o out.mp4 --duration 0", 2, "--duration"),
        ("in.mp4 -o out.mp4 --start soon", 2, "--start"),
        ("in.mp4 -o out.mp4 --layout pretty", 2, "side-by-side"),
        ("in.mp4 -o out.mp4 --preset p.toml", 2, "'sigmah'"),
        ("demo -o out.mp4 --resolution big", 2, "1280x720"),
        ("demo -o in.mp4", 1, "--overwrite"),
        ("in.mp4 -o ./in.mp4 --overwrite", 1, "is an input"),
        ("in.mp4 -o link.mp4 --overwrite", 1, "is an input"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_no_file(run, tmp_path, arguments, status, cause):
    (tmp_path / "p.toml").write_text("sigmah = 1")
    (tmp_path / "link.mp4").hardlink_to("in.mp4")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    found, output, error = run("record", *arguments.split())
    assert (found, output, error.count("\n")) == (status, "", 1)
    assert cause in error
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_truncated_video_is_recorded_as_far_as_it_goes(run, tmp_path):
    path = write_video(tmp_path / "cut.mkv", 200)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    status, _, error = run("record", path, "-o", "out.mp4")
    assert (status, error.count("\n")) == (1, 1)
    assert "cut off at" in error
    assert 50 < len(read_video("out.mp4")[0]) < 110


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_a_file_that_plays(tmp_path, number):
    path = tmp_path / "out.mp4"
    command = [sys.executable, "-m", "quatsal_app", "record", "demo", "--resolution", "96x54"]
    with subprocess.Popen([*command, "-o", path], stdout=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: path.exists() and b"moof" in path.read_bytes(), 120)
        finally:
            process.send_signal(number)
        output, _ = process.communicate()
    count = len(read_video(path)[0])
    assert count >= 10
    if number != signal.SIGKILL:
        assert (process.returncode, output) == (0, f"{path}: {count} frames\n")
        with av.open(path) as container:
            assert container.streams.video[0].frames == count  # it has its index


@pytest.mark.parametrize("name", ["a.ts", "a.mkv"])
def test_a_pipe_is_read_once_up_to_the_start(tmp_path, name):
    command = [sys.executable, "-c", "from quatsal_app.cli.main import main; main()", "record"]
    command += "/dev/stdin", "-o", "out.mp4", "--start", "1", "--opacity", "0"
    subprocess.run(command, input=write_video(tmp_path / name, 20).read_bytes(), check=True)
    assert [number_of(picture) for picture in read_video("out.mp4")[1]] == list(range(10, 20))


def test_a_good_file_survives_a_run_that_fails(run, tmp_path):
    path = write_video(tmp_path / "cut.mkv", 200)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    good = (tmp_path / "in.mp4").read_bytes()
    status, output, _ = run("record", path, "-o", "in.mp4", "--overwrite")
    frames = len(read_video("in.partial.mp4")[0])
    assert (status, output) == (1, f"in.partial.mp4: {frames} frames; in.mp4 is left as it was\n")
    assert (tmp_path / "in.mp4").read_bytes() == good


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_higher_quality_is_closer_to_the_source_and_larger(run, tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (3, 64, 96, 1), np.uint8).repeat(3, axis=3)
    write_video("noise.mkv", list(noise), options={"crf": "0"})
    errors, sizes = [], []
    for quality in 0, 70, 100:
        path = tmp_path / f"{quality}{suffix}"
        run("record", "noise.mkv", "-o", path, "--quality", quality, "--opacity", 0)
        errors.append(np.abs(np.array(read_video(path)[1], int) - noise).mean())
        sizes.append(path.stat().st_size)
    assert errors[0] > errors[1] > errors[2]
    assert sizes[0] < sizes[1] < sizes[2]
