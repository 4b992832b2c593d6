from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from quatsal import Detector, overlay, saliency
from quatsal.image.imagefile import read_image
from quatsal.image.levels import Exposure
from quatsal_app.ros.images import picture_of
from tests import displays

IMAGE = displays.texture(2, 320, 240)


def deep(image, bits):
    return np.rint(image * ((2**bits - 1) / 255)).astype(np.uint16)


def thermal(seed, warmth=400, noise=15, x=120):
    rows, columns = np.ogrid[:120, :160]
    spot = warmth * ((rows - 30) ** 2 + (columns - x) ** 2 < 36)
    return np.random.default_rng(seed).normal(29500 + spot + rows, noise).astype(np.uint16)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_any_depth_gives_the_map_and_the_look_of_eight_bits(bits, tmp_path):
    expected = saliency(IMAGE, color_space="lab")
    pixels = deep(IMAGE, bits)
    fields = {"width": 320, "height": 240, "step": 1920, "is_bigendian": 1, "encoding": "bgr16"}
    pictures = [pixels, picture_of(SimpleNamespace(data=pixels.astype(">u2").tobytes(), **fields))]
    opaque = np.dstack([pixels, np.full((240, 320), 65535, np.uint16)])
    for name, stored in ("a.png", pixels), ("a.tif", pixels), ("a.ppm", pixels), ("b.png", opaque):
        cv2.imwrite(str(tmp_path / name), stored)
        pictures.append(tmp_path / name)
        assert np.abs(read_image(tmp_path / name).astype(int) - IMAGE).max() <= 1
    for picture in pictures:
        assert np.abs(saliency(picture, color_space="lab") - expected).max() < 0.03
        assert np.abs(overlay(picture, expected, opacity=0).astype(int) - IMAGE).max() <= 1
    assert overlay(opaque, expected).shape == (240, 320, 4)


@pytest.mark.parametrize("noise", [0, 15, 60])
def test_a_narrow_range_has_its_peak_whatever_holds_it(noise, tmp_path):
    pixels = thermal(0, noise=noise)
    dead = pixels.copy()
    dead[90, 20], dead[70, 50] = 0, 65535
    cv2.imwrite(str(tmp_path / "a.png"), pixels)
    cv2.imwrite(str(tmp_path / "kelvins.tif"), pixels.astype(np.float32) / 100)
    files = tmp_path / "a.png", tmp_path / "kelvins.tif"
    for picture in pixels, pixels // 4, dead, pixels / 65535, *files, *map(read_image, files):
        result = Detector()(picture)
        assert result.confidence == 1
        assert result.peaks(1)[0][:2] == pytest.approx((120, 30), abs=5)


def test_stretching_makes_nothing_of_a_blank_picture():
    for seed, noise in enumerate((0, 1, 15, 300)):
        assert not Detector()(thermal(seed, 0, noise)).peaks()
    wall = displays.wall(1, "h264")[0] // 4 + 100
    for picture in deep(wall, 10), deep(wall, 12), deep(wall, 16), wall / 255:
        assert not Detector()(picture).peaks()


def test_a_stream_holds_its_levels_until_something_hotter_comes():
    detect, exposure, floors = Detector(), Exposure(), []
    for index in range(20):
        frame = thermal(index, 400 + 5 * index if index < 12 else 4000, 4, 40 + 4 * index)
        result = detect(frame, index / 10)
        floors.append(round(exposure.as_bytes(frame)[100].mean()))
        assert not result.cut
        assert not result.motion[24:].any()
        assert result.motion.any() == (index > 0)
        assert result.peaks(1)[0][:2] == pytest.approx((40 + 4 * index, 30), abs=8)
    assert np.ptp(floors[:12]) <= 1
    assert np.ptp(floors[12:]) <= 1
    assert floors[0] > floors[-1]
