"""`quatsal crop`."""

from typing import Annotated, Any

import typer

from quatsal.errors import SettingsError
from quatsal.framing.aspect import CROP_DEFAULTS, Aspect
from quatsal.settings import Settings
from quatsal_app.cli import source_flags as flags
from quatsal_app.cli.options import with_changes
from quatsal_app.cli.progress import progress_bar
from quatsal_app.interrupts import stop_requests

_OUTPUT = """A picture (.jpg, .png, .webp); a video (.mp4, .mkv, .webm, .gif); a folder; the boxes
(.csv, .jsonl, or - for standard output); or 'virtual' for the system's virtual camera. May be
repeated.  If not given: NAME-crop for one input, and the folder crops for several."""
_QUALITY = "From 0 (smallest file) to 100.  [default: as `record` for video, 92 for photographs]"


@with_changes
def command(
    inputs: flags.Inputs,
    changes: dict[str, Any],
    aspect: Annotated[
        str | None,
        typer.Option(metavar="W:H", help="A shape such as 9:16, or a size such as 1080x1920."),
    ] = None,
    zoom: Annotated[
        float, typer.Option(metavar="N", help="How much closer than the largest crop that fits.")
    ] = 1,
    outputs: Annotated[
        list[str] | None, typer.Option("--output", "-o", metavar="OUT", help=_OUTPUT)
    ] = None,
    sound: flags.KeepSound = True,
    quality: Annotated[int | None, typer.Option(metavar="N", min=0, max=100, help=_QUALITY)] = None,
    start: flags.Start = None,
    duration: flags.Duration = None,
    fps: flags.Fps = None,
    resolution: flags.Resolution = None,
    overwrite: flags.Overwrite = False,
) -> int:
    """Crop pictures and video to a shape, keeping what people look at.

    Each shot of a file is planned ahead, and a live source is followed. Here --algorithm is gaze
    by default.
    """
    if aspect is None:
        raise SettingsError("give the shape to crop to, such as --aspect 9:16")
    shape, settings = Aspect.of(aspect, zoom), Settings().replace(**CROP_DEFAULTS | changes)
    span, size = flags.parse_span(start, duration), flags.parse_resolution(resolution)
    from quatsal.framing.crop_batch import save_crops
    from quatsal.framing.crop_outputs import CropOutputs
    from quatsal.media.export.walk import Walk
    from quatsal_app.cli.ending import conclude

    walk = Walk(inputs, flags.tell, span=span, rate=fps, size=size)
    if not walk.inputs:
        return 1
    places = CropOutputs(walk.inputs, outputs or [], overwrite=overwrite)
    bar = progress_bar("Cropping", "frames", streams_out="-" in places.tables)
    with stop_requests() as stop, bar as progress:
        save_crops(
            walk,
            places,
            settings,
            shape,
            sound=sound,
            quality=quality,
            stop=stop,
            progress=progress,
        )
    return conclude(walk, stop, [places.place, *places.tables, "virtual" * places.virtual])
