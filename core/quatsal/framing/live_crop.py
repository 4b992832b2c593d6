"""A follow camera: a crop that moves over a live picture."""

from quatsal.framing.aspect import Aspect, Box, box_around
from quatsal.framing.best_box import best_box
from quatsal.framing.follower import Follower
from quatsal.framing.subject import Sight
from quatsal.result.saliency import Saliency


class LiveCrop:
    """Call it with each result of a stream for that frame's box. It needs no later frame."""

    def __init__(self, aspect: Aspect) -> None:
        self.aspect = aspect
        self._follower = Follower()
        self._frame_size = (0, 0)

    def reset(self) -> None:
        """Start right on the next frame's subject, as after a cut."""
        self._follower.reset()

    def __call__(self, result: Saliency) -> Box:
        if result.time is None:
            return best_box(result, self.aspect)
        frame, follower = result.frame_size, self._follower
        if result.cut or frame != self._frame_size:
            self._frame_size = frame
            self.reset()
        size = self.aspect.size_in(frame, 2)
        whole, window = complex(*frame), complex(*size)
        follower.home = middle = whole / 2
        sight, reach = Sight(middle, whole), Sight(middle, whole - window)
        place = follower(result, result.time, sight, window, reach)
        return box_around((place.real, place.imag), size, frame)
