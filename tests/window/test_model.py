import ast
import itertools
import shlex
import subprocess
import sys

import pytest

from quatsal.settings import Settings
from quatsal_app.window.model import readouts, snippets
from quatsal_app.window.model.meter import Meter
from quatsal_app.window.model.state import MAX_RECENT, WindowState
from quatsal_app.window.model.tiling import tile
from quatsal_app.window.model.updates import notice_of

AWKWARD = '/tmp/it\'s a "clip" $(x); &.mp4'


def test_new_panes_differ_and_fewer_panes_keep_the_selected_one():
    state = WindowState(panes=(Settings(algorithm="eigenpqft", motion=3),)).with_panes(4)
    assert len({pane.algorithm for pane in state.panes}) == 4
    assert {pane.motion for pane in state.panes} == {3}
    fewer = state.replace(selected=3).with_panes(2)
    assert fewer.panes == (state.panes[0], state.panes[3])
    assert fewer.settings == state.panes[3]


def test_recent_items_are_newest_first_without_repeats():
    state = WindowState()
    for name in [*map(str, range(20)), "15"]:
        state = state.with_recent(name)
    assert state.recent[:3] == ("15", "19", "18")
    assert len(set(state.recent)) == len(state.recent) == MAX_RECENT


def test_the_meter_counts_gaps_but_not_repaints_or_pauses():
    meter = Meter()
    for serial in (1, 2, 2, 5, 6):
        meter.painted(serial, serial / 50)
    assert (meter.dropped, meter.rate) == (2, pytest.approx(30))
    meter.interrupt()
    meter.painted(90, 9)
    assert (meter.dropped, meter.rate) == (2, None)


@pytest.mark.parametrize("aspect", [0.5, 4 / 3, 16 / 9, 12])
def test_tiles_stay_inside_and_apart(aspect):
    for count, space in itertools.product(range(1, 8), [(900, 500), (400, 900), (1800, 300)]):
        tiling = tile(count, space, aspect, 10, 20)
        width, height = tiling.size[0], tiling.size[1] + 20
        assert len(tiling.corners) == count
        for x, y in tiling.corners:
            assert 0 <= x <= space[0] - width
            assert 0 <= y <= space[1] - height
        for (x, y), (u, v) in itertools.combinations(tiling.corners, 2):
            assert abs(x - u) > width or abs(y - v) > height


def test_tiles_take_the_arrangement_that_shows_most():
    assert tile(4, (800, 600), 4 / 3, 0, 0).size == (400, 300)
    assert tile(2, (400, 900), 4 / 3, 0, 0).corners == [(0, 150), (0, 450)]


def test_a_caption_says_what_tells_a_pane_apart():
    plain, other = Settings(stabilize=False), Settings(sigma=0.1, axis=(1, 0, 0), stabilize=True)
    assert readouts.pane_details(Settings()) == "YUV"
    assert readouts.pane_details(plain, [other]) == "YUV · smoothing 0.039 · stabilise off"
    assert readouts.pane_details(other, [plain]) == "YUV · smoothing 0.1 · stabilise"
    assert [readouts.clock(seconds) for seconds in (59.9, 3725)] == ["0:59", "1:02:05"]


def test_a_librarys_error_does_not_give_a_password_away(capsys):
    error = OSError(5, "I/O error", "rtsp://me:hunter2@camera.invalid/live")
    notice = notice_of(error, source="rtsp://camera.invalid/live")
    assert "camera.invalid" in notice.text
    assert "hunter2" not in repr([notice, capsys.readouterr()])


def test_a_file_name_stays_one_word_in_a_command_and_in_python():
    words = shlex.split(snippets.as_command(AWKWARD, Settings(axis=(-1, 0, 1))))
    assert words == ["quatsal", AWKWARD, "--axis", "-1,0,1"]
    nodes = ast.walk(ast.parse(snippets.as_python(AWKWARD, Settings())))
    assert AWKWARD in [node.value for node in nodes if isinstance(node, ast.Constant)]


@pytest.mark.parametrize(
    ("source", "word"), [("map", "./map"), ("-a.mp4", "./-a.mp4"), ("demo", "demo"), ("0", "0")]
)
def test_a_copied_file_name_is_no_command_and_no_flag(source, word):
    assert snippets.as_command(source, Settings()) == f"quatsal {word}"


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [("app", "numba"), ("work.engine, quatsal_app.window.model.store", "PyQt6")],
)
def test_the_widgets_load_no_numba_and_the_worker_no_qt(modules, unwanted):
    code = f"import sys, quatsal_app.window.{modules}; sys.exit({unwanted!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
