"""The gaze log: a row of CSV for each frame."""

from quatsal.attention import Head, Step, VirtualHead
from quatsal.files.outputs import Output, Writer
from quatsal.media.frame import Frame

_HEADER = "time,state,pan,tilt,look_x,look_y,target_pan,target_tilt,confidence\r\n"


class Log(Writer):
    """Each row reaches the file as it is added. What is not known is left empty."""

    def __init__(self, output: Output, head: Head) -> None:
        self._output, self._head, self._header = output, head, _HEADER

    def close(self, *, whole: bool = True) -> None:
        self._output.close(whole=whole)

    def write(self, frame: Frame, step: Step) -> None:
        time, head = frame.position, self._head
        camera, unknown = step.camera, (None, None)
        figures = (
            *(camera.gaze if camera else unknown),
            *(head.look if isinstance(head, VirtualHead) else unknown),
            *(step.target or unknown),
            step.result.confidence,
        )
        cells = ("" if figure is None else f"{figure:z.3f}" for figure in figures)
        self._output.write(f"{self._header}{time:.6f},{step.state},{','.join(cells)}\r\n".encode())
        self._output.commit()
        self._header = ""
