"""A stream's history: its motion, its cuts, and what its algorithms remember."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Bound
from quatsal.kernels.resample import resize, standard_grid
from quatsal.motion.past import CUT, MOVING, OBSERVE, UNSETTLED, Past, empty_past
from quatsal.motion.settling import GIVEN, IGNORED, MEASURED, SETTLE, STILL
from quatsal.motion.warp import Pose, step_between

_NO_STEP = np.eye(3, dtype=np.float32)


class History:
    """One kernel takes in each frame, and another looks closer at those that need it."""

    def __init__(self) -> None:
        self.motion: Floats | None = None
        """Of the latest frame; None if nothing moves."""
        self.cut = False
        self.recalled: dict[object, Any] = {}
        """What each algorithm remembered after the frame before."""
        self.learned: dict[object, Any] = {}
        """What each remembers after the latest frame."""
        self.form: tuple[tuple[int, int], Shape] | None = None
        """The size of its frames, and the shape of their grid."""
        self._past: Past
        self._stream: NDArray[Any]
        self._times: NDArray[np.float64]
        self._serial = 0

    def advance(
        self,
        rgb: Floats,
        time: float,
        frame_size: tuple[int, int],
        pose: Pose | None,
        stabilize: bool,
    ) -> Floats | None:
        """Add a frame on the grid, or replace the one that has this time, and give its motion."""
        shape = rgb.shape[1], rgb.shape[2]
        if (frame_size, shape) != self.form:
            if self.form and (frame_size, time) == (self.form[0], np.nanmax(self._times)):
                # A new grid: the past is of no use to later frames, but a paused one keeps its own.
                self.cut = bool(self._stream["cut"][0])
                return None if self.motion is None else resize(self.motion, shape)
            self.form, self._past = (frame_size, shape), empty_past(shape)
            self.recalled, self.learned = {}, {}
            self._stream, self._times, _, self._lumas = self._past
            standard = standard_grid(shape)
            *_, self._standard = self._past if shape == standard else empty_past(standard)
        motion = np.empty(shape, np.float32)
        return self.settle(
            OBSERVE.call(rgb, float(time), motion, self._past), motion, pose, stabilize
        )

    def kernels(self, stabilize: bool) -> tuple[Bound, Bound | None]:
        """Those of `advance`, for frames without a pose. The second needs the standard grid."""
        how = MEASURED if stabilize else IGNORED
        settle = Bound(SETTLE, how, _NO_STEP, self._standard, self._past)
        return Bound(OBSERVE, self._past), settle if self._standard is self._lumas else None

    def settle(
        self, news: int, motion: Floats, pose: Pose | None, stabilize: bool
    ) -> Floats | None:
        """The rest of `advance`. A frame can skip it if its news is settled and nothing learned."""
        latest, previous, _, far, serial, *_ = self._stream.item()
        if serial != self._serial:
            self.recalled = self.learned if serial == self._serial + 1 else {}
            self._serial, self.learned = serial, {}

        how, step = MEASURED if stabilize else IGNORED, _NO_STEP
        self.learned["pose"], earlier = pose, self.recalled.get("pose")
        if pose is not None and earlier is not None:
            same = pose.tobytes() == earlier.tobytes()
            how, step = (STILL, step) if same else (GIVEN, step_between(earlier, pose))
        if news & UNSETTLED or how == GIVEN:
            for slot in () if self._standard is self._lumas else {latest, previous, far}:
                self._standard[slot] = resize(self._lumas[slot], self._standard.shape[1:])
            news = SETTLE.call(news, motion, how, step, self._standard, self._past)
        self.cut, self.motion = bool(news & CUT), motion if news & MOVING else None
        if self.cut:
            self.recalled = {}
        return self.motion
