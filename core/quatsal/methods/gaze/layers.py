"""The network's shape. The fitting scripts and the fast inference both read this table."""

from typing import Literal, NamedTuple

INPUT = 192, 256
"""The rows and columns at which it is fitted. It is run on somewhat larger pictures."""
CONTRAST_FLOOR = 0.05
"""Added to the picture's standard deviation before dividing by it, so that noise stays small."""

Activation = Literal["none", "relu", "hardswish"]


class Layer(NamedTuple):
    """A convolution of the layer before, plus a bias and an earlier layer, then the activation."""

    name: str
    channels: int
    step: int
    """Input pixels between neighbouring cells. A change of step is a stride, or a doubling."""
    activation: Activation = "none"
    size: int = 1
    dilation: int = 1
    depthwise: bool = False
    skip: str | None = None
    source: str | None = None
    """The layer that it reads, if not the one before."""
    gate: int = 0
    """The hidden units of a squeeze-and-excitation gate on its output, if it has one."""


# Name, inner channels (about half of MobileNetV3-Large's), filter size, gate, channels, step.
_BLOCKS = (
    ("1.0", 32, 3, 0, 24, 4),
    ("1.1", 48, 3, 0, 24, 4),
    ("2.0", 48, 5, 24, 40, 8),
    ("2.1", 64, 5, 32, 40, 8),
    ("2.2", 64, 5, 32, 40, 8),
    ("3.0", 144, 3, 0, 80, 16),
    ("3.1", 128, 3, 0, 80, 16),
    ("3.2", 96, 3, 0, 80, 16),
    ("3.3", 96, 3, 0, 80, 16),
    ("4.0", 256, 3, 64, 112, 16),
    ("4.1", 320, 3, 80, 112, 16),
)


def _backbone() -> list[Layer]:
    """MobileNetV3's stem and inverted residual blocks, to a step of 16."""
    layers = [
        Layer("stem", 16, 2, "hardswish", 3),
        Layer("0.0.filter", 16, 2, "relu", 3, depthwise=True),
        Layer("0.0", 16, 2, skip="stem"),
    ]
    for name, wide, size, gate, channels, step in _BLOCKS:
        last = layers[-1]
        activation: Activation = "relu" if step < 16 else "hardswish"
        layers += [
            Layer(f"{name}.widen", wide, last.step, activation),
            Layer(f"{name}.filter", wide, step, activation, size, depthwise=True, gate=gate),
            Layer(name, channels, step, skip=None if name.endswith(".0") else last.name),
        ]
    return layers


LAYERS = (
    *_backbone(),
    Layer("scene", 64, 16, "hardswish"),
    Layer("around", 64, 16, "hardswish", 5, 2, depthwise=True, gate=32),
    Layer("context", 64, 16, "hardswish", skip="scene"),
    Layer("coarse", 40, 16),
    Layer("merged", 40, 8, size=3, depthwise=True, skip="2.2"),
    Layer("mixed", 32, 8, "hardswish"),
    Layer("near", 32, 8, "hardswish", 5, depthwise=True),
    Layer("last", 16, 8, "hardswish"),
    Layer("maps", 2, 8),
)
"""The last layer's channels are the logs of two maps: one for stills, and one for video."""

FACES = (
    Layer("parts", 48, 16, "hardswish", source="4.1"),
    Layer("wholes", 48, 16, "hardswish", 5, depthwise=True),
    Layer("outlines", 32, 16),
    Layer("edges", 32, 8, "hardswish", 5, depthwise=True, skip="mixed"),
    Layer("evidence", 16, 8, "hardswish"),
    Layer("faces", 1, 8),
)
"""A branch, fitted afterwards. It gives the log odds that a cell is on a person's face or head."""
