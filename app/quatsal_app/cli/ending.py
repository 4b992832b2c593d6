"""How a command that went through many inputs reports, and with what status."""

from collections.abc import Sequence
from pathlib import Path

from quatsal.media.export.walk import Walk
from quatsal_app.cli.source_flags import tell
from quatsal_app.interrupts import StopRequest


def conclude(walk: Walk, stop: StopRequest, outputs: Sequence[str | Path | None] = ()) -> int:
    """Name the `outputs` and the frames done, unless results went to standard output."""
    cut_short = stop.is_set() and not walk.endless
    if walk.frames and outputs and "-" not in outputs:
        paths = [Path(name) for name in outputs if name]
        names = ", ".join(str(walk.aside.get(path, path)) for path in paths)
        frames = f"{walk.frames:,} frame{'s' * (walk.frames > 1)}"
        print(f"{names}: {frames}{', stopped early' * cut_short}")
    for path, saved in walk.aside.items():
        tell(f"{path} is left as it was; what could be done is in {saved}")
    return stop.status if cut_short else int(walk.failed)
