"""The wide picture in which the demo shows where the head looks."""

from abc import ABC, abstractmethod
from typing import Any

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.attention import Angles, Camera, Head, VirtualHead
from quatsal.image.picture import Picture, size_of
from quatsal_app.qt.screen_fit import fit

_PANORAMA_WIDTH = 720


class Atlas(ABC):
    """Places are shares of the picture's width and height."""

    picture: Picture

    @abstractmethod
    def add(self, picture: Picture, camera: Camera | None) -> None:
        """Take in a frame of the source, and the camera that saw it."""

    @abstractmethod
    def place(self, direction: Angles) -> tuple[float, float]: ...

    @abstractmethod
    def direction(self, x: float, y: float) -> Angles:
        """The inverse of `place`. Pan depends on x alone, and tilt on y."""

    def axes(self, columns: int, rows: int) -> tuple[Any, Any]:
        """The pans of some columns and the tilts of some rows, shaped to broadcast."""
        pans = [self.direction((x + 0.5) / columns, 0.5).pan for x in range(columns)]
        tilts = [self.direction(0.5, (y + 0.5) / rows).tilt for y in range(rows)]
        return np.array(pans)[None], np.array(tilts)[:, None]


class Whole(Atlas):
    """The source itself, of which a virtual head sees a part."""

    def __init__(self, head: VirtualHead) -> None:
        self._head = head

    def add(self, picture: Picture, camera: Camera | None) -> None:
        assert camera
        self.picture, self._camera = picture, camera

    def place(self, direction: Angles) -> tuple[float, float]:
        (x, y), (left, top) = self._camera.pixel(direction), self._head.corner
        width, height = size_of(self.picture)
        return (left + x + 0.5) / width, (top + y + 0.5) / height

    def direction(self, x: float, y: float) -> Angles:
        (width, height), (left, top) = size_of(self.picture), self._head.corner
        return self._camera.angles(x * width - 0.5 - left, y * height - 0.5 - top)


class Panorama(Atlas):
    """All that a real head can reach, pieced together from what it has seen."""

    picture: Bytes

    def __init__(self, head: Head) -> None:
        (left, right), (bottom, top) = head.limits.pan, head.limits.tilt
        margin = Angles(head.fov / 2, -head.fov / 3)
        self._origin = Angles(left, top) - margin
        self._span = Angles(right, bottom) + margin - self._origin
        rows = min(max(round(_PANORAMA_WIDTH * -self._span.tilt / self._span.pan), 16), 2000)
        self.picture = np.full((rows, _PANORAMA_WIDTH, 3), 40, np.uint8)
        pans, tilts = map(np.radians, self.axes(_PANORAMA_WIDTH, rows))
        rays = np.cos(tilts) * np.sin(pans), -np.sin(tilts) + 0 * pans, np.cos(tilts) * np.cos(pans)
        self._rays = np.dstack(rays).astype(np.float32)

    def add(self, picture: Picture, camera: Camera | None) -> None:
        if camera:
            scale = min(1.5 * _PANORAMA_WIDTH * camera.fov / self._span.pan / camera.size[0], 1)
            small = fit(
                picture, (round(camera.size[0] * scale) + 1, round(camera.size[1] * scale) + 1)
            )
            x, y, depth = cv2.split(cv2.transform(self._rays, camera.pose))
            factor = scale / np.maximum(depth, 1e-6)
            behind = np.where(depth > 0, 0, -1e6).astype(np.float32)
            maps = x * factor + behind, y * factor
            cv2.remap(small[..., :3], *maps, cv2.INTER_LINEAR, self.picture, cv2.BORDER_TRANSPARENT)

    def place(self, direction: Angles) -> tuple[float, float]:
        offset = direction - self._origin
        return offset.pan / self._span.pan, offset.tilt / self._span.tilt

    def direction(self, x: float, y: float) -> Angles:
        return self._origin + Angles(x * self._span.pan, y * self._span.tilt)
