import numpy as np
import pytest
from scipy import special, stats

from quatsal.methods.wavelet.entropy import describe, fit


@pytest.mark.parametrize("shape", [0.5, 1, 1.8])
def test_the_fit_recovers_a_generalised_gaussian(shape):
    samples = stats.gennorm.rvs(shape, scale=0.01, size=200_000, random_state=0)
    assert fit(np.float32(samples**2)) == pytest.approx((0.01, shape), rel=0.05)


def level_entropy(energy, searcher):
    out = np.empty((2, *energy.shape[-2:]), np.float32)
    describe(energy, np.array([[False, True], [True, True]]), 0.0, searcher, out)
    return out[1] / out[0]


@pytest.fixture
def energy():
    return np.float32(np.random.default_rng(0).laplace(size=(2, 2, 2, 9, 13)) ** 2)


def test_observer_is_shannons_entropy_of_the_bands(energy):
    expected = stats.entropy(energy.reshape(2, 4, 9, 13)[:, 1:].reshape(6, 9, 13))
    np.testing.assert_allclose(level_entropy(energy, searcher=False), expected, atol=1e-4)


def test_searcher_is_the_cross_entropy_with_each_bands_own_density(energy):
    bands = energy.reshape(2, 4, -1)[:, 1:].reshape(6, -1)
    densities = [stats.gennorm(shape, scale=width) for width, shape in map(fit, bands)]
    g = [d.pdf(np.sqrt(band)) / d.pdf(0) for d, band in zip(densities, bands, strict=True)]
    expected = -special.xlogy(bands / bands.sum(axis=0), g).sum(axis=0)
    np.testing.assert_allclose(level_entropy(energy, searcher=True).ravel(), expected, rtol=1e-3)
