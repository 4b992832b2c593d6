"""Each whole algorithm against its slow twin."""

import numpy as np
import pytest
from scipy import ndimage

from quatsal.image.color import Mixer
from quatsal.pipeline import plan
from quatsal.settings import DESCRIPTIONS, Settings
from tests.reference import wavelet, wavelet_pss


def scene(shape):
    """Colour and motion planes with detail at every scale, and a red block."""
    random = np.random.default_rng(0)
    layers = [
        s * ndimage.gaussian_filter(random.normal(size=(4, *shape)), (0, s, s)) for s in (1, 4)
    ]
    planes = 0.4 + 0.1 * sum(layers)
    planes[0, 10:22, 13:27] += 0.3
    planes = np.float32(planes.clip(0, 1))
    return planes[:3], planes[3] ** 4


def run(shape, moving, **changes):
    settings = Settings(**changes)
    algorithm = plan(settings, shape)
    rgb, motion = scene(algorithm.shape)
    algorithm(rgb[::-1].copy(), motion)  # Nothing of an earlier frame may stay behind.
    motion = motion if moving else None
    saliency = algorithm(rgb, motion)
    return (
        saliency,
        algorithm.scale * max(algorithm.shape),
        Mixer(settings, algorithm.shape)(rgb, motion),
    )


@pytest.mark.parametrize("algorithm", ["wss", "dis"])
@pytest.mark.parametrize("transform", DESCRIPTIONS["transform"].choices)
@pytest.mark.parametrize("mode", DESCRIPTIONS["mode"].choices)
def test_wavelet_saliency_matches_the_oracle(algorithm, transform, mode):
    choice = {"algorithm": algorithm, "transform": transform, "mode": mode}
    saliency, diameter, planes = run((24, 16), moving=algorithm == "wss", **choice)
    expected, level = wavelet.scale_saliency(planes, **choice)
    same = np.isclose(diameter, 1.5 * 2**level)
    assert same.mean() > 0.99  # Rounding may settle a near tie the other way.
    np.testing.assert_allclose(saliency[same], expected[same], rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize(("shape", "moving"), [((18, 21), True), ((7, 5), False)])
def test_pss_matches_the_oracle(shape, moving):
    saliency, diameter, planes = run(shape, moving, algorithm="pss", weights="equal")
    expected, radius = wavelet_pss.pss(planes)
    assert expected.max() > 0.5
    assert np.isclose(saliency, expected, atol=5e-3).mean() > 0.99
    assert np.isclose(diameter, 2 * np.where(radius, radius, 16)).mean() > 0.99
