"""Spread a folder of videos over a Dask cluster: python examples/dask_folder.py FOLDER

It prints, for each video, where its strongest frame is. It needs ``dask[distributed]``. For more
than one machine, pass `Client` a scheduler's address, and keep the folder where all can read it.
"""

import sys
from pathlib import Path

from dask.distributed import Client, LocalCluster

import quatsal

VIDEO_SUFFIXES = {".mp4", ".mkv", ".mov", ".webm", ".avi"}


def strongest_moment(video: Path, detector: quatsal.Detector) -> str:
    """Runs on a worker, with its own unpickled copy of the detector."""
    detector.reset()
    best, line = 0.0, f"{video.name}: nothing stands out"
    with quatsal.open_source(video) as source:
        for frame in source:
            result = detector(frame.picture, time=frame.time)
            if result.strength > best and (peaks := result.peaks(1)):
                best = result.strength
                line = f"{video.name}: ({peaks[0].x:.0f}, {peaks[0].y:.0f}) at {frame.time:.2f} s"
    return line


def main(folder: Path) -> None:
    videos = sorted(file for file in folder.iterdir() if file.suffix.lower() in VIDEO_SUFFIXES)
    detector = quatsal.Detector(color_space="lab")
    cluster = LocalCluster(host="127.0.0.1", threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        for line in client.gather(client.map(strongest_moment, videos, detector=detector)):
            print(line)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
