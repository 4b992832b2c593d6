"""Compile, at full speed, the kernels and modules that the emulated machine will need."""

import sys
from contextlib import suppress
from pathlib import Path

from quatsal_app.cli.main import main
from rigs.clips import numbered, write_video

folder = Path(sys.argv[1])
clip = write_video(folder / "clip.mp4", [numbered(index, (320, 180)) for index in range(12)])
for command in (
    ["cameras"],
    ["record", clip, "--opacity", "0", "-o", folder / "recorded.mp4"],
    ["crop", clip, "--aspect", "16:9", "--zoom", "2", "-o", folder / "cropped.mp4"],
):
    with suppress(SystemExit):
        main([str(word) for word in command])
