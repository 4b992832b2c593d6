"""`quatsal record`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from quatsal.media.encoding.formats import QUALITY, format_of
from quatsal.media.layout import Layout
from quatsal.settings import Settings
from quatsal_app.cli import source_flags as flags
from quatsal_app.cli.drawing_flags import Steadied, with_drawing
from quatsal_app.cli.options import with_settings
from quatsal_app.cli.progress import progress_bar
from quatsal_app.interrupts import stop_requests


@with_settings
@with_drawing
def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A video, camera number, stream address, image, folder, glob, or 'demo'.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="Ends in .mp4, .mkv, .webm or .gif."),
    ],
    settings: Settings,
    drawing: dict[str, Any],
    steady: Steadied = True,
    sound: flags.KeepSound = True,
    quality: flags.Quality = QUALITY,
    start: flags.Start = None,
    duration: flags.Duration = None,
    fps: flags.Fps = None,
    resolution: flags.Resolution = None,
    overwrite: flags.Overwrite = False,
) -> int:
    """Write a video with the saliency drawn on it. Ctrl-C finishes the file."""
    format_of(output)
    span, size = flags.parse_span(start, duration), flags.parse_resolution(resolution)
    layout = Layout(**drawing)
    from quatsal.media.sources.kinds import open_source

    with open_source(source, rate=fps, size=size) as opened, stop_requests() as stop:
        from quatsal.detector import Detector
        from quatsal.media.excerpt import Excerpt
        from quatsal.media.recording import record

        excerpt = Excerpt(opened, *span, stop=stop, notify=flags.tell)
        with progress_bar("Recording", "frames") as progress:
            recorder = record(
                excerpt,
                output,
                Detector(settings),
                layout,
                steady=steady,
                sound=sound,
                overwrite=overwrite,
                quality=quality,
                progress=progress,
            )
    for problem in opened.problems:
        flags.tell(problem)
    cut_short = stop.is_set() and not (opened.endless and duration is None)
    if recorder.saved:
        notes = f", {opened.dropped} dropped" * bool(opened.dropped) + ", stopped early" * cut_short
        print(flags.summary(output, recorder.saved, recorder.frames, notes))
    return stop.status if cut_short or not recorder.frames else int(bool(opened.problems))
