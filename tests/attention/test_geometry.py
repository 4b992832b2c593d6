import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from quatsal.attention import Angles, Camera, Limits
from quatsal.attention.geometry import Window
from quatsal.attention.heads.interface import Reports
from quatsal.errors import SettingsError


@pytest.mark.parametrize("kind", [Camera, Window])
def test_the_edges_of_the_frame_are_half_the_field_of_view_away(kind):
    camera = kind((640, 480), 90, Angles())
    assert tuple(camera.angles(639.5, 239.5)) == pytest.approx((45, 0))
    assert tuple(camera.angles(319.5, -0.5)) == pytest.approx((0, np.degrees(np.arctan(0.75))))
    assert camera.sees(Angles(44, 0))
    assert not camera.sees(Angles(46, 0))


def test_a_turning_camera_agrees_with_scipy_s_rotations():
    intrinsics = np.array([[320, 0, 319.5], [0, 320, 239.5], [0, 0, 1]])
    for pan, tilt, x, y in np.random.default_rng(0).uniform(
        (-170, -50, 0, 0), (170, 50, 640, 480), (50, 4)
    ):
        camera = Camera((640, 480), 90, Angles(pan, tilt))
        to_base = Rotation.from_euler("YX", [pan, tilt], degrees=True).as_matrix()
        np.testing.assert_allclose(camera.pose, intrinsics @ to_base.T, atol=1e-9)
        facing = Rotation.from_euler("YX", tuple(camera.angles(x, y)), degrees=True).apply(
            [0, 0, 1]
        )
        seen = intrinsics @ to_base.T @ facing
        assert seen[:2] / seen[2] == pytest.approx((x, y))
        assert camera.pixel(camera.angles(x, y)) == pytest.approx((x, y))


def test_what_is_behind_is_not_seen():
    assert not Camera((640, 480), 60, Angles()).sees(Angles(180, 0))


def test_reports_are_interpolated_until_they_go_stale():
    reports = Reports()
    for time, pan in ((1, 10), (2, 20), (1.5, 99), (3, 0)):
        reports.add(time, Angles(pan, -pan))
    assert [reports.at(time) for time in (0, 1.25, 3.4, 3.6)] == [
        Angles(10, -10),
        Angles(12.5, -12.5),
        Angles(0, 0),
        None,
    ]


@pytest.mark.parametrize("wrong", [{"pan": (10, -10)}, {"tilt": (0, 91)}, {"speed": float("nan")}])
def test_impossible_limits(wrong):
    with pytest.raises(SettingsError):
        Limits(**wrong)
