"""`quatsal map`."""

from typing import Annotated

import typer

from quatsal.errors import SettingsError
from quatsal.media.layout import MAX_PEAKS, Layout
from quatsal.settings import Settings
from quatsal_app.cli import source_flags as flags
from quatsal_app.cli.options import with_settings
from quatsal_app.cli.progress import progress_bar
from quatsal_app.interrupts import stop_requests

_OUTPUT = """A folder of maps; one map (.png, .jpg, .npy); a video's maps (.npy); peaks and regions
(.csv, .jsonl, or - for standard output). May be repeated.  If not given: NAME-saliency
for one input, and the folder saliency for several."""


@with_settings
def command(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Images, folders, globs, videos or live sources."),
    ],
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
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"Draw on the picture instead: {flags.LAYOUT_NAMES}."),
    ] = None,
    colormap: flags.Colormap = Layout.colormap,
    opacity: flags.Opacity = Layout.opacity,
    peaks: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MAX_PEAKS,
            help="Peaks and regions in each row (5 if not given), or marked by --layout.",
        ),
    ] = None,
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
    """Save maps as PNG or NPY, and peaks as CSV or JSON Lines."""
    span, size = flags.parse_span(start, duration), flags.parse_resolution(resolution)
    drawing = Layout(
        style=layout or Layout.style, colormap=colormap, opacity=opacity, peaks=peaks or 0
    )
    from quatsal.media.export.destinations import Destinations
    from quatsal.media.export.inputs import gather

    problems = []

    def report(problem: str) -> None:
        problems.append(problem)
        flags.tell(problem)

    if not (items := gather(inputs, report, runs=fps is not None)):
        return 1
    places = Destinations(items, outputs or [], format, overwrite=overwrite)
    if layout and (grid or places.maps is None or places.suffix == ".npy"):
        raise SettingsError(
            "--layout draws PNG or JPEG pictures, so not with --grid, NPY or a table alone"
        )
    from quatsal.media.export.batch import Batch
    from quatsal.media.export.maps import MapStyle

    style = MapStyle(grid, drawing if layout else None)
    bar = progress_bar("Mapping", "frames", streams_out="-" in (outputs or []))
    with stop_requests() as stop, bar as progress:
        batch = Batch(
            items,
            places,
            report,
            settings,
            style,
            peaks or Batch.count,
            span,
            fps,
            size,
            jobs,
            stop,
            flags.tell,
        )
        done = batch.run(progress)
    cut_short = stop.is_set() and (duration is not None or any(item.files for item in items))
    if done and "-" not in places.tables:
        names = ", ".join(str(name) for name in [places.maps, *places.tables] if name)
        print(f"{names}: {done:,} frame{'s' * (done > 1)}{', stopped early' * cut_short}")
    return stop.status if cut_short else int(bool(problems))
