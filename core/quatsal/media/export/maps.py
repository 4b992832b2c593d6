"""Maps as image files and NumPy arrays."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
        return result.grid * np.float32(result.confidence) if self.grid else result.resized()

    def save(self, path: Path, frame: Frame, result: Saliency, *, overwrite: bool) -> None:
        """Write one map in the format of `path`'s extension, whole or not at all."""
        if path.suffix.lower() == ".npy":
            values = self.values(result)
            write_file(path, _header(values.shape) + values.tobytes(), overwrite=overwrite)
        elif self.layout is None:
            write_image(
                path, cv2.convertScaleAbs(self.values(result), alpha=255), overwrite=overwrite
            )
        else:
            write_image(path, self.layout(frame.image, result), overwrite=overwrite)


def write_image(path: Path, pixels: Any, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Write grey or BGR pixels in the format of `path`'s extension."""
    if not cv2.haveImageWriter(f"a{path.suffix}"):
        raise OutputError(f"{path}: a picture's name must end in .png, .jpg or the like")
    encoded, buffer = cv2.imencode(path.suffix.lower(), pixels)
    if not encoded:
        raise OutputError(f"{path}: the picture is too large for this format")
    write_file(path, buffer.tobytes(), overwrite=overwrite, inputs=inputs)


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
