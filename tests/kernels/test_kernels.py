import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from quatsal.kernels.elementary import exp, log, power
from quatsal.kernels.jit import kernel
from quatsal.kernels.matrix import banded_matmul, matmul, pad, padded
from quatsal.kernels.resample import area_mean, enlarge, interpolation
from tests.reference import spectral as reference

RANDOM_SHAPES = [*np.random.default_rng(0).integers(1, 90, (12, 4)).tolist(), [60, 35, 7, 20]]


@kernel
def elementary(values, out):
    for i, value in enumerate(values):
        out[0, i], out[1, i], out[2, i] = log(value), exp(-value), power(value, 1 / 3)


def test_elementary_functions_are_as_good_as_float32():
    values = np.geomspace(1e-6, 30, 5000).astype(np.float32)
    out = np.empty((3, len(values)), np.float32)
    elementary(values, out)
    exact = values.astype(float)
    np.testing.assert_allclose(out, [np.log(exact), np.exp(-exact), np.cbrt(exact)], rtol=4e-6)


@pytest.mark.parametrize("sides", RANDOM_SHAPES, ids=str)
def test_products_and_resampling(sides):
    rows, terms, columns, other = sides
    random = np.random.default_rng(rows)
    a, b = random.random((rows, terms), np.float32), random.random((terms, columns), np.float32)
    out = padded(rows, columns)
    matmul(a, pad(b), out)
    np.testing.assert_allclose(out[:, :columns], a @ b, rtol=1e-5)
    shape = other, columns
    np.testing.assert_allclose(area_mean(a, shape), reference.area_mean(a, shape), atol=1e-5)
    np.testing.assert_allclose(enlarge(a, shape), cv2.resize(a, shape[::-1]), atol=1e-4)


def test_a_plane_of_any_type_and_layout_is_enlarged():
    plane = np.random.default_rng(0).random((9, 12), np.float32)
    for each in plane, plane.astype(float), plane.T, plane[::-1, ::2]:
        expected = cv2.resize(np.ascontiguousarray(each), (50, 31))
        np.testing.assert_allclose(enlarge(each, (31, 50)), expected, atol=1e-5)


def test_a_row_longer_than_floats_can_count_is_enlarged():
    row = enlarge(np.array([[0, 1, 2, 3]], np.float32), (1, 2**24 + 2**22))[0]
    places = np.arange(0, len(row), 1001)
    expected = ((places + 0.5) * 4 / len(row) - 0.5).clip(0, 3)
    np.testing.assert_allclose(row[places], expected, atol=1e-5)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_rows_of_any_length_are_interpolated(channels):
    random = np.random.default_rng(channels)
    for old, new in np.exp(random.uniform(0, (6, 9), (80, 2))).astype(int).tolist():
        row, out = random.random((1, old * channels), np.float32), padded(1, new * channels)
        banded_matmul(row, interpolation(old, new, channels), out)
        places = (np.arange(new) + 0.5) * old / new - 0.5
        expected = [np.interp(places, range(old), each) for each in row.reshape(-1, channels).T]
        np.testing.assert_allclose(out[0, : new * channels], np.ravel(expected, "F"), atol=1e-4)


NARROW = """
import numpy as np, quatsal
from quatsal.kernels.simd import LANES
from tests import displays
from tests.methods.gaze.test_network import test_a_layer_matches_the_oracle_to_the_last_bit
from tests.reference import spectral
image = displays.texture(0, 681, 511)
assert LANES == 8
expected, _ = spectral.saliency(image[..., ::-1] / 255)
assert abs(quatsal.Detector()(image).grid - expected).max() < 1e-3
test_a_layer_matches_the_oracle_to_the_last_bit((11, 5), 3, 2, 1, False, 0)
"""


def test_the_core_is_right_with_narrow_vectors(request):
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    subprocess.run(
        [sys.executable, "-c", NARROW], check=True, env=environment, cwd=request.config.rootpath
    )
