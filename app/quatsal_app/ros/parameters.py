"""The node's parameters, as one validated value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from quatsal.attention import Attention, Limits
from quatsal.attention.heads.interface import within
from quatsal.errors import SettingsError
from quatsal.settings import DESCRIPTIONS, Settings, as_text


def _parameter(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Parameters:
    settings: Settings
    fov: float = _parameter(60.0, "Width of the camera's view in degrees.")
    pan_limits: tuple[float, float] = _parameter(Limits.pan, "Degrees; right is positive.")
    tilt_limits: tuple[float, float] = _parameter(Limits.tilt, "Degrees; up is positive.")
    max_speed: float = _parameter(Limits.speed, "Degrees a second.")
    latency: float = _parameter(0.15, "Seconds by which the head trails its commands.")
    dwell: float = _parameter(Attention().dwell, "The shortest fixation in seconds.")
    follow: bool = _parameter(False, "Hold one subject calmly instead of exploring.")
    pan_joint: str = _parameter("pan", "Name of the pan joint.")
    tilt_joint: str = _parameter("tilt", "Name of the tilt joint.")
    invert_pan: bool = _parameter(False, "The pan joint is positive to the right.")
    invert_tilt: bool = _parameter(False, "The tilt joint is positive upward.")

    @property
    def limits(self) -> Limits:
        return Limits(self.pan_limits, self.tilt_limits, self.max_speed)

    def __post_init__(self) -> None:
        within("fov", self.fov, 1, 160)
        within("latency", self.latency, 0, 2)
        Attention(self.dwell)
        _ = self.limits

    def described(self) -> dict[str, tuple[Any, str]]:
        """Each parameter's value in a type that ROS has, and its description."""
        table = {
            name: (as_text(value) if isinstance(value, tuple | None) else value, about.help)
            for (name, value), about in zip(
                self.settings.as_dict().items(), DESCRIPTIONS.values(), strict=True
            )
        }
        return table | {
            item.name: (getattr(self, item.name), item.metadata["help"])
            for item in fields(self)[1:]
        }

    def changed(self, values: Mapping[str, Any]) -> Self:
        """A copy with some values changed. Names that are not ours, such as ROS's own, pass."""
        own = {
            item.name: _like(item.default, values[item.name], item.name)
            for item in fields(self)[1:]
            if item.name in values
        }
        settings = {name: value for name, value in values.items() if name in DESCRIPTIONS}
        return replace(self, settings=self.settings.replace(**settings), **own)


def _like(default: Any, value: Any, name: str) -> Any:
    """`value` in the type of `default`. ROS tells 60 from 60.0, and people do not."""
    try:
        if isinstance(default, tuple):
            low, high = map(float, value.split(",") if isinstance(value, str) else value)
            return low, high
        if isinstance(default, float):
            return float(value)
        if isinstance(value, type(default)):
            return value
    except (TypeError, ValueError):
        pass
    raise SettingsError(f"{name} must be like {default!r}, not {value!r}")
