"""Decoded video as it comes, so that it can be analysed and drawn on without a trip through BGR."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from quatsal.arrays import Bytes, Floats, Shape
from quatsal.errors import ImageError

_RED_AND_BLUE_SHARES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}


@dataclass(frozen=True, eq=False)
class YuvImage:
    """Three 8-bit Y'CbCr planes of an upright picture with square pixels.

    `u` and `v` cover the whole picture at any resolution, such as half of `y`'s for 4:2:0.
    Rows may be padded.
    """

    y: Bytes
    u: Bytes
    v: Bytes
    matrix: Literal["bt601", "bt709"] = "bt709"
    full_range: bool = False

    def __post_init__(self) -> None:
        for plane in self.y, self.u, self.v:
            if plane.dtype != np.uint8 or plane.ndim != 2 or not plane.size:
                found = f"{plane.dtype} {plane.shape}"
                raise ImageError(f"a YUV plane must be uint8 (height, width), not {found}")
        if self.matrix not in _RED_AND_BLUE_SHARES:
            raise ImageError(f"a YUV matrix must be bt601 or bt709, not {self.matrix!r}")

    @property
    def planes(self) -> tuple[Bytes, Bytes, Bytes]:
        return self.y, self.u, self.v

    @property
    def shape(self) -> Shape:
        return self.y.shape[0], self.y.shape[1]

    @property
    def from_rgb(self) -> Floats:
        """The (3, 4) affine map from (r, g, b, 1) to (y, u, v), all in 0..1."""
        return _conversions(self.matrix, self.full_range)[0]

    @property
    def to_rgb(self) -> Floats:
        """The inverse of `from_rgb`."""
        return _conversions(self.matrix, self.full_range)[1]


@cache
def _conversions(matrix: str, full_range: bool) -> tuple[Floats, Floats]:
    red, blue = _RED_AND_BLUE_SHARES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    rows = [luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)]
    gain = (255, 255, 255) if full_range else (219, 224, 224)
    forward = np.eye(4)
    forward[:3, :3] = np.diag(gain) @ rows / 255
    forward[:3, 3] = np.array([0 if full_range else 16, 128, 128]) / 255
    return forward[:3].astype(np.float32), np.linalg.inv(forward)[:3].astype(np.float32)
