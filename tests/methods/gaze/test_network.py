import numpy as np
import pytest

from quatsal.image.shrink import shrink
from quatsal.methods.gaze.convolution import (
    GROUP,
    HARDSWISH,
    LINEAR,
    RELU,
    UNIT,
    convolve,
    pack,
    plan_taps,
)
from quatsal.methods.gaze.network import Network, fitted
from tests.displays import texture
from tests.reference import gaze as reference


def by_pixel(planes):
    """Whole numbers as pairs, with room for a whole last group of pixels."""
    values = np.pad(planes.reshape(len(planes), -1).T, ((0, GROUP), (0, len(planes) % 2)))
    return values.astype(np.int16, order="C").view(np.int32)


@pytest.mark.parametrize("shape", [(1, 1), (2, 10), (11, 5)])
@pytest.mark.parametrize(("size", "stride", "dilation"), [(1, 1, 1), (5, 1, 2), (3, 2, 1)])
@pytest.mark.parametrize("depthwise", [False, True])
@pytest.mark.parametrize("activation", [LINEAR, RELU, HARDSWISH])
def test_a_layer_matches_the_oracle_to_the_last_bit(
    shape, size, stride, dilation, depthwise, activation
):
    random = np.random.default_rng(0)
    source = random.integers(-32767, 32768, (32 if depthwise else 5, *np.multiply(shape, stride)))
    weights = random.integers(-127, 128, (32, 1 if depthwise else 5, size, size))
    # From a small part of the activation's bend to far beyond what fits.
    scale, bias = np.geomspace(1e-5, 0.02, 32), random.normal(size=32)
    skip = random.integers(-300, 300, (32, *shape))
    sums = reference.convolve(source, weights * scale[:, None, None, None], stride, dilation)
    bend = {LINEAR: np.positive, RELU: reference.relu, HARDSWISH: reference.hardswish}[activation]
    expected = (UNIT * bend((sums + skip) / UNIT + bias[:, None, None])).clip(-32767, 32767)

    pairs, out = by_pixel(source), by_pixel(0 * skip) - 1
    taps = plan_taps(source.shape[1:], pairs.shape[1], shape, size, dilation)
    convolve(pairs, taps, *pack(weights, scale, bias), by_pixel(skip), activation, out)

    found = out.view(np.int16)[: skip[0].size].T.reshape(skip.shape)
    np.testing.assert_allclose(found, expected, atol=0.51)
    assert (out[-1] == -1).all()


@pytest.mark.parametrize("shape", [(224, 304), (80, 48), (16, 80)])
def test_the_network_matches_the_oracle_but_for_rounding(shape):
    network = Network(shape, fitted())
    for seed in range(2):
        rgb = shrink(texture(seed), shape)
        errors = network.conclude(network.begin(rgb)) - reference.network(rgb)
        assert np.sqrt(np.mean(errors**2)) < 0.03
        assert abs(errors).max() < 0.15


def test_the_weights_are_small():
    assert reference.WEIGHTS.stat().st_size < 1_500_000


@pytest.mark.parametrize("color", [(0, 0, 0), (0.5, 0.5, 0.5), (0.9, 0.3, 0.1)])
def test_a_plain_picture_has_no_special_place(color):
    rgb = np.ones((3, 96, 128), np.float32) * np.float32(color)[:, None, None]
    network = Network((96, 128), fitted())
    assert abs(network.conclude(network.begin(rgb))[:2]).max() < 1e-4


def test_the_second_half_needs_nothing_but_what_the_first_gave():
    network, other = (Network((96, 128), fitted()) for _ in range(2))
    halfway = network.begin(shrink(texture(0), (96, 128)))
    expected = network.conclude(halfway)
    other.conclude(other.begin(shrink(texture(1), (96, 128))))
    np.testing.assert_array_equal(other.conclude(halfway), expected)
