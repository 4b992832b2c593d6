import numpy as np
import pytest
from scipy import ndimage

from quatsal import Detector, Settings
from quatsal.methods.itti import Itti, normalize
from tests.displays import POP_OUTS, miss, texture
from tests.reference import itti as reference


@pytest.mark.parametrize("shape", [(48, 64), (32, 20)])
def test_matches_the_reference(shape):
    itti = Itti(Settings(algorithm="itti"), shape)
    noise = np.random.default_rng(0).random((3, *itti.shape)) ** 12
    rgb = ndimage.gaussian_filter(noise, (0, 2, 2))
    rgb = (rgb / rgb.max()).astype(np.float32)
    expected = reference.saliency(rgb.astype(float))
    assert itti(rgb, None) == pytest.approx(expected, abs=0.01 * expected.max())


@pytest.mark.parametrize(("rivals", "gain"), [([], 1), ([2], 0.25), ([1, 3], 0.25), ([4, 4], 0)])
def test_rival_peaks_weaken_a_map(rivals, gain):
    plane = np.zeros((5, 20), np.float32)
    plane[2, 2 : 5 + 3 * len(rivals) : 3] = [4, *rivals]
    assert normalize(plane + 1) == pytest.approx(plane / 4 * gain)


@pytest.mark.parametrize("kind", POP_OUTS)
def test_the_odd_one_out_wins(kind):
    assert max(miss(Detector(algorithm="itti"), kind, seed) for seed in range(5)) < 40


def test_motion_can_be_switched_off():
    assert max(miss(Detector(algorithm="itti", motion=0), "motion", seed) for seed in range(3)) > 40


def test_a_mirrored_picture_gives_a_mirrored_map():
    image, detector = texture(0), Detector(algorithm="itti")
    assert detector(image[:, ::-1]).grid[:, ::-1] == pytest.approx(detector(image).grid, abs=0.03)


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (300, 7)])
def test_any_grid_works(size):
    grid = Detector(algorithm="itti", size=size)(texture(0)).grid
    assert grid.shape == size[::-1]
    assert np.isfinite(grid).all()
