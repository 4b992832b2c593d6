"""`quatsal view`: the live window."""

from typing import Annotated, Any

import typer

from quatsal.errors import QuatsalError
from quatsal.settings import Settings
from quatsal_app.cli.options import with_changes
from quatsal_app.cli.source_flags import Fps, Resolution, parse_resolution, tell

_SOURCE = (
    "A camera's number, a video, a picture, a folder, a stream's address or 'demo'.  "
    "[default: the first camera, or else the demo scene]"
)


@with_changes
def command(
    changes: dict[str, Any],
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=_SOURCE)] = None,
    fps: Fps = None,
    resolution: Resolution = None,
) -> None:
    """Show a source under its live saliency map.

    The window starts as it was left; flags and a preset override its settings.
    """
    from quatsal.media.sources.kinds import is_special, open_source
    from quatsal.media.sources.photos import find_files
    from quatsal_app.qt.startup import application

    # A slip of the keyboard is answered here; what goes wrong later is answered in the window.
    Settings().replace(**changes)
    size = parse_resolution(resolution)
    if fps is not None or size:
        open_source("demo", rate=fps, size=size).close()
    if source is not None and not is_special(source):
        find_files(source)
    application()

    from quatsal_app.window.app import run, session

    with session(source, changes, fps, size) as window:
        run(window)
    if notice := window.model.notice:
        if notice.level != "info":
            raise QuatsalError(notice.text)
        tell(notice.text)
