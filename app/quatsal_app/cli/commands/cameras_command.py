"""`quatsal cameras`."""

from typing import Annotated

import typer


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List the cameras found. Give a camera's number as the source of any command."""
    import dataclasses
    import json

    from quatsal.media.sources.cameras import list_cameras

    cameras = list_cameras()
    if as_json:
        print(json.dumps([dataclasses.asdict(camera) for camera in cameras]))
    elif not cameras:
        print("No cameras found. `quatsal demo` needs none.")
    else:
        for camera in cameras:
            print(
                f"{camera.index:>2}  {camera.name}", f"({camera.device})" if camera.device else ""
            )
