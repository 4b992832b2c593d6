"""How names and figures read in the window."""

from collections.abc import Sequence

from quatsal.registry import ALGORITHMS
from quatsal.settings import COLOR_SPACES, DESCRIPTIONS, Settings, as_text

PANE_NAMES = "ABCD"
_LABELS = {"algorithm": ALGORITHMS, "color_space": COLOR_SPACES}


def choice_label(setting: str, name: str) -> str:
    if table := _LABELS.get(setting):
        return table[name].label  # type: ignore[index]
    is_word = any(vowel in name for vowel in "aeiou")
    return name.capitalize() if is_word else name.upper()


def describe(settings: Settings, others: Sequence[Settings] = ()) -> str:
    """The settings in force that are not the defaults, or that tell a pane from the `others`."""
    words = []
    changed = settings.changed()
    for name, value in settings.as_dict().items():
        differs = any(getattr(other, name) != value for other in others)
        shown = differs or name in changed or name == "color_space"
        if name == "algorithm" or name not in settings.entry.uses or not shown or value is False:
            continue
        description = DESCRIPTIONS[name]
        if description.choices:
            words.append(choice_label(name, value))
        else:
            words.append(
                description.label.lower() + ("" if value is True else f" {as_text(value)}")
            )
    return " · ".join(words)


def milliseconds(seconds: float) -> str:
    value = seconds * 1e3
    return f"{value:.{2 if value < 10 else 0}f} ms"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
