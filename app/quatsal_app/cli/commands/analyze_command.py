"""`quatsal analyze`: does it get seen?"""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from quatsal.errors import SettingsError
from quatsal.files.outputs import check_outputs
from quatsal.reporting import columns
from quatsal.settings import Settings
from quatsal_app.cli import source_flags as flags
from quatsal_app.cli.options import with_changes
from quatsal_app.cli.progress import progress_bar
from quatsal_app.interrupts import stop_requests

_AREA = (
    "A box in pixels, from the top left. @START-END after it gives its seconds. May be repeated."
)


@with_changes
def command(
    inputs: flags.Inputs,
    changes: dict[str, Any],
    area: Annotated[list[str] | None, typer.Option(metavar="NAME=X,Y,W,H", help=_AREA)] = None,
    areas: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Areas, as the window saves them.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page to hand on, DIR/index.html.")
    ] = None,
    start: flags.Start = None,
    duration: flags.Duration = None,
    fps: flags.Fps = None,
    overwrite: flags.Overwrite = False,
) -> int:
    """Measure how much attention areas and shots get, and when.

    Without areas, it gives each shot's main regions. Here --algorithm is gaze by default.

    \b
      quatsal analyze a.mp4 b.mp4 --area logo=40,20,200,90@2-5 --report report
    """
    from quatsal.analysis.areas import load_areas, parse_area

    if as_json and as_csv:
        raise SettingsError("choose one of --json and --csv")
    named, span = load_areas(areas) if areas else {}, flags.parse_span(start, duration)
    for one in map(parse_area, area or ()):
        if twice := named.keys() & one:
            raise SettingsError(f"area {twice.pop()!r} is given twice")
        named |= one
    page = report and report / "index.html"
    check_outputs([page] if page else [], overwrite=overwrite)

    from quatsal.analysis import findings
    from quatsal.analysis.analyzing import DEFAULTS, Analysis, with_videos
    from quatsal.analysis.handout import illustrate
    from quatsal.media.export.walk import Walk
    from quatsal_app.cli.ending import conclude

    settings = Settings().replace(**DEFAULTS | changes)
    analysis = Analysis(named, settings, flags.tell, illustrate if page else None)
    walk = Walk(inputs if fps else with_videos(inputs), flags.tell, span=span, rate=fps)
    with stop_requests() as stop, progress_bar("Analysing", "frames") as progress:
        analysis.run(walk, stop, progress)
    for problem in analysis.problems:
        flags.tell(problem)
    if not (found := analysis.figures):
        return conclude(walk, stop) or 1
    if as_json:
        print(json.dumps(found, indent=2))
    elif as_csv:
        print(columns.as_csv(list(findings.area_records(found))), end="")
    else:
        print(*("\n".join(findings.as_lines(each)) for each in found), sep="\n\n")
    if page and page.exists() and not walk.whole:
        flags.tell(f"{page} is left as it was, as not every input was read to its end")
    elif page:
        analysis.save(page, overwrite=overwrite)
        print(f"Wrote {page}", file=sys.stderr)
    return conclude(walk, stop) or int(bool(analysis.problems))
