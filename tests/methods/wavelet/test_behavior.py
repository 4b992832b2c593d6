"""Scale saliency as a user meets it, through the `Detector`."""

import pickle

import cv2
import numpy as np
import pytest

from quatsal import Detector, Settings
from quatsal.pipeline import plan
from tests import displays

TRANSFORMS = ("dwt", "dwptbb", "qwt", "qwptbb")
WAVELETS = [{"algorithm": a, "transform": t} for a in ("wss", "dis") for t in TRANSFORMS]
PSS = {"algorithm": "pss"}
OBSERVER = {"algorithm": "dis", "transform": "dwptbb", "mode": "observer"}


def each(*variants):
    return pytest.mark.parametrize("variant", variants, ids=lambda v: "-".join(v.values()))


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)


def disc(radius, center=(305, 225)):
    return cv2.circle(np.full((480, 640, 3), 128, np.uint8), center, radius, (204, 204, 204), -1)


@each(*WAVELETS)
@pytest.mark.parametrize("kind", displays.POP_OUTS)
def test_the_odd_bar_pops_out(variant, kind):
    assert displays.miss(Detector(**variant), kind, seed=0) < 40


@each(WAVELETS[1], OBSERVER, PSS)
def test_motion_can_be_viewed_alone(variant):
    detector = Detector(**variant, weights=(0, 0, 0))
    assert displays.miss(detector, "motion", seed=1) < 40
    assert not detector(disc(20)).grid.any()


@each(WAVELETS[0], PSS)
def test_intensity_alone_is_blind_to_colour(variant):
    luma = np.array([0.114, 0.587, 0.299])
    red = np.array([0, -0.1, 0.1 * luma[1] / luma[2]])
    image = np.float32(0.5 + (disc(20) > 128) * red)
    assert Detector(**variant)(image).at(305, 225) > 0.5
    assert not Detector(**variant, weights=(1, 0, 0))(image).grid.any()


@each(*WAVELETS[:4], OBSERVER, PSS)
def test_brightness_and_contrast_change_nothing(variant):
    image = cv2.GaussianBlur(np.float32(noise(192, 256)) / 256, (0, 0), 1) / 4
    image[60:90, 100:120] *= 2
    detector = Detector(**variant)
    np.testing.assert_allclose(detector(0.3 + image / 2).grid, detector(image).grid, atol=0.02)


@each(*WAVELETS, PSS)
def test_growing_discs_give_growing_scales(variant):
    detector = Detector(**variant)
    radii = np.array([10, 20, 40] if variant is PSS else [6, 20, 55])
    # Without the dual tree, the level depends a little on where the disc lies.
    places = np.random.default_rng(0).integers(150, 330, (9, 2)).tolist()
    scales = np.median([[detector(disc(r, at)).scale_at(*at) for r in radii] for at in places], 0)
    assert (np.diff(scales) > 0).all()
    assert (np.abs(np.log2(scales / (2 * radii))) <= 1).all()


@each(WAVELETS[0], PSS)
def test_scales_are_in_frame_pixels(variant):
    image = disc(22)
    doubled = image.repeat(2, axis=0).repeat(2, axis=1)
    scales = (
        Detector(**variant)(image).scale_at(305, 225),
        Detector(**variant)(doubled).scale_at(610, 450),
    )
    assert scales[1] == 2 * scales[0]


@each(*WAVELETS[:4], OBSERVER, PSS)
def test_flat_frames_give_no_saliency_at_all(variant):
    settings = Settings(**variant)
    algorithm = plan(settings, (48, 64))
    for color in (0, 0, 0), (1, 1, 1), (0.9, 0.3, 0.7):
        rgb = np.float32(np.multiply.outer(color, np.ones(algorithm.shape)))
        assert not algorithm(rgb, None).any()


@each(*WAVELETS[:4], OBSERVER, PSS)
def test_a_noisy_wall_stays_dark_with_or_without_an_object_on_it(variant):
    detector, (wall,) = Detector(**variant), displays.wall(seed=0)
    assert detector(wall).peaks() == []
    result = detector(cv2.circle(wall, (150, 150), 20, (20, 20, 200), -1))
    assert result.at(150, 150) > 0.8
    assert result.grid[:, 36:].max() < 0.25


@each(WAVELETS[0], WAVELETS[7], OBSERVER, PSS)
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (37, 23), (1024, 1), (1, 300)])
def test_any_grid_and_frame_give_a_finite_map_and_scale(variant, size):
    detector = Detector(**variant, size=size)
    for shape in (1, 1), (90, 61), (61, 90):
        result = detector(noise(*shape))
        assert sorted(result.grid.shape) == sorted(size)
        assert result.scale.shape == result.grid.shape
        assert 0 <= result.grid.min() <= result.grid.max() <= 1
        assert np.isfinite(result.scale).all()
        assert result.scale.min() > 0


@each(WAVELETS[0], PSS)
def test_a_large_grid_costs_no_more_than_one_of_256_cells(variant):
    settings = Settings(**variant)
    large, limit = (plan(settings, shape) for shape in [(768, 1024), (192, 256)])
    assert large.shape == limit.shape


@each(WAVELETS[2], PSS)
def test_a_portrait_frame_gives_the_turned_map(variant):
    image, detector = displays.texture(seed=0), Detector(**variant)
    np.testing.assert_allclose(
        detector(image.swapaxes(0, 1)).grid, detector(image).grid.T, atol=0.02
    )


@each(WAVELETS[1], PSS)
def test_results_outlive_the_next_call_and_detectors_pickle(variant):
    detector = Detector(**variant)
    first = detector(disc(20))
    detector(noise(480, 640))
    again = pickle.loads(pickle.dumps(detector))(disc(20))
    np.testing.assert_array_equal(first.grid, again.grid)
    np.testing.assert_array_equal(first.scale, again.scale)
