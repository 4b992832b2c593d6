"""`quatsal robot`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from quatsal.errors import QuatsalError, SettingsError
from quatsal.media.encoding.formats import QUALITY, format_of
from quatsal_app.cli import source_flags as flags
from quatsal_app.cli.options import with_changes
from quatsal_app.cli.progress import progress_bar
from quatsal_app.interrupts import stop_requests

if TYPE_CHECKING:
    from quatsal.attention import Head
    from quatsal.media.sources.base import Source

_DEMO_VIEW = 0.4


def _number(metavar: str, help: str, default: object) -> Any:
    return typer.Option(metavar=metavar, help=f"{help}  [default: {default}]")


@with_changes
def command(
    changes: dict[str, Any],
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="A video, camera number, stream address, image or folder; or else a demo scene.",
        ),
    ] = None,
    head: Annotated[
        str,
        typer.Option(
            "--head",
            metavar="HEAD",
            help="'virtual', or visca://HOST[:PORT], visca+tcp://... or visca+udp://...",
        ),
    ] = "virtual",
    fov: Annotated[float, typer.Option(metavar="DEGREES", help="Width of the view.")] = 60,
    view: Annotated[
        float | None, _number("SHARE", "How much of the width the virtual head sees.", 0.5)
    ] = None,
    pan_limits: Annotated[str | None, _number("LOW,HIGH", "In degrees.", "-90,90")] = None,
    tilt_limits: Annotated[str | None, _number("LOW,HIGH", "In degrees.", "-30,60 if real")] = None,
    max_speed: Annotated[float | None, _number("N", "Degrees a second.", 120)] = None,
    acceleration: Annotated[
        float | None, _number("N", "Of the virtual head, in degrees a second squared.", 1500)
    ] = None,
    latency: Annotated[
        float | None, _number("SECONDS", "From a command until the head moves.", 0.1)
    ] = None,
    video_delay: Annotated[
        float | None, _number("SECONDS", "How late a real head's picture arrives.", "measured")
    ] = None,
    steps: Annotated[
        float | None, _number("N", "VISCA motor steps per degree.", "measured")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Hold one subject calmly instead of exploring.")
    ] = False,
    dwell: Annotated[
        float | None, _number("SECONDS", "The shortest stay on a target.", "0.25; 3 with --follow")
    ] = None,
    window: Annotated[bool, typer.Option(help="Without it, a file runs as fast as it can.")] = True,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a row for each frame.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Record the dashboard.")
    ] = None,
    clean: Annotated[
        bool, typer.Option("--clean", help="Record just the camera's view instead, with sound.")
    ] = False,
    quality: flags.Quality = QUALITY,
    duration: flags.Duration = None,
    fps: flags.Fps = None,
    resolution: flags.Resolution = None,
    overwrite: flags.Overwrite = False,
) -> int:
    """Turn a pan-tilt camera toward people and what stands out.

    Here the defaults are --algorithm gaze (qdct in the demo), --motion 2, --sigma 0.028 and
    --no-stabilize.
    """
    if output:
        format_of(output)
    elif clean:
        raise SettingsError("--clean needs a file to record to: add -o FILE")
    if output and log and output.resolve() == log.resolve():
        raise SettingsError("--log and --output name the same file")
    seconds, size = flags.parse_span(None, duration)[1], flags.parse_resolution(resolution)
    virtual = head.strip().lower() == "virtual"
    if source is None and not virtual:
        raise SettingsError("a real head needs its video: give a SOURCE, such as rtsp://... or 0")
    if source is None and (fps is not None or size):
        raise SettingsError("--fps and --resolution need a SOURCE, such as 0 or demo")
    limits = _given(pan=_ends("pan", pan_limits), tilt=_ends("tilt", tilt_limits), speed=max_speed)
    own = _given(view=view, acceleration=acceleration), _given(video_delay=video_delay, steps=steps)
    for name in own[virtual]:
        kind = "a VISCA" if virtual else "the virtual"
        raise SettingsError(f"--{name.replace('_', '-')} is only for {kind} head")
    options = ({} if source else {"view": _DEMO_VIEW}) | own[not virtual] | _given(latency=latency)
    if window:
        _start_qt()

    from quatsal.attention import DEFAULTS, PEOPLE, Attention, Follow, Robot
    from quatsal.detector import Detector
    from quatsal.files.outputs import check_outputs
    from quatsal_app.robot.session import Session
    from quatsal_app.robot.toys import Toys

    detector = Detector(DEFAULTS if source in (None, "demo") else PEOPLE, **changes)
    mind = detector, (Follow if follow else Attention)(**_given(dwell=dwell))
    with ExitStack() as stack:
        keep = stack.enter_context
        robot = keep(Robot(_head(None if virtual else head, fov, limits, options), *mind))
        opened, stop = keep(_open(source, fps, size)), keep(stop_requests())
        toys = Toys(visitors=not source)
        check_outputs(filter(None, (log, output)), overwrite=overwrite, inputs=opened.files)
        session = Session(
            robot,
            opened,
            toys,
            stop,
            seconds,
            log,
            output,
            overwrite,
            _tell,
            clean=clean,
            quality=quality,
        )
        if window:
            from quatsal_app.robot.robot_window import show

            show(session)
        else:
            session.run(progress=keep(progress_bar(opened.name, "frames")))
    for problem in opened.problems:
        flags.tell(problem)
    print(f"{opened.name}: {session.frames:,} frames, {session.saccades:,} saccades")
    cut_short = not window and not (opened.endless and seconds is None)
    return stop.status * cut_short or int(bool(opened.problems))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _ends(axis: str, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise SettingsError(f"--{axis}-limits must be such as -45,45, not {text!r}") from None
    return low, high


def _tell(message: str) -> None:
    flags.tell(message or "frames are coming again")


def _start_qt() -> None:
    from quatsal_app.qt.startup import application

    try:
        application()
    except QuatsalError as error:
        raise QuatsalError(f"{error}; or give --no-window") from None


def _head(url: str | None, fov: float, limits: dict[str, Any], options: dict[str, Any]) -> "Head":
    from quatsal.attention import Limits, VirtualHead, ViscaHead

    if url is None:
        return VirtualHead(fov, replace(VirtualHead.limits, **limits), **options)
    return ViscaHead(url, fov, Limits(**limits), **options)


def _open(spec: str | None, rate: float | None, size: tuple[int, int] | None) -> "Source":
    from quatsal.media.sources.kinds import open_source
    from quatsal_app.robot.scenery import scenery
    from quatsal_app.robot.slides import Slides, Still

    if spec is None:
        return Still("demo", scenery())
    source = open_source(spec, rate=rate, size=size)
    return Slides(source) if source.kind == "images" and rate is None else source
