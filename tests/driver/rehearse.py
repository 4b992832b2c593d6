"""Compile, at full speed, the kernels and modules that the emulated machine will need."""

import sys
from contextlib import suppress
from pathlib import Path

from quatsal_app.cli.main import main
from rigs.clips import numbered, write_video
from rigs.webcam import attached


def run(*words):
    with suppress(SystemExit):
        main([str(word) for word in words])


folder = Path(sys.argv[1])
run("cameras")
# The clip is in YUV, as a real camera is. The scripted one takes the paths of a live source.
clip = write_video(folder / "clip.mp4", [numbered(index, (320, 180)) for index in range(12)])
with attached():
    for name, source in ("clip", clip), ("camera", 0):
        job = source, "--duration", "0.4", "-o"
        run("record", "--opacity", "0", *job, folder / f"recorded {name}.mp4")
        run("crop", "--aspect", "16:9", "--zoom", "2", *job, folder / f"cropped {name}.mp4")
