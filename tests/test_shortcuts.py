"""What the detector skips to save time must not show in its results."""

import cv2
import numpy as np
import pytest

from quatsal import Detector
from quatsal.errors import ImageError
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
    used(PLAIN), used(PLAIN)
    result, expected = used(frame), Detector()(frame)
    assert result.box == expected.box
    assert (result.grid == expected.grid).all()


def test_new_settings_apply_to_the_usual_frame():
    used = Detector()
    used(PLAIN)
    used.configure(sigma=0.1)
    assert (used(PLAIN).grid == Detector(sigma=0.1)(PLAIN).grid).all()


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
