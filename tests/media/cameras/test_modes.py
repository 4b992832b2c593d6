import pytest

from quatsal.media.sources.cameras.modes import Mode, distinct, nearest, rates_within


def modes(format, text):
    return [Mode(*map(int, word.replace("@", "x").split("x")), format) for word in text.split()]


WEBCAM = distinct(
    modes("h264", "640x480@30 1280x720@30 1920x1080@30")
    + modes("yuyv422", "640x480@30 640x360@30 1280x720@10 1920x1080@5 2304x1536@2")
    + modes("mjpeg", "640x480@30 640x480@60 1280x720@30 1280x720@15 1920x1080@30")
)


@pytest.mark.parametrize(
    ("offered", "expected"),
    [
        ("640x480@60 1024x768@60 1600x1200@30 1920x1080@30 1280x720@60 1280x720@30", "1280x720@30"),
        ("640x480@30 1280x720@30 1280x960@30 1920x1080@30 3264x2448@15", "1280x960@30"),
        ("640x480@30 640x360@30 1280x720@10", "640x360@30"),
        ("1920x1080@30 1080x1920@30 1760x1328@30 1552x1552@30 1280x720@30", "1280x720@30"),
        ("160x120@9 80x60@9", "160x120@9"),
    ],
    ids=["HDMI grabber", "4:3 sensor", "slow bus", "laptop with a square mode", "thermal"],
)
def test_by_default_a_camera_is_fluent_and_in_its_own_shape(offered, expected):
    assert [nearest(modes("mjpeg", offered), None, None)] == modes("mjpeg", expected)


@pytest.mark.parametrize(
    ("rate", "size", "expected"),
    [
        (None, None, Mode(1280, 720, 30, "mjpeg")),
        (None, (640, 480), Mode(640, 480, 30, "yuyv422")),
        (60, None, Mode(640, 480, 60, "mjpeg")),
        (14, None, Mode(1280, 720, 15, "mjpeg")),
        (60, (1900, 1000), Mode(1920, 1080, 30, "mjpeg")),
        (None, (9000, 6000), Mode(2304, 1536, 2, "yuyv422")),
    ],
)
def test_the_nearest_size_then_rate_is_taken_in_its_cheapest_format(rate, size, expected):
    assert nearest(WEBCAM, rate, size) == expected


def test_a_range_of_rates_offers_its_top_the_usual_and_the_one_asked_for():
    assert rates_within(5, 60, 12) == {12, 30, 60}
    assert rates_within(5, 20, 1) == {5, 20}
