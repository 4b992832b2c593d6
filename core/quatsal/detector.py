"""The detector: frame in, saliency out."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from quatsal.arrays import BYTE, Shape
from quatsal.errors import SettingsError
from quatsal.image.intake import ImageLike, as_frame
from quatsal.image.levels import leveled
from quatsal.image.picture import Box
from quatsal.image.pixels import ORDERS, Pixels
from quatsal.image.shrink import shrinker
from quatsal.image.view import Outlook, find_view, part_of, screenfuls
from quatsal.image.yuv import YuvImage
from quatsal.motion.history import History
from quatsal.motion.warp import pose_on_grid
from quatsal.pipeline import Pipeline, grid_shape
from quatsal.result.assembly import between_bars, joined
from quatsal.result.saliency import Saliency
from quatsal.routine import Routine
from quatsal.settings import Settings, choose
from quatsal.wording import as_arguments

_Frame = Pixels | YuvImage
_Histories = defaultdict[int, History]
"""One for each screenful."""
_PLAIN = Outlook()


class Detector:
    """Computes saliency maps of stills, or of the frames of one stream.

    It owns its plans and buffers, so give each thread its own. It pickles, history included.

    Parameters
    ----------
    settings
        Settings to start from; the defaults if left out.
    order
        "bgr", as OpenCV gives arrays, or "rgb". Paths and Pillow images have their own order.
    **changes
        Any of the fields of `Settings`.

    Examples
    --------
    >>> image = np.full((480, 640, 3), 128, np.uint8)
    >>> image[100:130, 400:430] = (0, 0, 255)
    >>> x, y, _ = Detector(algorithm="eigenpqft")(image).peaks(1)[0]
    >>> 400 < x < 430 and 100 < y < 130
    True
    """

    def __init__(
        self, settings: Settings | None = None, /, *, order: str = "bgr", **changes: Any
    ) -> None:
        self.order = choose("order", order, ORDERS)
        self._settings = Settings()
        self._pipelines: dict[Shape, Pipeline] = {}
        self._routine: Routine | None
        """For calls of the last one's form, once there have been two."""
        self.reset()
        self.configure(settings, **changes)

    @property
    def settings(self) -> Settings:
        return self._settings

    def configure(self, settings: Settings | None = None, /, **changes: Any) -> None:
        """Change settings from the next frame on. If any is refused, none changes."""
        if not isinstance(settings, Settings | None):
            raise SettingsError(f"give settings by name, as in algorithm='qdct', not {settings!r}")
        settings = settings or self._settings
        if changes:
            settings = settings.replace(**changes)
        if settings != self._settings:
            self._settings, self._pipelines, self._routine = settings, {}, None

    def reset(self) -> None:
        """Forget the stream's history."""
        self._histories: _Histories = defaultdict(History)
        self._view: Outlook | None = None
        self._form: tuple[object, ...] | None = None
        """Of the last call, if it had an array that was seen whole."""
        self._routine = None

    def __call__(
        self, image: ImageLike, time: float | None = None, *, pose: ArrayLike | None = None
    ) -> Saliency:
        """Compute one picture's saliency.

        Parameters
        ----------
        image
            An array of (height, width) or (height, width, channels): uint8, uint16, or floats from
            0 to 1. Or a path, a Pillow image or a `YuvImage`.
        time
            Seconds. With a time the picture is a frame of a stream, and motion applies; the same
            time again recomputes that frame. Without one, no history is used or kept.
        pose
            For a camera that turns: the 3x3 homography from any fixed reference to this frame's
            pixels, such as intrinsics @ rotation. Its turning is then not taken for motion.
        """
        if (
            (routine := self._routine)
            and type(image) is ndarray
            and image.ndim == 3
            and image.dtype is BYTE
            and pose is None
            and self.order is routine.order
            and (result := routine.run(image, time))
        ):
            return result

        if time is not None and not -math.inf < time < math.inf:
            raise SettingsError(f"time must be a finite number of seconds, not {time}")
        self._routine = None
        frame = as_frame(image, self.order)
        held = None if time is None else self._view
        view, pixels = find_view(frame, time or 0.0, held)
        before, now = held or _PLAIN, view or _PLAIN
        if time is None or view is held or (before.levels, before.box) == (now.levels, now.box):
            result = self._whole(pixels, view, time, pose, self._histories)
        else:
            result = self._change_view(frame, pixels, view, time, pose)
        if time is not None:
            self._view = view
        form = None
        if type(image) is ndarray and pixels is image and pose is None and not (view or self._view):
            form = image.shape, image.strides, time is None
            self._routine = self._settle_in(image, result) if form == self._form else None
        self._form = form
        return result

    def _settle_in(self, pixels: Pixels, result: Saliency) -> Routine | None:
        """The routine for more frames like that of `result`, if they can have one."""
        size, shape = result.frame_size, result.grid.shape
        if (
            pixels.dtype is not BYTE
            or pixels.shape[2] != 3
            or screenfuls(size, self._settings.size)
        ):
            return None
        pipeline, shrink = self._pipelines[shape], shrinker(pixels, self.order == "bgr")
        history = None if result.time is None else self._histories[0]
        if not shrink or (history and history.form != (size, shape)):
            return None
        return Routine(pixels, self.order, shrink, pipeline, history)

    def _change_view(
        self,
        frame: _Frame,
        pixels: _Frame,
        view: Outlook | None,
        time: float,
        pose: ArrayLike | None,
    ) -> Saliency:
        """The past is of no use in the new view, but in the old it still tells motion and cuts."""
        histories: _Histories = defaultdict(History)
        result, old = self._whole(pixels, view, time, pose, histories), self._view
        if self._histories and (old is None or old.shape == frame.shape[:2]):
            if old and not isinstance(frame, YuvImage):
                frame = leveled(frame, old.levels)
            before = self._whole(frame, old, time, pose, self._histories)
            result.cut, result._motion = before.cut, before._motion
        self._histories = histories
        return result

    def _whole(
        self,
        pixels: _Frame,
        view: Outlook | None,
        time: float | None,
        pose: ArrayLike | None,
        histories: _Histories,
    ) -> Saliency:
        """The picture between any bars, in one piece or a screenful at a time."""
        height, width = pixels.shape[:2]
        size, long = (width, height), screenfuls((width, height), self._settings.size)
        shape = long.shape if long else grid_shape(self._settings, height > width)
        if view and (box := view.box):
            bare = self._whole(part_of(pixels, box), None, time, _moved(pose, box), histories)
            result = between_bars(bare, box, size, shape)
        elif long:
            pipeline = self._pipeline(long.piece)
            parts = [
                self._piece(part_of(pixels, box), pipeline, time, _moved(pose, box), histories, i)
                for i, box in enumerate(long.boxes)
            ]
            result = joined(parts, long, size)
        else:
            result = self._piece(pixels, self._pipeline(shape), time, pose, histories, 0)
        if view:
            result._levels = view.levels
        return result

    def _pipeline(self, shape: Shape) -> Pipeline:
        if shape not in self._pipelines:
            self._pipelines[shape] = Pipeline(self._settings, shape)
        return self._pipelines[shape]

    def _piece(
        self,
        pixels: _Frame,
        pipeline: Pipeline,
        time: float | None,
        pose: ArrayLike | None,
        histories: _Histories,
        index: int,
    ) -> Saliency:
        history, on_grid = None, None
        if time is not None:
            history = histories[index]
            on_grid = None if pose is None else pose_on_grid(pose, pixels.shape[:2], pipeline.shape)
        return pipeline.run(pixels, self.order, history, time, on_grid)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pipelines": {}, "_routine": None}

    def __repr__(self) -> str:
        changes = self._settings.changed() | ({} if self.order == "bgr" else {"order": self.order})
        return f"Detector({as_arguments(changes)})"


def _moved(pose: ArrayLike | None, box: Box) -> ArrayLike | None:
    """The pose that leads to the pixels of `box`."""
    if pose is None or np.shape(pose) != (3, 3):
        return pose
    return np.array([[1, 0, -box[0]], [0, 1, -box[1]], [0, 0, 1]]) @ np.asarray(pose, float)
