import numpy as np
import pytest

from quatsal import Detector
from tests import displays

IMAGE = displays.texture(3)


def grid(**settings):
    return Detector(**settings)(IMAGE).grid


@pytest.mark.parametrize("kind", displays.POP_OUTS)
@pytest.mark.parametrize("algorithm", ["qdct", "eigenpqft"])
def test_the_odd_one_out_holds_the_maximum(algorithm, kind):
    detector = Detector(algorithm=algorithm)
    assert max(displays.miss(detector, kind, seed) for seed in range(30)) < 40


@pytest.mark.parametrize("factor", [1e-30, 7, 1e300])
def test_only_the_ratios_of_the_four_weights_matter(factor):
    frames, _ = displays.pop_out("motion", 0)

    def last(scale):
        detector = Detector(weights=np.multiply((0.3, 1, 0.5), scale), motion=2 * scale)
        return [detector(frame, time=time) for frame, time in frames][-1].grid

    np.testing.assert_allclose(last(factor), last(1), atol=1e-5)


def test_the_axis_matters_to_the_fourier_transform_alone():
    assert (grid(axis=(1, 0, 0)) == grid()).all()
    turned = grid(algorithm="eigenpqft", axis=(1, 0, 0))
    assert abs(turned - grid(algorithm="eigenpqft")).max() > 0.01


@pytest.mark.parametrize("pair", [("qdct", "dct"), ("eigenpqft", "pft"), ("eigensr", "sr")])
def test_on_one_channel_the_quaternion_forms_are_the_real_ones(pair):
    quaternion, real = (grid(algorithm=name, weights=(1, 0, 0)) for name in pair)
    np.testing.assert_allclose(quaternion, real, atol=1e-4)
