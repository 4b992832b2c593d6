"""`quatsal map`."""

from typing import Annotated, Any

import typer

from quatsal.errors import SettingsError
from quatsal.media.layout import Layout
from quatsal.settings import Settings
from quatsal_app.cli import source_flags as flags
from quatsal_app.cli.drawing_flags import Steadied, with_drawing
from quatsal_app.cli.options import with_settings
from quatsal_app.cli.progress import progress_bar
from quatsal_app.interrupts import stop_requests

_OUTPUT = """A folder of maps; one map (.png, .jpg, .npy); a video's maps (.npy); peaks and regions
(.csv, .jsonl, or - for standard output). May be repeated.  If not given: NAME-saliency
for one input, and the folder saliency for several."""
_PEAKS = 5
_DRAWN = ("style", "boxes", "inset", "caption", "width")
"""With any of these, the picture is drawn on."""


@with_settings
@with_drawing
def command(
    inputs: flags.Inputs,
    settings: Settings,
    outputs: Annotated[
        list[str] | None, typer.Option("--output", "-o", metavar="OUT", help=_OUTPUT)
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of maps in a folder: png, npy or jpg.")
    ] = None,
    grid: Annotated[
        bool, typer.Option("--grid", help="Save maps at the grid's size, not the frame's.")
    ] = False,
    *,
    drawing: dict[str, Any],
    steady: Steadied = False,
    start: flags.Start = None,
    duration: flags.Duration = None,
    fps: flags.Fps = None,
    resolution: flags.Resolution = None,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=1024, help="Images at a time.  [default: all cores]"),
    ] = None,
    overwrite: flags.Overwrite = False,
) -> int:
    """Save maps as PNG or NPY, and peaks as CSV or JSON Lines.

    Maps are grey. With --layout, or a flag that draws, they are pictures as `record` draws them.
    A table has five peaks and regions in each row, or as many as --peaks says.
    """
    span, size = flags.parse_span(start, duration), flags.parse_resolution(resolution)
    layout = Layout(**drawing)
    drawn = steady or not drawing.keys().isdisjoint(_DRAWN)
    from quatsal.media.export.batch import save_maps
    from quatsal.media.export.destinations import Destinations
    from quatsal.media.export.maps import MapStyle
    from quatsal.media.export.walk import Walk
    from quatsal_app.cli.ending import conclude

    walk = Walk(inputs, flags.tell, span=span, rate=fps, size=size, jobs=jobs)
    if not walk.inputs:
        return 1
    places = Destinations(walk.inputs, outputs or [], format, overwrite=overwrite)
    if drawn and (grid or places.place is None or places.suffix == ".npy"):
        raise SettingsError(
            "--layout and the like draw pictures, so not with --grid, NPY or a table alone"
        )
    style = MapStyle(grid, layout if drawn else None, steady)
    bar = progress_bar("Mapping", "frames", streams_out="-" in places.tables)
    with stop_requests() as stop, bar as progress:
        save_maps(walk, places, settings, style, drawing.get("peaks", _PEAKS), stop, progress)
    return conclude(walk, stop, [places.place, *places.tables])
