"""The window's source and settings, as a command and as Python."""

import os
import shlex
import subprocess
from pathlib import Path

from quatsal.media.sources.kinds import is_special
from quatsal.settings import Settings
from quatsal.wording import as_arguments, as_flags


def as_command(source: str, settings: Settings) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    # A bare name could be read as a command or a flag.
    if not is_special(source) and not Path(source).is_absolute():
        source = f"./{source}"
    return join(["quatsal", source, *as_flags(settings)])


def as_python(source: str, settings: Settings) -> str:
    arguments = as_arguments(settings.changed())
    return (
        "import quatsal\n\n"
        f"detector = quatsal.Detector({arguments})\n"
        f"for frame in quatsal.open_source({int(source) if source.isdecimal() else source!r}):\n"
        "    result = detector(frame.image, time=frame.time)\n"
        "    print(result.peaks(3))\n"
    )
