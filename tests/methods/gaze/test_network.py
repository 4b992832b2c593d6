import numpy as np
import pytest

from quatsal.image.shrink import shrink
from quatsal.methods.gaze.convolution import convolve, pack, plan_taps
from quatsal.methods.gaze.network import Network
from tests.displays import texture
from tests.reference import gaze as reference


def by_pixel(planes):
    return planes.reshape(len(planes), -1).T.astype(np.float32, order="C")


@pytest.mark.parametrize("shape", [(1, 1), (2, 10), (7, 5), (12, 16)])
@pytest.mark.parametrize(("size", "stride", "dilation"), [(1, 1, 1), (3, 1, 2), (3, 2, 1)])
def test_a_layer_matches_the_oracle(shape, size, stride, dilation):
    random = np.random.default_rng(0)
    source = random.normal(size=(5, shape[0] * stride, shape[1] * stride))
    weights, bias = random.normal(size=(64, 5, size, size)), random.normal(size=64)
    skip = random.normal(size=(64, *shape))
    expected = reference.convolve(source, weights, stride, dilation) + bias[:, None, None] + skip

    out = np.full((skip[0].size + 1, 64), -1, np.float32)
    taps = plan_taps(source.shape[1:], shape, size, dilation)
    convolve(by_pixel(source), taps, pack(weights), bias.astype("f4"), by_pixel(skip), out[:-1])

    np.testing.assert_allclose(out[:-1], by_pixel(expected.clip(0)), atol=1e-4)
    assert (out[-1] == -1).all()


@pytest.mark.parametrize("shape", [(144, 192), (192, 144), (48, 48), (16, 80)])
def test_the_network_matches_the_oracle(shape):
    network = Network(shape)
    for seed in range(2):
        rgb = shrink(texture(seed), shape)
        np.testing.assert_allclose(network(rgb), reference.network(rgb), atol=1e-3)


def test_the_weights_are_under_300_kb():
    assert reference.WEIGHTS.stat().st_size < 300_000


@pytest.mark.parametrize("color", [(0, 0, 0), (0.5, 0.5, 0.5), (0.9, 0.3, 0.1)])
def test_a_plain_picture_has_no_special_place(color):
    rgb = np.ones((3, 144, 192), np.float32) * np.float32(color)[:, None, None]
    assert np.ptp(Network((144, 192))(rgb)) < 1e-4
