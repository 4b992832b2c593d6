from time import perf_counter

import av
import cv2
import numpy as np

from quatsal import Detector
from quatsal.media.layout import Layout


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
    user.until(lambda: button.text() not in ("Record", "0:00"))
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
    wanted = Layout(peaks=3)(cv2.imread(str(still)), Detector()(still))
    np.testing.assert_array_equal(cv2.imread(str(files[0])), wanted)
    assert cv2.imread(str(files[2])).shape == (480, 640, 3)


def test_a_folder_that_cannot_be_written_is_a_message(start, still):
    user = start(still)
    user.model.change(folder=str(still / "inside"))
    user.click(user.window.toolbar.record)
    assert "disc.png/inside" in user.message
    assert not user.window.toolbar.record.isChecked()
