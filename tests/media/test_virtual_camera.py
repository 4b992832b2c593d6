"""What reaches pyvirtualcam. `tests/driver` reads it back from a real device."""

import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from quatsal.errors import QuatsalError
from quatsal.image.yuv import YuvImage
from quatsal.media.encoding.virtual_camera import VirtualCamera

RED = 40, 30, 220


@pytest.fixture
def backends(monkeypatch):
    pyvirtualcam = pytest.importorskip("pyvirtualcam")
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {})
    return pyvirtualcam.camera.BACKENDS


def test_any_picture_is_sent_as_bt601_at_the_even_size_of_the_first(backends):
    sent, closed = [], []
    backends["test"] = lambda **_: SimpleNamespace(
        send=sent.append, close=lambda: closed.append(True), device=lambda: "Stage"
    )
    bt709_red = YuvImage(*(np.full((24, 32), value, np.uint8) for value in (77, 113, 211)), "bt709")
    camera = VirtualCamera()
    camera.write(np.full((49, 65, 3), RED, np.uint8), 0.0)
    camera.write(bt709_red, 0.1)
    camera.close()
    assert (camera.device, len(sent), closed) == ("Stage", 2, [True])
    for frame in sent:
        image = cv2.cvtColor(frame.reshape(72, 64), cv2.COLOR_YUV2BGR_I420)
        assert image[24, 32] == pytest.approx(np.array(RED, float), abs=3)


@pytest.mark.parametrize(
    ("failure", "advice"),
    [("No v4l2 loopback device found", "; install"), ("due to missing permissions", "'video'")],
)
def test_a_missing_device_gets_one_line_of_advice(backends, failure, advice):
    def refuse(**_):
        raise RuntimeError(failure)

    backends.update(first=refuse, second=refuse)
    camera = VirtualCamera()
    with pytest.raises(QuatsalError, match=rf"^.*{advice}.*$"):
        camera.write(np.zeros((48, 64, 3), np.uint8))
    camera.close()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvirtualcam", None)
    with pytest.raises(QuatsalError, match=r"\[virtual\]"):
        VirtualCamera()
