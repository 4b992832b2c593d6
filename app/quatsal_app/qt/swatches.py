"""The colours of the light and dark themes, with no Qt in them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Colors:
    stage: str
    """Behind the pictures."""
    panel: str
    field: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    tint: str
    """A wash of the accent, behind what is switched on."""
    alarm: str


DARK = Colors(
    stage="#0e0f12",
    panel="#191a1f",
    field="#25272e",
    raised="#3a3d47",
    line="#2b2d35",
    text="#ececf0",
    muted="#a0a3ae",
    faint="#5f626d",
    accent="#f98b3c",
    tint="#3b2a20",
    alarm="#ef5357",
)
LIGHT = Colors(
    stage="#e6e7eb",
    panel="#fbfbfc",
    field="#edeef1",
    raised="#ffffff",
    line="#d9dbe1",
    text="#1b1c21",
    muted="#5d616d",
    faint="#a9acb6",
    accent="#d4550f",
    tint="#fce8db",
    alarm="#cf2e35",
)
