"""The network's shape. The fitting scripts and the fast inference both read this table."""

from typing import NamedTuple

INPUT = 144, 192
"""The rows and columns at which it was fitted."""
PATCH = 4
"""The picture enters as patches of this side, each flattened as (colour, row, column)."""
CONTRAST_FLOOR = 0.05
"""Added to the picture's standard deviation before dividing by it, so that noise stays small."""


class Layer(NamedTuple):
    """A convolution of the layer before, plus a bias and an earlier layer, rectified."""

    name: str
    channels: int
    step: int
    """Input pixels between neighbouring cells. A change of step is a stride, or a doubling."""
    size: int = 3
    dilation: int = 1
    skip: str | None = None
    context: bool = False
    """Whether a linear function of the layer before's mean over the whole picture is added."""


LAYERS = (
    Layer("stem", 32, PATCH, size=1),
    Layer("edges", 64, 8),
    Layer("squeeze", 32, 8),
    Layer("parts", 64, 8, size=1, skip="edges"),
    Layer("coarse", 64, 16),
    Layer("near", 64, 16, context=True),
    Layer("things", 64, 16, dilation=2, skip="coarse"),
    Layer("far", 64, 16, context=True),
    Layer("scene", 64, 16, dilation=2, skip="things"),
    Layer("merged", 64, 8, size=1, skip="parts"),
    Layer("last", 32, 8),
)
"""A weighted sum of the last layer's channels is the log of the map."""
