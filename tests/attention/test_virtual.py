import numpy as np
import pytest

from quatsal import YuvImage
from quatsal.attention import Angles, Limits, VirtualHead

PICTURE = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)


def test_latency_then_acceleration_then_speed():
    head = VirtualHead(limits=Limits(speed=50), latency=0.1, acceleration=500)
    head.angles(0)
    head.turn(Angles(40, 0), 0)
    pans = np.array([head.angles(tick / 100).pan for tick in range(150)])
    speeds = np.diff(pans) * 100
    assert not pans[:11].any()
    assert pans[11] > 0
    assert speeds.max() == pytest.approx(50)
    assert np.abs(np.diff(speeds)).max() * 100 == pytest.approx(500)
    assert pans.max() == pytest.approx(40, abs=0.01)


def test_stop_brakes_at_once_and_drops_the_commands_on_their_way():
    head = VirtualHead()
    head.angles(0)
    head.turn(Angles(80, 0), 0)
    pan = head.angles(0.3).pan
    head.turn(Angles(-80, 0), 0.3)
    head.stop()
    assert pan < head.angles(1.5).pan < pan + 120**2 / (2 * 1500)


@pytest.mark.parametrize(("view", "size"), [(0.05, (8, 6)), (0.33, (52, 40)), (1, (160, 120))])
def test_the_view_is_the_part_of_the_picture_that_the_angles_say(view, size):
    head, random = VirtualHead(view=view), np.random.default_rng(1)
    for time in np.arange(60) / 5:
        seen, camera = head.see(PICTURE, time)
        focal = size[0] / 2 / np.tan(np.radians(30))
        x, y = np.tan(np.radians(tuple(camera.gaze))) * (focal, -focal) + (79.5, 59.5)
        (height, width), (left, top) = seen.shape[:2], head.corner
        assert (width, height) == size
        assert head.look == pytest.approx((x, y))
        assert np.array_equal(seen, PICTURE[top : top + height, left : left + width])
        head.turn(Angles(*random.uniform(-89, 89, 2)), time)


def test_the_luma_of_decoded_video_is_cut_without_a_copy():
    y = PICTURE[..., 0]
    seen, _ = VirtualHead().see(YuvImage(y, y[::2, ::2], y[::2, ::2]), 0)
    assert np.array_equal(seen.y, y[30:90, 40:120])
    assert np.array_equal(seen.u, y[30:90:2, 40:120:2])
    assert np.shares_memory(seen.y, y)


def test_colour_stays_with_brightness_wherever_decoded_video_is_cut():
    ramp, head = np.add.outer(np.arange(60), np.arange(80)).astype(np.uint8), VirtualHead(view=0.33)
    picture = YuvImage(ramp.repeat(2, 0).repeat(2, 1), ramp, ramp)
    for time in np.arange(20) / 5:
        seen, _ = head.see(picture, time)
        assert seen.u.mean() == pytest.approx(seen.y.mean(), abs=0.05)
        head.turn(Angles(2 * time, -3 * time), time)


@pytest.mark.parametrize("view", [0.05, 0.5, 1])
@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (119, 157)])
def test_decoded_video_of_odd_sizes_is_cut_up_to_its_corners(shape, view):
    y, head = PICTURE[: shape[0], : shape[1], 0], VirtualHead(view=view)
    for time, aim in enumerate([Angles(89, -89), Angles(89, -89), Angles(-89, 89), Angles()]):
        seen, camera = head.see(YuvImage(y, y[::2, ::2], y[::2, ::2]), time)
        assert seen.shape[::-1] == camera.size
        head.turn(aim, time)
