from types import SimpleNamespace

import numpy as np
import pytest

from quatsal import Detector
from quatsal.errors import ImageError
from quatsal_app.ros.images import picture_of

R, G, B = 200, 90, 30
Y, U, V = 116, 85, 181  # the same colour in limited-range BT.601


def message(encoding, even_row, odd_row=None, kind="u1", **changes):
    """8x4 pixels of one colour, from the values of two pixels, in rows padded with 0xff."""
    rows = [
        np.tile(row, 4).astype(kind).tobytes() + b"\xff" * 5
        for row in (even_row, odd_row or even_row)
    ]
    fields = {"width": 8, "height": 4, "step": len(rows[0]), "data": b"".join(rows) * 2}
    return SimpleNamespace(encoding=encoding, is_bigendian=kind == ">u2", **fields | changes)


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (message("rgb8", [R, G, B] * 2), (R, G, B)),
        (message("bgr8", [B, G, R] * 2), (R, G, B)),
        (message("8UC3", [B, G, R] * 2), (R, G, B)),
        (message("rgba8", [R, G, B, 0] * 2), (R, G, B)),
        (message("bgra8", [B, G, R, 0] * 2), (R, G, B)),
        (message("mono8", [G, G]), (G, G, G)),
        (message("mono16", [G * 256] * 2, kind="<u2"), (G, G, G)),
        (message("rgb16", [R * 256, G * 256, B * 256] * 2, kind=">u2"), (R, G, B)),
        (message("bayer_rggb8", [R, G], [G, B]), (R, G, B)),
        (message("bayer_bggr8", [B, G], [G, R]), (R, G, B)),
        (message("bayer_gbrg8", [G, B], [R, G]), (R, G, B)),
        (message("bayer_grbg8", [G, R], [B, G]), (R, G, B)),
        (message("yuv422", [U, Y, V, Y]), (R, G, B)),
        (message("yuv422_yuy2", [Y, U, Y, V]), (R, G, B)),
    ],
    ids=lambda value: getattr(value, "encoding", ""),
)
def test_every_encoding_gives_its_colour_and_none_of_the_padding(image, expected):
    rgb = Detector()(picture_of(image)).rgb * 255
    assert np.abs(rgb.reshape(3, -1).T - expected).max() < 2.5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"step": 20}, "rows of 20"), ({"height": 5}, "do not hold"), ({"width": 0}, "too small")],
)
def test_a_message_that_contradicts_itself(changes, cause):
    with pytest.raises(ImageError, match=cause):
        picture_of(message("rgb8", [R, G, B] * 2, **changes))
