"""The test cameras of the emulated machine's kernel, driven without quatsal."""

import fcntl
import os
import struct
import subprocess
import threading
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import numpy as np

from rigs.doubles import until

PATIENCE = 400
"""Seconds. Nothing here depends on how fast the emulation is."""
WEBCAM, METADATA, SECOND, PLANAR, HDMI, OUTPUT = range(6)
BARS = 191 * np.array(
    [[1, 1, 1], [0, 1, 1], [1, 1, 0], [0, 1, 0], [1, 0, 1], [0, 0, 1], [1, 0, 0], [0, 0, 0]]
)
"""vivid's picture, in BGR."""
_VIVID = (
    "n_devs=5 node_types=0x20001,0x1,0x1,0x1,0x100 num_inputs=1,1,1,1,1 "
    "input_types=0,0,0,3,0 multiplanar=1,1,2,1,1"
)
_BUS = Path("/sys/bus/platform/drivers/vivid")


def modprobe(*words):
    return (
        subprocess.run(["modprobe", "--dirname", os.environ["QUATSAL_KERNEL"], *words]).returncode
        == 0
    )


@contextmanager
def module(name, options):
    assert modprobe(name, *options.split())
    try:
        yield
    finally:
        until(lambda: subprocess.run(["rmmod", name]).returncode == 0, PATIENCE)


def vivid():
    return module("vivid", _VIVID)


def loopback(number):
    return module("v4l2loopback", f"video_nr={number} exclusive_caps=1")


def unplug():
    (_BUS / "unbind").write_text("vivid.0")


def plug():
    (_BUS / "bind").write_text("vivid.0")


def control(number, *words):
    return subprocess.check_output(["v4l2-ctl", "-d", str(number), *words], text=True)


def holds(number):
    """Whether this process has that node open."""
    links = map(os.path.realpath, Path("/proc/self/fd").iterdir())
    return any(link.startswith(f"/dev/video{number}") for link in links)


def painted(size, colors=BARS):
    row = colors[np.arange(size[0]) * len(colors) // size[0]].astype(np.uint8)
    return np.repeat(row[None], size[1], axis=0)


def bars_of(image):
    """Read near the bottom, under the text that vivid writes."""
    height, width, _ = image.shape
    return image[height - 4, (2 * np.arange(8) + 1) * width // 16].astype(float)


@contextmanager
def feeding(number, code, size, frames):
    """Make a loopback device a camera that gives `frames`, which are bytes in the format `code`."""
    stop = threading.Event()

    def feed():
        for frame in cycle(frames):
            if stop.wait(0.1):
                return
            node.write(frame)

    with Path(f"/dev/video{number}").open("wb", buffering=0) as node:
        set_format, output = 0xC0D05605, 2
        fcntl.ioctl(node, set_format, struct.pack("I 4x 2I 4s 188x", output, *size, code))
        node.write(frames[0])
        feeder = threading.Thread(target=feed)
        feeder.start()
        try:
            yield
        finally:
            stop.set()
            feeder.join()
