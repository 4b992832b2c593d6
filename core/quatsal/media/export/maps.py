"""Maps as image files and NumPy arrays."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from quatsal.arrays import Floats
from quatsal.files.outputs import Output, OutputError, Writer, write_file
from quatsal.media.frame import Frame
from quatsal.media.layout import Layout
from quatsal.result.saliency import Saliency


@dataclass(frozen=True)
class MapStyle:
    """What is saved of a result: 8-bit grey in an image file, float32 from 0 to 1 in NPY."""

    grid: bool = False
    """Whether to keep the grid's size, and not enlarge the map to the frame's."""
    layout: Layout | None = None
    """Draws a picture for people to look at, in place of the grey map."""
    steady: bool = False
    """Whether a video's drawn maps are kept from flickering."""

    def values(self, result: Saliency) -> Floats:
        return result.grid if self.grid else result.resized()

    def save(self, path: Path, frame: Frame, result: Saliency, *, overwrite: bool) -> None:
        """Write one map in the format of `path`'s extension, whole or not at all."""
        if path.suffix.lower() == ".npy":
            values = self.values(result)
            data = _header(values.shape) + values.tobytes()
        else:
            if self.layout is None:
                pixels = cv2.convertScaleAbs(self.values(result), alpha=255)
            else:
                pixels = np.asarray(self.layout(frame.image, result))
            encoded, buffer = cv2.imencode(path.suffix.lower(), pixels)
            if not encoded:
                raise OutputError(f"{path}: the picture is too large for this format")
            data = buffer.tobytes()
        write_file(path, data, overwrite=overwrite)


class Stack(Writer):
    """A sink for an NPY file of shape (frames, height, width) that loads after every frame."""

    def __init__(
        self, path: Path, style: MapStyle, whole: Callable[[], bool], *, overwrite: bool
    ) -> None:
        self.path, self._style, self._whole = path, style, whole
        self._output = Output(path, overwrite=overwrite)
        self._shape: tuple[int, ...] = ()
        self._count = 0

    @property
    def saved(self) -> Path | None:
        return self._output.saved

    def write(self, frame: Frame, result: Saliency) -> None:
        """A map of another size than the first is stretched to it."""
        values = self._style.values(result)
        if not self._count:
            self._shape = values.shape
        elif values.shape != self._shape:
            values = np.asarray(cv2.resize(values, self._shape[::-1]), np.float32)
        self._count += 1
        self._output.seek(0)
        self._output.write(_header((self._count, *self._shape)))
        self._output.seek(0, io.SEEK_END)
        self._output.write(values.tobytes())
        self._output.commit()

    def close(self, *, whole: bool = True) -> None:
        self._output.close(whole=whole and self._whole())


def _header(shape: tuple[int, ...]) -> bytes:
    """NumPy leaves room in it for the first axis to grow, so its length stays the same."""
    header = io.BytesIO()
    fields = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()
