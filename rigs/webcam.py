"""A scripted camera in place of the system's."""

from contextlib import contextmanager
from unittest import mock

import cv2

from rigs import doubles


@contextmanager
def attached(picture=None):
    """Camera 0, for as long as this lasts. It shows `picture`, or else numbered frames."""
    camera = doubles.Webcam()
    if picture is not None:
        camera.retrieve = lambda: (True, picture.copy())
    with mock.patch.object(cv2, "VideoCapture", camera):
        yield camera
        camera.awake.set()
