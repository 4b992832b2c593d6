import cv2
import numpy as np
import pytest

from quatsal import Detector
from quatsal.methods.spectral.fourier import spectrum
from tests import displays
from tests.reference import spectral as reference

SPECTRAL = ("qdct", "eigenpqft", "eigensr", "pqft", "dct", "pft", "sr")
IMAGE = displays.texture(1, 331, 257)


def assert_agrees(result, image, **settings):
    grid, strength = reference.saliency(image[..., ::-1] / 255, **settings)
    np.testing.assert_allclose(result.grid, grid, atol=1e-3)
    assert result.strength == pytest.approx(strength, rel=1e-3)


@pytest.mark.parametrize("color_space", reference.WEIGHTS)
@pytest.mark.parametrize("algorithm", SPECTRAL)
def test_every_algorithm_in_every_colour_space(algorithm, color_space):
    settings = {"algorithm": algorithm, "color_space": color_space}
    assert_agrees(Detector(**settings)(IMAGE), IMAGE, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"size": (37, 21), "axis": (1, -2, 0.5), "weights": (3, 0, 1)},
        {"size": (5, 3), "sigma": 0},
        {"size": (20, 36), "sigma": 0.2, "axis": (0, 0, -4)},
        {"size": (24, 18), "scales": (1, 2)},
        {"size": (30, 20), "scales": (0.5, 1.2, 3)},
    ],
    ids=str,
)
@pytest.mark.parametrize("algorithm", SPECTRAL)
def test_other_grids_axes_weights_and_scales(algorithm, settings):
    result = Detector(algorithm=algorithm, **settings)(IMAGE)
    assert_agrees(result, IMAGE, algorithm=algorithm, **settings)


@pytest.mark.parametrize(
    "size", [(2, 31), (49, 7), (128, 96), (75, 45), (9, 100), (1, 13)], ids=str
)
def test_the_cosine_transform_of_any_length(size):
    assert_agrees(Detector(size=size)(IMAGE), IMAGE, size=size)


@pytest.mark.parametrize("algorithm", SPECTRAL)
def test_motion_is_the_scalar_part_on_a_portrait_frame(algorithm):
    first = displays.texture(2, 240, 320)
    second = first.copy()
    second[100:131, 50:87] = 255
    detector = Detector(algorithm=algorithm, motion=2.5)
    detector(first, time=0)
    result = detector(second, time=0.1)
    assert result.motion.max() > 0.2
    assert_agrees(result, second, algorithm=algorithm, motion=2.5, change=result.motion)


@pytest.mark.parametrize("algorithm", ["qdct", "eigenpqft"])
def test_photographs(data, algorithm):
    for number in (3, 40, 77):
        image = cv2.imread(str(data / f"gaze/toronto/Original Image Set/{number}.jpg"))
        assert_agrees(Detector(algorithm=algorithm)(image), image, algorithm=algorithm)


def test_the_displayed_spectrum_is_the_left_sided_transform():
    q = np.random.default_rng(0).random((4, 9, 14), np.float32)
    expected = reference.qft(np.moveaxis(q, 0, -1), np.array([0, 1, -2, 2]) / 3)
    np.testing.assert_allclose(np.moveaxis(spectrum(q, (1, -2, 2)), 0, -1), expected, atol=1e-5)


def test_the_oracle_multiplies_as_hamilton_did():
    one, i, j, k = np.eye(4)
    assert (reference.hamilton(i, j) == k).all()
    assert (reference.hamilton(j, i) == -k).all()
    assert (reference.hamilton(reference.hamilton(i, j), k) == -one).all()
