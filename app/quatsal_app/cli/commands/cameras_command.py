"""`quatsal cameras`."""

from itertools import groupby
from typing import Annotated

import typer


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List the cameras and their modes. Give a camera's number as the source of any command."""
    import dataclasses
    import json

    from quatsal.media.sources.cameras import list_cameras

    cameras = list_cameras()
    if as_json:
        print(json.dumps([dataclasses.asdict(camera) for camera in cameras]))
        return
    if not cameras:
        print("No cameras found. `quatsal demo` needs none.")
    for camera in cameras:
        print(f"{camera.index:>2}  {camera.name}", *[f"({camera.device})"] * bool(camera.device))
        if camera.problem or camera.default:
            print("   ", camera.problem or f"opens in {camera.default}")
        for (width, height), modes in groupby(camera.modes, lambda mode: mode.size):
            rates = ", ".join(f"{round(mode.rate, 2):g}" for mode in modes if mode.rate)
            print(f"    {width:>5}x{height:<5} {rates and f'{rates} fps'}".rstrip())
