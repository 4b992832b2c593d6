from time import perf_counter

import av
import cv2
import numpy as np
import pytest

from quatsal import Settings, crop
from quatsal.analysis.areas import Area
from quatsal.media.frame import Frame
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.work.exporting import Export
from quatsal_app.window.work.pane_detector import PaneDetector
from rigs.clips import beeps, read_video, write_video
from tests.window.user import disc_picture


def decoded(path):
    with av.open(path) as container:
        return [(frame.time, frame.to_ndarray(format="bgr24")) for frame in container.decode()]


def test_a_recording_takes_changes_and_closing_finishes_it(start, clip, still, tmp_path):
    user = start(clip)
    button = user.window.toolbar.record
    user.click(button)
    since = user.model.recording.since
    user.window.worker.seek(0)
    user.window.worker.open(str(still))
    user.wait_for_source("disc.png")
    user.press("2")
    user.press("P")
    assert button.text() != "Record"
    closing = perf_counter() - since
    user.leave()
    (path,) = (tmp_path / "videos").iterdir()
    assert user.model.notice.file == path
    times, pictures = zip(*decoded(path), strict=True)
    assert list(times) == sorted(set(times))
    assert closing - 0.002 <= times[-1] <= perf_counter() - since
    assert abs(int(pictures[0][200, 160, 1]) - 110) < 10
    assert pictures[-1][200, 160].max() < 30
    assert pictures[-1][60, 240, 1] > 150


def test_stopping_says_where_the_file_is(start, still):
    user = start(still)
    user.press("Ctrl+R")
    path = user.model.recording.file
    user.press("Ctrl+R")
    assert path.name in user.message
    assert user.window.banner.reveal.isVisible()
    assert user.window.toolbar.record.text() == "Record"
    assert decoded(path)[0][1].shape == (240, 320, 3)


def test_snapshots_are_full_size_and_never_replace_each_other(start, still, tmp_path):
    user = start(still)
    files = []
    for keys in ("S", "S", "Ctrl+3"):
        user.press(keys)
        user.press("Ctrl+T")
        files.append(user.model.notice.file)
    assert sorted(files) == sorted((tmp_path / "pictures").iterdir())
    assert cv2.imread(str(files[0])).shape == (240, 320, 3)
    assert cv2.imread(str(files[2])).shape[1] > 640


def test_a_snapshot_is_what_the_screen_shows(start, still):
    user = start(still)
    user.model.change(crop="1:1", regions=True)
    user.model.edit_areas(lambda _: {"赤 <b>": Area((200, 30, 80, 60))})
    user.window.stage.zoom_by(1.5)
    user.settle()
    user.press("Ctrl+T")
    saved, seen = cv2.imread(str(user.model.notice.file)), user.seen()
    assert saved.shape == seen.shape
    inner = np.s_[8:-8, 8:-8]  # the screen's corners are round
    assert np.abs(saved[inner] - seen[inner]).mean() < 0.5
    assert np.abs(user.view.image[..., :3][inner] - seen[inner]).mean() > 5


def test_export_renders_every_frame_as_it_looks_with_its_sound(start, tmp_path):
    pictures = [disc_picture(30 + 10 * index, 120) for index in range(15)]
    user = start(write_video(tmp_path / "in.mp4", pictures, sound="aac"))
    percents = set()
    user.model.observers.append(lambda _: (now := user.model.export) and percents.add(now.percent))
    user.press("2")
    user.pick_file("Ctrl+E", tmp_path / "out")
    user.until(lambda: "out.mp4" in user.message and not user.model.export)
    times, frames = read_video(tmp_path / "out.mp4")
    assert times == pytest.approx(np.arange(15) / 10)
    assert beeps(tmp_path / "out.mp4") == pytest.approx([1], abs=0.01)
    for index, frame in enumerate(frames):
        assert frame[120, 30 + 10 * index].max() > 150 > 40 > frame[30, 290].max()
    assert {0, 100} < percents


def test_a_stopped_export_leaves_the_old_file(start, clip, tmp_path, monkeypatch):
    def report(export, done, total, report=Export._report):
        report(export, done, total)
        if done == 3:
            export._stop.wait()

    monkeypatch.setattr(Export, "_report", report)
    (path := tmp_path / "old.mp4").write_bytes(b"old")
    user = start(clip)
    user.window.worker.export(str(path))
    user.until(lambda: user.window.exporting.bar.value() == 6)
    user.click(user.window.exporting.stop)
    assert "old.mp4 is left as it was" in user.message
    assert (path.read_bytes(), len(decoded(tmp_path / "old.partial.mp4"))) == (b"old", 3)


def test_a_photographs_crop_is_the_one_that_the_command_gives(data):
    pane, gaze = PaneDetector(Settings()), Settings(algorithm="gaze")
    for path in sorted((data / "photos" / "clic").glob("*.jpg"))[:8]:
        pane.analyse(Frame(cv2.imread(str(path)), None, 0), gaze, timed=False)
        assert pane.crop(WindowState(crop="9:16")) == crop(cv2.imread(str(path)), "9:16")


def test_the_crop_is_shown_and_exported(start, still, clip, tmp_path):
    user = start(still)
    user.choose(user.window.crop.shape, "9:16")
    x, y, width, height = user.view.crop
    assert (y, width, height) == (0, 135, 240)
    assert x < 228 < 252 < x + width
    picture = user.seen()
    inside, outside = (
        picture[p.y(), p.x(), 1] for p in (user.point(x + 9, 160), user.point(60, 160))
    )
    assert inside > 100 > 60 > outside
    user.pick_file("Ctrl+Shift+E", tmp_path / "part.png")
    wanted = cv2.imread(str(still))[:, x : x + width]
    np.testing.assert_array_equal(cv2.imread(str(tmp_path / "part.png")), wanted)

    user.window.worker.open(str(clip))
    user.wait_for_source("disc.mp4")
    user.pick_file("Ctrl+Shift+E", tmp_path / "part.mp4")
    user.until(lambda: "part.mp4" in user.message)
    frames = read_video(tmp_path / "part.mp4")[1]
    assert (len(frames), frames[0].shape) == (50, (240, 136, 3))
    assert sum(frame.max() > 240 for frame in frames) >= 40


def test_a_folder_that_cannot_be_written_is_a_message(start, still):
    user = start(still)
    user.model.change(folder=str(still / "inside"))
    user.click(user.window.toolbar.record)
    assert "disc.png/inside" in user.message
    assert not user.window.toolbar.record.isChecked()
