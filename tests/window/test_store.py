import json

import pytest

from quatsal.analysis.areas import Area
from quatsal.settings import Settings
from quatsal_app.window.model import store
from quatsal_app.window.model.state import WindowState

# As release 0.1 wrote it. Never edit this: add a sample for each new version.
VERSION_1 = """{
  "version": 1,
  "panes": [
    {"algorithm": "eigenpqft", "color_space": "lab", "weights": [0.5, 1.0, 2.0], "motion": 0.25,
     "axis": [1.0, 0.0, -1.0], "scales": [1.0, 2.0], "sigma": 0.05, "size": [96, 54],
     "stabilize": true, "transform": "qwt", "mode": "observer", "center_bias": true},
    {"algorithm": "wss", "weights": null}
  ],
  "selected": 1, "style": "contours", "layer": "scale", "colormap": "viridis", "opacity": 0.4,
  "peaks": false, "peak_count": 7, "regions": true, "legend": false, "steady": false,
  "mirror": true, "loop": false, "inside": true, "inside_height": 240, "controls": false,
  "theme": "light", "geometry": "AdnQyw==", "folder": "/data/out",
  "recent": ["/data/caf\\u00e9.mp4", "rtsp://camera.invalid/live"]
}"""
VERSION_2 = """{
  "version": 2, "crop": "9:16", "crop_zoom": 1.5,
  "marked": [["/data/ad.mp4", {"logo": {"box": [40, 20, 200, 90], "start": 1.5, "end": null}}]]
}"""


def test_the_first_format_opens_and_survives_a_round_trip(tmp_path):
    path = tmp_path / "window.json"
    path.write_text(VERSION_1)
    state, notice = store.load(path)
    sample = json.loads(VERSION_1)
    assert notice is None
    assert state.panes == tuple(Settings(**pane) for pane in sample.pop("panes"))
    assert list(state.recent) == sample.pop("recent")
    del sample["version"]
    assert {name: getattr(state, name) for name in sample} == sample
    store.save(state, tmp_path / "new" / "window.json")
    assert store.load(tmp_path / "new" / "window.json") == (state, None)


def test_a_stored_setting_keeps_its_value_when_the_default_changes(tmp_path):
    (path := tmp_path / "window.json").write_text(VERSION_1.replace('ize": true', 'ize": false'))
    assert store.load(path)[0].panes[0].stabilize is False


def test_the_second_format_opens_and_survives_a_round_trip(tmp_path):
    (path := tmp_path / "window.json").write_text(VERSION_2)
    areas = {"logo": Area((40, 20, 200, 90), start=1.5)}
    state = WindowState(crop="9:16", crop_zoom=1.5).with_areas("/data/ad.mp4", areas)
    assert store.load(path) == (state, None)
    store.save(state, path)
    assert store.load(path) == (state, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_opens(tmp_path, encoding):
    (path := tmp_path / "window.json").write_text('{"version": 1, "loop": false}\r\n', encoding)
    assert store.load(path) == (WindowState(loop=False), None)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\x00\xff\xfe junk",
        VERSION_1[:200].encode(),
        b"[]",
        b'{"version": 3}',
        b'{"version": 2, "crop": "wide"}',
        b'{"version": 2, "marked": [["a.png", {"logo": 1}]]}',
        b'{"version": 2, "marked": [1]}',
        b'{"version": 1, "panes": []}',
        b'{"version": 1, "panes": [3]}',
        b'{"version": 1, "panes": [{"algorithm": "gone"}]}',
        b'{"version": 1, "selected": 1}',
        b'{"version": 1, "opacity": NaN}',
        b'{"version": 1, "style": "plaid"}',
        b'{"version": 1, "peaks": "yes"}',
        b'{"version": 1, "recent": [1]}',
        b'{"version": 1, "colour": 1}',
        pytest.param(b"[" * 100_000, id="deep"),
        pytest.param(b'{"version": 1}' + b" " * store.MAX_BYTES, id="huge"),
    ],
)
def test_a_damaged_file_is_set_aside(tmp_path, content):
    (path := tmp_path / "window.json").write_bytes(content)
    (earlier := tmp_path / "window.unread-1.json").write_text("earlier")
    state, notice = store.load(path)
    assert state == WindowState()
    assert notice.file.name in notice.text
    assert notice.file.read_bytes() == content
    assert earlier.read_text() == "earlier"
    assert not path.exists()


def test_the_window_starts_as_it_was_left_and_flags_override(start, still):
    user = start(still, motion=2)
    user.window.resize(780, 500)
    size = user.window.size()
    for keys in ("Ctrl+2", "N", "2", "I", "B"):
        user.press(keys)
    left = user.model.state
    user.leave()

    user = start(still, sigma="0.06")
    assert user.model.state.panes == (left.panes[0], left.panes[1].replace(sigma=0.06))
    assert user.model.state.replace(panes=left.panes, geometry=left.geometry) == left
    assert user.window.height() == size.height()
    assert user.window.inside.isVisible()
    assert user.window.commands["style.heatmap"].isChecked()


def test_flags_win_over_restored_settings_that_they_clash_with(start, still, config):
    store.save(WindowState(panes=(Settings(weights=(0, 0, 0)),)), config)
    assert start(still, motion="0").view.settings == Settings(motion=0)


def test_news_of_a_damaged_file_outlasts_the_greeting(start, config):
    config.parent.mkdir()
    config.write_text("{oops")
    assert "window.unread-1.json" in start(None).message


def test_a_damaged_file_never_blocks_the_window(start, still, config):
    config.parent.mkdir()
    config.write_text("{oops")
    user = start(still)
    assert "window.unread-1.json" in user.message
    user.leave()
    assert config.with_name("window.unread-1.json").read_text() == "{oops"
    assert store.load(config)[0].recent == (str(still),)
