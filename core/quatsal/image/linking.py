"""Import this before PyAV, so that `cv2.imshow` still works afterwards.

On Linux, PyAV and the OpenCV wheel with windows both bundle parts of libxcb under the same names,
and the first to load serves both. PyAV's are tied to a private libxcb, so OpenCV would wait for
ever on a connection that belongs to the system's. Loading OpenCV's first costs a millisecond.
"""

import ctypes
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

with suppress(OSError, ValueError):  # no libxcb on this machine, or a stand-in for cv2
    if (_spec := find_spec("cv2")) and _spec.origin:
        for _library in Path(_spec.origin).parent.parent.glob("opencv*.libs/libxcb-*"):
            if _library.name.split("-")[1] in ("shm", "shape", "xfixes"):
                ctypes.CDLL(str(_library))
