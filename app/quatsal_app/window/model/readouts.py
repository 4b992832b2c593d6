"""How names and figures read in the window."""

from collections.abc import Sequence

from quatsal.settings import Settings
from quatsal.wording import differing, in_words, telling

PANE_NAMES = "ABCD"


def pane_details(settings: Settings, others: Sequence[Settings] = ()) -> str:
    """The settings in force that are not the defaults, or that tell a pane from the `others`."""
    values = telling(settings, {"color_space", *differing([settings, *others])})
    values.pop("algorithm", None)
    return in_words(values)


def milliseconds(seconds: float) -> str:
    value = seconds * 1e3
    return f"{value:.{2 if value < 10 else 0}f} ms"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def percent(share: float) -> str:
    return f"{share:.{1 if share < 0.0995 else 0}%}"
