"""Settings in words, for captions, tables and commands."""

from collections.abc import Collection, Iterable
from typing import Any

from quatsal.registry import ALGORITHMS
from quatsal.settings import COLOR_SPACES, DESCRIPTIONS, Settings, as_text

_LABELLED: dict[str, Any] = {"algorithm": ALGORITHMS, "color_space": COLOR_SPACES}


def telling(settings: Settings, also: Collection[str] = ()) -> dict[str, Any]:
    """The settings that the algorithm uses and that are not the defaults, or are among `also`."""
    shown = {*settings.changed(), *also} & settings.entry.uses
    return {name: value for name, value in settings.as_dict().items() if name in shown}


def differing(several: Iterable[Settings]) -> set[str]:
    """The settings that tell apart some of those that use them."""
    values: dict[str, set[Any]] = {}
    for settings in several:
        for name in settings.entry.uses:
            values.setdefault(name, set()).add(getattr(settings, name))
    return {name for name, found in values.items() if len(found) > 1}


def in_words(values: dict[str, Any]) -> str:
    """Such as "QDCT · YUV · smoothing 0.1"."""
    return " · ".join(_phrase(name, value) for name, value in values.items())


def _phrase(name: str, value: Any) -> str:
    description = DESCRIPTIONS[name]
    if description.choices:
        return choice_label(name, value)
    label = description.label.lower()
    if isinstance(value, bool):
        return label if value else f"{label} off"
    return f"{label} {as_text(value)}"


def choice_label(setting: str, name: str) -> str:
    """How one of a setting's choices is written for people."""
    if setting in _LABELLED:
        return _LABELLED[setting][name].label
    is_word = any(vowel in name for vowel in "aeiou")
    return name.capitalize() if is_word else name.upper()


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(settings: Settings) -> list[str]:
    """The command-line words that give `settings`."""
    words = []
    for name, value in settings.changed().items():
        if isinstance(value, bool):
            words.append(flag_of(name if value else f"no_{name}"))
        else:
            words += flag_of(name), as_text(value)
    return words


def as_arguments(values: dict[str, Any]) -> str:
    """As they are written in a call in Python."""
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
