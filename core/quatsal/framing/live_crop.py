"""A follow camera: a crop that moves over a live picture."""

from quatsal.framing.aspect import Aspect, box_around
from quatsal.framing.best_box import best_box
from quatsal.framing.follower import Follower
from quatsal.framing.scene import Sight
from quatsal.image.picture import Box
from quatsal.result.saliency import Saliency


class LiveCrop:
    """Call it with each result of a stream for that frame's box. It needs no later frame."""

    def __init__(self, aspect: Aspect) -> None:
        self.aspect = aspect
        self._follower = Follower()
        self._bounds = (0, 0, 0, 0)

    def reset(self) -> None:
        """Start right on the next frame's subject, as after a cut."""
        self._follower.reset()

    def __call__(self, result: Saliency) -> Box:
        if result.time is None:
            return best_box(result, self.aspect)
        bounds, follower = result.box, self._follower
        if result.cut or bounds != self._bounds:
            self._bounds = bounds
            self.reset()
        size = self.aspect.size_in(bounds, 2)
        frame, room, window = complex(*result.frame_size), complex(*bounds[2:]), complex(*size)
        follower.home = middle = complex(*bounds[:2]) + room / 2
        sight, reach = Sight(frame / 2, frame), Sight(middle, room - window)
        place = follower(result, result.time, sight, window, reach)
        return box_around((place.real, place.imag), size, bounds)
