"""What the detector skips to save time must not show in its results."""

from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from quatsal import Detector
from quatsal.errors import ImageError, SettingsError
from quatsal.pipeline import Pipeline
from quatsal.result.confidence import confidence
from tests import displays

PLAIN = displays.texture(3) // 2 + 60
BARRED = np.pad(PLAIN[60:-60], ((60, 60), (0, 0), (0, 0)))


@pytest.mark.parametrize(
    "frame",
    [PLAIN[::-1], PLAIN[..., ::-1], BARRED, PLAIN * np.uint16(4), PLAIN / 255, PLAIN[..., 0]],
    ids=["flipped", "reversed", "bars", "10 bits", "floats", "grey"],
)
def test_a_frame_of_the_usual_shape_is_still_seen_for_what_it_is(frame):
    used = Detector()
    used(PLAIN), used(PLAIN), used(PLAIN)
    result, expected = used(frame), Detector()(frame)
    assert result.box == expected.box
    assert (result.grid == expected.grid).all()


def test_new_settings_apply_to_the_usual_frame():
    used = Detector()
    used(PLAIN), used(PLAIN), used(PLAIN)
    used.order = "rgb"
    assert (used(PLAIN).rgb == Detector(order="rgb")(PLAIN).rgb).all()
    used.configure(sigma=0.1)
    assert (used(PLAIN).grid == Detector(sigma=0.1, order="rgb")(PLAIN).grid).all()


class Unusual(np.ndarray):
    """Frames of this type take every step in Python."""


def eventful():
    """Frames and times: rest, a mover, a pan, a pause, a still, a cut shown twice, and a seek."""
    world = displays.texture(8, 1000, 480) // 2 + 60
    for i in range(20):
        frame = world[:, 9 * max(i - 9, 0) :][:, :640].copy()
        frame[200:250, 20 * max(i, 4) :][:, :50] = 250
        yield frame, i / 30
    yield from ((frame, 19 / 30), (PLAIN, None), (frame, 20 / 30), (frame, 21 / 30))
    yield from ((PLAIN, time) for time in (0.75, 0.75, 1, np.float32(1.25), 0))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"algorithm": "eigenpqft"},
        {"algorithm": "sr", "motion": 0},
        {"algorithm": "gaze"},
        {"color_space": "lab"},
        {"size": (40, 30)},
        {"scales": (1, 2)},
        {"scales": (1, 3), "algorithm": "eigenpqft"},
        {"scales": (1, 1.001)},
        {"scales": (0.5, 1.2, 3)},
        {"stabilize": False},
    ],
    ids=str,
)
def test_one_call_a_frame_gives_what_the_separate_steps_give(settings, monkeypatch):
    quick, slow, cuts = Detector(**settings), Detector(**settings), []
    separately = Mock(wraps=Pipeline.run)
    for frame, time in eventful():
        expected = slow(frame.view(Unusual), time)
        with monkeypatch.context() as patch:
            patch.setattr(Pipeline, "run", lambda *arguments: separately(*arguments))
            result = quick(frame, time)
        for name in "grid", "rgb", "motion", "strength", "confidence", "time", "cut", "frame_size":
            np.testing.assert_array_equal(getattr(result, name), getattr(expected, name), name)
        cuts += [time] * result.cut
    assert cuts == [0.75, 0.75]
    assert separately.call_count == 5


@pytest.mark.parametrize("time", [np.nan, np.inf])
def test_a_usual_frame_with_no_real_time_is_refused(time):
    used = Detector()
    used(PLAIN, 0), used(PLAIN, 1), used(PLAIN, 2)
    with pytest.raises(SettingsError, match="finite"):
        used(PLAIN, time)


@pytest.mark.parametrize("value", [np.nan, np.inf, -0.1, 1.1])
@pytest.mark.parametrize("place", [(0, 0, 0), (251, 300, 1), (479, 639, 2)], ids=str)
def test_one_bad_float_is_found_in_the_same_pass(value, place):
    frame = PLAIN / np.float32(255)
    frame[place] = value
    with pytest.raises(ImageError, match="0 to 1"):
        Detector()(frame)


def test_confidence_that_is_not_weighed_would_have_been_full(data):
    detector, paths = Detector(), sorted((data / "gaze" / "toronto").glob("*/*.jpg"))[:30]
    results = [detector(cv2.imread(str(path)) // dim) for path in paths for dim in (1, 2, 30)]
    assert [result.confidence for result in results] == [confidence(each.rgb) for each in results]
