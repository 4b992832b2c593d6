"""The detector's settings: one frozen, validated value."""

import dataclasses
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from quatsal.errors import SettingsError
from quatsal.registry import ALGORITHMS, Entry

MAX_SIDE = 1024
"""The longest side of a grid, at its largest scale."""
MAX_SCALES = 8

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class ColorSpace:
    label: str
    channels: tuple[str, str, str]
    weights: Triple
    """The weights that Schauerte and Stiefelhagen recommend."""


COLOR_SPACES = {
    "yuv": ColorSpace("YUV", ("Y", "U", "V"), (0.2, 1.0, 1.0)),
    "lab": ColorSpace("Lab", ("L", "a", "b"), (0.5, 1.0, 1.0)),
    "icopp": ColorSpace("ICOPP", ("I", "RG", "BY"), (0.8, 1.0, 1.0)),
    "rgb": ColorSpace("RGB", ("R", "G", "B"), (1.0, 1.0, 1.0)),
}


def choose(what: str, value: object, allowed: Collection[str]) -> str:
    """Return `value` as one of the `allowed` names, in any letter case, or list them."""
    name = str(value).strip().lower()
    if name not in allowed:
        raise SettingsError(f"unknown {what} {value!r}; choose from {', '.join(allowed)}")
    return name


def _numbers(value: Any, low: float, high: float, count: int | None = None) -> tuple[float, ...]:
    if isinstance(value, str):
        value = re.split(r"\s*[,x]\s*|\s+", value.lower().strip("()[], "))
    elif not isinstance(value, Iterable):
        value = [value]
    items = list(value)
    if any(isinstance(item, bool) for item in items):
        raise TypeError
    numbers = tuple(float(item) for item in items)
    if count not in (None, len(numbers)):
        raise ValueError
    if not all(math.isfinite(number) and low <= number <= high for number in numbers):
        raise ValueError
    return numbers


def _weights(value: Any) -> tuple[float, ...] | None:
    word = value.strip().lower() if isinstance(value, str) else None
    if value is None or word == "recommended":
        return None
    return (1.0, 1.0, 1.0) if word == "equal" else _numbers(value, 0, math.inf, 3)


def _axis(value: Any) -> tuple[float, ...]:
    axis = _numbers(value, -math.inf, math.inf, 3)
    if not any(axis):
        raise ValueError
    return axis


def _scales(value: Any) -> tuple[float, ...]:
    scales = _numbers(value, 0.1, 16)
    if not 1 <= len(scales) <= MAX_SCALES:
        raise ValueError
    return scales


def _size(value: Any) -> tuple[int, ...]:
    size = _numbers(value, 1, MAX_SIDE, 2)
    if not all(side.is_integer() for side in size):
        raise ValueError
    return tuple(int(side) for side in size)


def _switch(value: Any) -> bool:
    return bool(("false", "true").index(str(value).lower()))


@dataclass(frozen=True)
class Description:
    """How one setting is shown and read. Flags and controls are built from these."""

    label: str
    help: str
    allowed: str
    parse: Callable[[Any], Any]
    choices: tuple[str, ...] = ()


def _setting(default: Any, label: str, help: str, allowed: str, parse: Callable[[Any], Any]) -> Any:
    return field(default=default, metadata={"is": Description(label, help, allowed, parse)})


def _choice(label: str, help: str, names: Iterable[str]) -> Any:
    choices = tuple(names)
    description = Description(
        label,
        help,
        f"one of {', '.join(choices)}",
        lambda value: choose(label, value, choices),
        choices,
    )
    return field(default=choices[0], metadata={"is": description})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a map. Values may also be given as text, such as ``"64x48"``."""

    algorithm: str = _choice("Algorithm", "How saliency is computed.", ALGORITHMS)
    color_space: str = _choice(
        "Colour space", "The channels that become the quaternion's i, j and k.", COLOR_SPACES
    )
    weights: Triple | None = _setting(
        None,
        "Weights",
        "Weights of the three colour channels; only their ratios, with motion's, matter.",
        "three numbers of 0 or more (such as 0.2,1,1), 'recommended' or 'equal'",
        _weights,
    )
    motion: float = _setting(
        1.0,
        "Motion",
        "Weight of motion, the quaternion's scalar part.",
        "a number of 0 or more",
        lambda value: _numbers(value, 0, math.inf, 1)[0],
    )
    axis: Triple = _setting(
        (1.0, 1.0, 1.0),
        "Axis",
        "Direction of the quaternion Fourier transform's axis.",
        "three numbers, not all zero (such as 1,1,1)",
        _axis,
    )
    scales: tuple[float, ...] = _setting(
        (1.0,),
        "Scales",
        "Multiples of the grid whose maps are added; 1,2 is the multiscale preset.",
        f"1 to {MAX_SCALES} numbers from 0.1 to 16 (such as 1,2)",
        _scales,
    )
    sigma: float = _setting(
        0.039,
        "Smoothing",
        "Width of the final Gaussian blur, as a share of the grid's longer side.",
        "a number from 0 to 1",
        lambda value: _numbers(value, 0, 1, 1)[0],
    )
    size: tuple[int, int] = _setting(
        (64, 48),
        "Grid size",
        "Width and height of the output grid; turned upright for portrait frames.",
        f"two whole numbers from 1 to {MAX_SIDE} (such as 64x48)",
        _size,
    )
    stabilize: bool = _setting(
        True, "Stabilise", "Discount the camera's own movement.", "true or false", _switch
    )
    transform: str = _choice(
        "Transform", "The wavelet decomposition.", ("dwptbb", "dwt", "qwt", "qwptbb")
    )
    mode: str = _choice("Mode", "The entropy of wavelet scale saliency.", ("searcher", "observer"))
    center_bias: bool = _setting(
        False,
        "Centre bias",
        "Favour the middle, as people do in front of a screen.",
        "true or false",
        _switch,
    )

    def __post_init__(self) -> None:
        for name, description in DESCRIPTIONS.items():
            value = getattr(self, name)
            try:
                object.__setattr__(self, name, description.parse(value))
            except (TypeError, ValueError, OverflowError):
                given = " ".join(repr(value).split())
                raise SettingsError(f"{name} must be {description.allowed}, not {given}") from None
        if not any(self.channel_weights) and not self.motion:
            raise SettingsError("at least one of the three weights and motion must be above 0")
        if max(self.size) * max(self.scales) > MAX_SIDE:
            raise SettingsError(f"size times the largest of scales must be at most {MAX_SIDE}")

    @property
    def entry(self) -> Entry:
        """The algorithm's entry in the registry."""
        return ALGORITHMS[self.algorithm]

    @property
    def channel_weights(self) -> Triple:
        """The colour weights in force: those given, or else those recommended."""
        return self.weights or self.entry.weights or COLOR_SPACES[self.color_space].weights

    def replace(self, **changes: Any) -> Self:
        """Return a copy with `changes`, validated as a whole."""
        for name in changes:
            if name not in DESCRIPTIONS:
                raise SettingsError(f"unknown setting {name!r}; known: {', '.join(DESCRIPTIONS)}")
        return dataclasses.replace(self, **changes)

    def as_dict(self) -> dict[str, Any]:
        """Every setting, by name."""
        return {name: getattr(self, name) for name in DESCRIPTIONS}

    def changed(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        defaults = Settings().as_dict()
        return {name: value for name, value in self.as_dict().items() if value != defaults[name]}


DESCRIPTIONS: Mapping[str, Description] = {
    item.name: item.metadata["is"] for item in dataclasses.fields(Settings)
}


def as_text(value: object) -> str:
    """Write a setting's value as one would type it; `Settings` reads it back unchanged."""
    if value is None:
        return "recommended"
    if isinstance(value, tuple):
        return ("x" if isinstance(value[0], int) else ",").join(map(as_text, value))
    return str(value).lower().removesuffix(".0")
