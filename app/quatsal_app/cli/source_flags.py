"""Flags for choosing a source and a part of it, and for writing outputs."""

import math
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from quatsal.errors import SettingsError

Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT...", help="Images, folders, globs, videos or live sources."),
]
Fps = Annotated[
    float | None,
    typer.Option(
        metavar="N", help="Of a camera, the screen, a snapshot's address, or untimed frames."
    ),
]
Resolution = Annotated[
    str | None, typer.Option(metavar="WxH", help="Frame size of a camera or the demo scene.")
]
Start = Annotated[
    str | None, typer.Option(metavar="TIME", help="Where to begin: seconds, or such as 1:30.")
]
Duration = Annotated[str | None, typer.Option(metavar="TIME", help="How much to take.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist.")]
KeepSound = Annotated[bool, typer.Option(help="Keep the source's sound.")]
Quality = Annotated[
    int,
    typer.Option(metavar="N", min=0, max=100, help="Of the video, from 0 (smallest file) to 100."),
]


def parse_resolution(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7,]\s*(\d{1,9})\s*", text)):
        raise SettingsError(
            f"--resolution must be a width and a height such as 1280x720, not {text!r}"
        )
    return int(match[1]), int(match[2])


def parse_span(start: str | None, duration: str | None) -> tuple[float, float | None]:
    """`--start` and `--duration` in seconds."""
    length = None if duration is None else _seconds("--duration", duration)
    if length == 0:
        raise SettingsError("--duration must be more than 0")
    return _seconds("--start", start or "0"), length


def _seconds(flag: str, text: str) -> float:
    if re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)s?", text.strip()):
        parts = reversed(text.strip().removesuffix("s").split(":"))
        seconds = sum(float(part) * 60.0**place for place, part in enumerate(parts))
        if math.isfinite(seconds):
            return seconds
    raise SettingsError(
        f"{flag} must be seconds or [hours:]minutes:seconds, such as 2.5 or 1:30, not {text!r}"
    )


def summary(path: Path, saved: Path, frames: int, notes: str = "") -> str:
    """The line that reports a video, and says so if it did not take the old file's place."""
    left = f"; {path} is left as it was" * (saved != path)
    return f"{saved}: {frames:,} frame{'s' * (frames != 1)}{notes}{left}"


def tell(message: str) -> None:
    """One line on standard error."""
    print("quatsal:", " ".join(message.splitlines()), file=sys.stderr)
