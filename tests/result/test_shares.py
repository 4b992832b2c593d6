import numpy as np
import pytest

from quatsal import Detector
from quatsal.errors import SettingsError
from tests import displays

RESULT = Detector()(displays.texture(3, 681, 511))


def test_parts_add_up_and_a_mask_agrees_with_its_box():
    parts = [(0, 0, 205, 511), (205, 0, 476, 97), (205, 97, 476, 414)]
    assert sum(map(RESULT.share, parts)) == pytest.approx(1)
    assert RESULT.share((-50, -50, 5000, 5000)) == pytest.approx(1)
    assert RESULT.share((700, 0, 10, 10)) == RESULT.share((5, 5, 0, 10)) == 0
    mask = np.zeros((511, 681), bool)
    mask[97:, 205:] = True
    for each in mask, mask * np.uint8(255), mask * 1.0:
        assert RESULT.share(each) == pytest.approx(RESULT.share(parts[2]), abs=1e-4)


def test_a_lone_object_gets_far_more_than_its_area_and_a_blank_frame_shares_by_area():
    image = np.full((480, 640, 3), 128, np.uint8)
    box = 340, 40, 160, 120
    assert Detector()(image).share(box) == pytest.approx(1 / 16)
    image[85:115, 405:435] = 0, 0, 255
    assert Detector()(image).share(box) > 0.3


@pytest.mark.parametrize(
    "area", [(1, 2, 3), "logo", None, (0, 0, -1, 5), (0, 0, np.nan, 5), np.ones((4, 4)), [1, [2]]]
)
def test_a_malformed_area_is_refused(area):
    with pytest.raises(SettingsError, match=r"area|box"):
        RESULT.share(area)
