"""The detector: frame in, saliency out."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from quatsal.errors import SettingsError
from quatsal.image.intake import ImageLike, as_pixels
from quatsal.image.pixels import ORDERS
from quatsal.image.shrink import shrink
from quatsal.image.yuv import YuvImage
from quatsal.motion.history import History
from quatsal.motion.warp import pose_on_grid
from quatsal.pipeline import Pipeline
from quatsal.result.saliency import Saliency
from quatsal.settings import Settings, choose
from quatsal.wording import as_arguments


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
        self._pipelines: dict[bool, Pipeline] = {}
        self._history = History()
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
            self._settings, self._pipelines = settings, {}

    def reset(self) -> None:
        """Forget the stream's history."""
        self._history = History()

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
        settings = self._settings
        pixels = image if isinstance(image, YuvImage) else as_pixels(image, self.order)
        height, width = pixels.shape[:2]
        portrait = height > width
        pipeline = self._pipelines.get(portrait)
        if pipeline is None:
            pipeline = self._pipelines[portrait] = Pipeline(settings, portrait)

        shrunk = pipeline.shrink(pixels, self.order)
        rgb = shrunk[pipeline.shape]
        history, motion, cut = None, None, False
        if time is not None:
            if not math.isfinite(time):
                raise SettingsError(f"time must be a finite number of seconds, not {time}")
            on_grid = None if pose is None else pose_on_grid(pose, (height, width), pipeline.shape)
            history = self._history
            history.advance(rgb, time, (width, height), on_grid, settings.stabilize)
            motion, cut = history.motion, history.cut
        grid, strength, scale = pipeline.map(
            shrunk, history, lambda shape: shrink(pixels, shape, self.order)
        )
        if scale is not None:
            scale = scale * np.float32(max(width, height))
        return Saliency(grid, strength, (width, height), settings, rgb, scale, time, cut, motion)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pipelines": {}}

    def __repr__(self) -> str:
        changes = self._settings.changed() | ({} if self.order == "bgr" else {"order": self.order})
        return f"Detector({as_arguments(changes)})"
