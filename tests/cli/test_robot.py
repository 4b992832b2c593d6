import csv
import os
import signal
import threading
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from quatsal.media.recorder import Recorder
from quatsal_app.robot.session import Session
from tests.attention.mock_camera import MockCamera, until
from tests.displays import texture


def ball(time):
    return 200 + 100 * time, 170


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path, background = tmp_path_factory.mktemp("robot") / "ball.mp4", texture(3, 640, 360)
    with Recorder(path, rate=25) as recorder:
        for time in np.arange(60) / 25:
            middle = [round(value) for value in ball(time)]
            recorder.write(cv2.circle(background.copy(), middle, 12, (0, 0, 255), -1), time)
    return path


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_file_becomes_a_follow_camera(run, clip, tmp_path):
    status, out, _ = run("robot", clip, "--no-window", "--log", tmp_path / "gaze.csv", "--fov", 50)
    rows = rows_of(tmp_path / "gaze.csv")
    assert (status, out[:20]) == (0, "ball.mp4: 60 frames,")
    assert list(rows[0])[:6] == ["time", "state", "pan", "tilt", "look_x", "look_y"]
    assert [float(row["time"]) for row in rows] == pytest.approx(np.arange(60) / 25)
    for row in rows[30:]:
        x, y = float(row["look_x"]), float(row["look_y"])
        assert row["state"] == "pursuit"
        assert (x, y) == pytest.approx(ball(float(row["time"])), abs=15)
        focal = 160 / np.tan(np.radians(25))
        assert float(row["pan"]) == pytest.approx(
            np.degrees(np.arctan((x - 319.5) / focal)), abs=0.01
        )


def test_limits_and_view(run, clip, tmp_path):
    flags = "--view 0.4 --pan-limits=-4,6 --tilt-limits 0,0 --max-speed 10 --no-window --log"
    assert run("robot", clip, *flags.split(), tmp_path / "gaze.csv")[0] == 0
    pans, tilts = np.array(
        [(row["pan"], row["tilt"]) for row in rows_of(tmp_path / "gaze.csv")], float
    ).T
    pixel = 0.26  # the window moves by whole pixels, of this many degrees
    assert -4 <= pans.min() < -3
    assert 5 < pans.max() <= 6
    assert not tilts.any()
    assert np.abs(pans[5:] - pans[:-5]).max() <= 10 * 0.2 + pixel


def test_it_records_the_demo_and_overwrites_nothing(run, tmp_path):
    film, log = tmp_path / "demo.mp4", tmp_path / "gaze.csv"
    command = "robot", "--no-window", "--duration", 0.3, "-o", film
    assert run(*command)[0] == 0
    with av.open(film) as container:
        frames = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
    assert (len(frames), frames[0].shape) == (9, (720, 1440))
    assert np.abs(frames[-1].astype(int) - frames[0]).max() > 100
    before = film.read_bytes()
    status, _, error = run(*command, "--log", log)
    assert (status, "--overwrite" in error) == (1, True)
    assert film.read_bytes() == before
    assert not log.exists()


def test_the_clean_view_is_what_the_log_says_with_the_sound(run, data, tmp_path):
    source, film, log = (
        data / "clips" / "bigbuckbunny.mp4",
        tmp_path / "view.mp4",
        tmp_path / "g.csv",
    )
    flags = "--follow --clean --quality 95 --view 0.25 --duration 1 --no-window --log"
    assert run("robot", source, *flags.split(), log, "-o", film)[0] == 0
    rows = rows_of(log)
    with av.open(film) as ours, av.open(source) as theirs:
        assert float(ours.streams.audio[0].duration * ours.streams.audio[0].time_base) > 0.9
        views = [frame.to_ndarray()[: frame.height] for frame in ours.decode(video=0)]
        whole = next(islice(theirs.decode(video=0), len(views) - 1, None)).to_ndarray()
    middle = float(rows[-1]["look_x"]), float(rows[-1]["look_y"])
    assert (len(views), views[0].shape) == (len(rows), (180, 320))
    assert np.abs(cv2.getRectSubPix(whole, (320, 180), middle).astype(int) - views[-1]).mean() < 2


@pytest.mark.parametrize(
    ("source", "algorithm"), [([], "qdct"), (["demo"], "qdct"), (None, "gaze")]
)
def test_real_footage_defaults_to_gaze(run, clip, monkeypatch, source, algorithm):
    sessions = []
    monkeypatch.setattr(Session, "run", lambda self, **_: sessions.append(self))
    run("robot", *([clip] if source is None else source), "--no-window")
    assert sessions[0].robot.detector.settings.algorithm == algorithm


def test_the_source_is_never_its_own_log(run, clip):
    status, _, error = run("robot", clip, "--no-window", "--log", clip, "--overwrite")
    assert (status, "is an input" in error) == (1, True)


def test_a_photograph_is_explored(run, tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), texture(1, 320, 240))
    assert run("robot", tmp_path / "photo.png", "--no-window", "--log", tmp_path / "g.csv")[0] == 0
    rows = rows_of(tmp_path / "g.csv")
    assert len(rows) == 300
    assert len({row["look_x"] for row in rows if row["state"] == "fixation"}) > 5


def test_a_visca_camera_turns_and_ctrl_c_stops_it(run, tmp_path):
    def interrupt():
        try:
            until(lambda: camera.goal and (tmp_path / "gaze.csv").stat().st_size, seconds=120)
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    with MockCamera(rate=20) as camera:
        (thread := threading.Thread(target=interrupt)).start()
        outputs = "--log", tmp_path / "gaze.csv", "-o", tmp_path / "head.mp4"
        status = run(
            "robot", "demo", "--head", camera.url, "--steps", 14.4, "--no-window", *outputs
        )[0]
        thread.join()
        assert status == 0
        assert camera.commands()[-1].endswith(b"\x03\x03\xff")
        assert camera.goal is None
    assert rows_of(tmp_path / "gaze.csv")[0]["look_x"] == ""


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--view 2", "view must be from"),
        ("--fov nan", "fov must be from"),
        ("--pan-limits 10", "such as -45,45"),
        ("--clean", "add -o FILE"),
        ("--follow --dwell -1", "dwell must be from"),
        ("--fps 10", "need a SOURCE"),
        ("--steps 50", "only for a VISCA head"),
        ("demo --head onvif", "'virtual' or visca://"),
        ("--head visca://127.0.0.1", "needs its video"),
        ("-o a.mp4 --log a.mp4", "the same file"),
    ],
)
def test_wrong_usage(run, flags, cause):
    status, _, error = run("robot", "--no-window", *flags.split())
    assert (status, cause in error, error.count("\n")) == (2, True, 1)
