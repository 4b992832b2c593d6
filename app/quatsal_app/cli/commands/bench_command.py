"""`quatsal bench`: latency on this machine."""

import json
from typing import Annotated, Any

import typer

from quatsal.registry import ALGORITHMS
from quatsal.settings import COLOR_SPACES, Settings
from quatsal_app.cli.options import with_changes
from quatsal_app.cli.progress import progress_bar
from quatsal_app.cli.source_flags import parse_resolution, tell

_PEER = "OpenCV spectral residual"
_NO_PEER = (
    "to time OpenCV's spectral residual alongside, give its wheel an environment of its own: "
    "uv run --with opencv-contrib-python-headless quatsal bench"
)


@with_changes
def command(
    changes: dict[str, Any],
    source: Annotated[str, typer.Argument(help="Where the frames come from.")] = "demo",
    resolution: Annotated[
        list[str] | None,
        typer.Option(metavar="WxH", help="May be repeated.  [default: 640x480 and 1920x1080]"),
    ] = None,
    frames: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, help="Calls to time for each.  [default: 500; paced, 100]"),
    ] = None,
    paced: Annotated[
        bool, typer.Option("--paced", help="Give 30 frames a second, as a camera does, not bursts.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Time frame to grid on this machine.

    It runs on one thread, with motion on. In bursts, every spectral algorithm is timed in every
    colour space, unless flags choose one. With --paced, the one chosen is, or else the default.
    """
    import numpy as np

    from quatsal.detector import Detector
    from quatsal_app.bench.rivals import Clip, Rival, opencv_peer
    from quatsal_app.bench.timing import as_a_camera, interleave

    sizes = [
        size for text in resolution or ["640x480", "1920x1080"] if (size := parse_resolution(text))
    ]
    configurations = _configurations(changes, sweep=not paced)
    peer = opencv_peer()
    rows: list[dict[str, Any]] = []
    with progress_bar("Timing", "sizes") as advance:
        for done, size in enumerate(sizes):
            advance(done, len(sizes))
            clip = Clip(source, size)
            rivals: dict[str, Rival] = {
                name: Detector(each) for name, each in configurations.items()
            }
            if peer:
                rivals[_PEER] = lambda frame, _: peer(frame)
            if paced:
                times = as_a_camera(rivals, clip, frames or 100)
            else:
                calls = {name: clip.playing(rival) for name, rival in rivals.items()}
                times = interleave(calls, frames or 500)
            for name, seconds in times.items():
                median, p99 = np.percentile(seconds * 1000, (50, 99)).tolist()
                settings = configurations[name].as_dict() if name != _PEER else None
                figures = {"median_ms": median, "p99_ms": p99}
                rows.append({"name": name, "resolution": size, "settings": settings} | figures)
    print(json.dumps(rows, indent=2) if as_json else _table(rows))
    if not peer:
        tell(_NO_PEER)


def _configurations(changes: dict[str, Any], sweep: bool) -> dict[str, Settings]:
    base = Settings().replace(**changes)
    spectral = [name for name, entry in ALGORITHMS.items() if ".spectral." in entry.factory]
    found = {}
    for algorithm in [base.algorithm] if "algorithm" in changes or not sweep else spectral:
        colored = "color_space" in ALGORITHMS[algorithm].uses
        for space in [base.color_space] if "color_space" in changes or not sweep else COLOR_SPACES:
            name = f"{algorithm} {space}" if colored else algorithm
            found[name] = base.replace(algorithm=algorithm, color_space=space)
    return found


def _table(rows: list[dict[str, Any]]) -> str:
    """A line for each name, and a pair of columns for each resolution."""
    lines: dict[str, str] = {}
    for row in rows:
        cell = f"{row['median_ms']:>11.3f}{row['p99_ms']:>8.3f}"
        lines[row["name"]] = lines.get(row["name"], "") + cell
    sizes = ["{}x{}".format(*row["resolution"]) for row in rows[:: len(lines)]]
    heading = {
        "": "".join(f"{size:>19}" for size in sizes),
        "milliseconds a frame": f"{'median':>11}{'p99':>8}" * len(sizes),
    }
    return "\n".join(f"{name:<{len(_PEER)}}{cells}" for name, cells in (heading | lines).items())
