import numpy as np
import pytest

from quatsal.image.shrink import shrink
from quatsal.methods.gaze.convolution import convolve, pack, plan_taps
from quatsal.methods.gaze.network import Network, fitted
from tests.displays import texture
from tests.reference import gaze as reference


def by_pixel(planes):
    return planes.reshape(len(planes), -1).T.astype(np.float32, order="C")


@pytest.mark.parametrize("shape", [(1, 1), (2, 10), (7, 5)])
@pytest.mark.parametrize(("size", "stride", "dilation"), [(1, 1, 1), (5, 1, 2), (3, 2, 1)])
@pytest.mark.parametrize("depthwise", [False, True])
def test_a_layer_matches_the_oracle(shape, size, stride, dilation, depthwise):
    random = np.random.default_rng(0)
    source = random.normal(size=(32 if depthwise else 5, shape[0] * stride, shape[1] * stride))
    weights = random.normal(size=(32, 1 if depthwise else 5, size, size))
    bias, skip = random.normal(size=32).astype("f4"), random.normal(size=(32, *shape))
    expected = reference.convolve(source, weights, stride, dilation) + bias[:, None, None] + skip

    out = np.full((skip[0].size + 1, 32), -1, np.float32)
    taps = plan_taps(source.shape[1:], shape, size, dilation)
    convolve(by_pixel(source), taps, pack(weights), bias, by_pixel(skip), 0.0, False, out[:-1])

    np.testing.assert_allclose(out[:-1], by_pixel(expected.clip(0)), atol=1e-4)
    assert (out[-1] == -1).all()


@pytest.mark.parametrize("shape", [(192, 256), (80, 48), (16, 80)])
def test_the_network_matches_the_oracle(shape):
    network = Network(shape, fitted())
    for seed in range(2):
        rgb = shrink(texture(seed), shape)
        found = [*network(rgb), network.faces()]
        np.testing.assert_allclose(found, reference.network(rgb), atol=2e-3)


def test_the_weights_are_small():
    assert reference.WEIGHTS.stat().st_size < 1_500_000


@pytest.mark.parametrize("color", [(0, 0, 0), (0.5, 0.5, 0.5), (0.9, 0.3, 0.1)])
def test_a_plain_picture_has_no_special_place(color):
    rgb = np.ones((3, 96, 128), np.float32) * np.float32(color)[:, None, None]
    assert abs(Network((96, 128), fitted())(rgb)).max() < 1e-4
