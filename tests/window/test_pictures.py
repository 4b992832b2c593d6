import gc

import numpy as np
import pytest

from quatsal import Detector, YuvImage
from quatsal.drawing.heatmap import colors
from quatsal_app.qt.qimages import to_qimage
from quatsal_app.qt.screen_fit import fit
from quatsal_app.window.work.quaternion import panels


@pytest.mark.parametrize("channels", [3, 4])
def test_an_image_keeps_a_strided_array_alive_and_its_channels_in_order(channels):
    array = np.full((5, 14, channels), 255, np.uint8)
    array[3, 4, :3] = 10, 20, 30
    image = to_qimage(array[:, ::2])
    del array
    gc.collect()
    assert (image.width(), image.height()) == (7, 5)
    assert image.pixelColor(2, 3).getRgb() == (30, 20, 10, 255)


@pytest.mark.parametrize(("matrix", "red"), [("bt709", (63, 102, 240)), ("bt601", (81, 90, 240))])
def test_decoded_video_gets_its_own_colours(matrix, red):
    shapes = (36, 64), (18, 32), (18, 32)
    planes = (np.full(shape, value, np.uint8) for shape, value in zip(shapes, red, strict=True))
    picture = fit(YuvImage(*planes, matrix), (45, 25))
    assert picture.shape == (25, 45, 4)
    assert np.abs(picture - np.array([0, 0, 255, 255])).max() <= 2


def test_fine_stripes_shrink_to_grey_and_not_to_moire():
    stripes = np.zeros((541, 961, 3), np.uint8)
    stripes[:, ::2] = 200
    assert np.abs(fit(stripes, (201, 113))[..., :3] - 100.0).max() <= 1


def test_the_spectrum_of_a_red_wave():
    """Red is i. A cosine in it gives coefficients along i: eigenaxis i, eigenangle 90 degrees."""
    image = np.zeros((48, 64, 3), np.float32)
    image[..., 2] = 0.5 + 0.4 * np.cos(2 * np.pi * 5 * np.arange(64) / 64)
    scalar, i, j, k, magnitude, angle, axis = panels(Detector(color_space="rgb")(image))
    assert max(part.max() for part in (scalar, j, k)) < 30
    assert i[0, 0, 2] > 200 > i[0, 6, 1]
    lit = np.argwhere(magnitude[..., 1] > 200)
    assert lit.tolist() == [[24, 27], [24, 32], [24, 37]]
    assert np.abs(angle[24, 37, ::-1] - colors("plasma")[128].astype(int)).max() <= 2
    assert np.abs(axis[24, 37, ::-1] - np.array([255, 128, 128])).max() <= 1
