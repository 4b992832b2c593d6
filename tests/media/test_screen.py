"""The screen as a source, on an X server of the test's own."""

import itertools
import shutil
import subprocess
import sys

import numpy as np
import pytest

from quatsal import open_source
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.screen import list_screens
from rigs.doubles import until


@pytest.fixture(scope="module")
def server():
    """Its background is white, and it has no windows."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "320x200x24", "-wr", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield f":{process.stdout.readline().strip()}"
        process.terminate()


@pytest.fixture
def display(server, monkeypatch):
    monkeypatch.setenv("DISPLAY", server)
    for name in "WAYLAND_DISPLAY", "XDG_SESSION_TYPE":
        monkeypatch.delenv(name, raising=False)


WINDOW = """
from PyQt6.QtWidgets import QApplication, QLabel
app = QApplication(["", "-platform", "xcb"])
label = QLabel(styleSheet="background: #ff8000")
label.setGeometry(100, 50, 40, 30)
label.show()
app.exec()
"""


def test_a_region_shows_what_is_there_in_its_own_colours(display):
    expected = np.full((50, 60, 3), 255)
    expected[5:35, 10:50] = 0, 128, 255
    with open_source("screen:1:90,45,60,50") as source:
        assert next(source).image.min() == 255
        with subprocess.Popen([sys.executable, "-c", WINDOW]) as window:
            try:
                until(lambda: np.array_equal(next(source).image, expected))
            finally:
                window.kill()


def test_the_whole_screen_comes_no_faster_than_asked(display):
    assert list_screens() == [(320, 200)]
    with open_source("screen", rate=20) as source:
        frames = list(itertools.islice(source, 5))
    assert {frame.size for frame in frames} == {(320, 200)}
    assert frames[-1].time > 3 / 20


@pytest.mark.parametrize(
    ("spec", "environment", "cause"),
    [
        ("screen:2", {}, "only screen:1"),
        ("screen:0", {}, "only screen:1"),
        ("screen:300,0,21,9", {}, "within 320x200"),
        ("screen:0,0,0,9", {}, "within 320x200"),
        ("screen:left", {}, "X,Y,WIDTH,HEIGHT"),
        ("screen", {"DISPLAY": ""}, "no display"),
        ("screen", {"DISPLAY": "nonsense"}, "cannot be captured"),
        ("screen", {"WAYLAND_DISPLAY": "wayland-0"}, "Wayland"),
    ],
)
def test_where_it_cannot_work_one_line_says_why(display, monkeypatch, spec, environment, cause):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SourceError, match=f"^{spec}: .*{cause}.*$"):
        open_source(spec)
