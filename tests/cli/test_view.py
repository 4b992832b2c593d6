import ctypes
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from quatsal.errors import QuatsalError
from quatsal_app.qt import startup
from rigs.window_rig import virtual_screen
from tests.window.user import disc_picture

linux = pytest.mark.skipif(sys.platform != "linux", reason="displays are checked on Linux")


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("QUATSAL_CONFIG", str(tmp_path))
    startup.application.cache_clear()


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_the_real_window_shows_a_heatmap_on_a_real_screen_and_ends_cleanly():
    with virtual_screen(1280, 720) as screen:
        cv2.imwrite(str(picture := screen.folder / "disc.png"), disc_picture(240, 60))
        (preset := screen.folder / "mine.toml").write_text('color_space = "lab"\nmotion = 2')
        command = [sys.executable, "-m", "quatsal_app", picture, "--preset", preset, "--motion=3"]
        # As if opencv-python had been imported by whatever started it.
        leak = {"QT_QPA_PLATFORM_PLUGIN_PATH": str(screen.folder / "cv2" / "qt" / "plugins")}
        environment = screen.environment | leak
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as window:
            try:
                hot = []
                while len(hot) < 100 and window.poll() is None:
                    time.sleep(0.1)
                    blue, green, red, _ = screen.pixels()[100:550, :900].T
                    hot = np.argwhere((red > 230) & (green > 150) & (blue < 130))
            finally:
                window.terminate()
            assert (window.communicate()[1], window.returncode) == (b"", 0)
        assert np.abs(hot.mean(axis=0) - (660, 125)).max() < 40
        (pane,) = json.loads((screen.folder / "window.json").read_text())["panes"]
        assert (pane["color_space"], pane["motion"]) == ("lab", 3)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["demo", "--algorithm", "magic"], 2, "qdct"),
        (["view", "demo", "--weights", "0,0,0", "--motion", "0"], 2, "above 0"),
        (["demo", "--fps", "0"], 2, "frame rate"),
        (["demo", "--resolution", "big"], 2, "1280x720"),
        (["no-such-clip.mp4"], 1, "no-such-clip.mp4: no such file"),
    ],
)
def test_a_slip_is_one_line_and_no_window(run, tmp_path, arguments, status, cause):
    code, _, error = run(*arguments)
    assert (code, error.count("\n")) == (status, 1)
    assert cause in error
    assert not list(tmp_path.iterdir())


@linux
def test_no_display_says_what_to_do(run, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    code, _, error = run("demo")
    assert (code, error.count("\n")) == (1, 1)
    assert "no display" in error
    assert "quatsal record" in error


@linux
def test_a_missing_library_is_named_with_the_command_that_installs_it(monkeypatch):
    def load(path):
        assert Path(path).exists()
        raise OSError("libxcb-cursor.so.0: cannot open shared object file")

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setattr(ctypes, "CDLL", load)
    with pytest.raises(QuatsalError, match=r"libxcb-cursor\.so\.0.*apt install .*libxcb-cursor0"):
        startup.application()


def test_a_failure_inside_qt_is_one_line_and_not_an_abort():
    command = [sys.executable, "-m", "quatsal_app", "demo"]
    environment = os.environ | {"QT_QPA_PLATFORM": "absent"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert '"absent"' in done.stderr
