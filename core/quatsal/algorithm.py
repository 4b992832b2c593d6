"""What the detector asks of an algorithm."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from quatsal.arrays import Floats, Shape
from quatsal.image.shrink import Shrunk
from quatsal.kernels.direct import Bound


class Moment(NamedTuple):
    """A frame's place in its stream."""

    time: float
    """In seconds."""
    motion: Floats | None
    """As `Algorithm.__call__` takes it."""
    cut: bool
    """Whether this is the first frame after a scene cut."""


class Algorithm(ABC):
    """Turns a shrunk frame into a raw saliency map.

    It is built once, as ``Factory(settings, grid_shape)``, owns its plans and buffers, and is
    called by one thread at a time. The detector does the rest: shrinking, motion, multiple scales,
    smoothing, stretching and confidence.
    """

    shape: Shape
    """The size at which it wants its input: the grid, or finer."""

    scale: Floats | None = None
    """After a call, the characteristic diameter of each place of the map, as a share of the
    frame's longer side; None if the algorithm has no such notion."""

    faces: Floats | None = None
    """After a call, a new map of any size: the chance that each place is on a person's face or
    head. None if the algorithm cannot tell."""

    blur: float = 1.0
    """The share of `sigma` by which its maps are smoothed."""

    picture: Shrunk
    """During a call, the same picture at any other size."""

    kernel: Bound | None = None
    """If the whole of a call is one kernel of `rgb`, `motion` (empty for None) and an output of
    `shape`, that kernel. A frame then needs no Python between its steps."""

    @abstractmethod
    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        """Compute the unsmoothed map.

        Parameters
        ----------
        rgb : (3, *shape)
            Gamma-encoded red, green and blue planes, 0..1. Not to be written to.
        motion : shape, or None
            Unweighted change in luma, 0..1. None for a still, and while nothing moves or the
            motion weight is zero.

        Returns
        -------
        A C-contiguous, non-negative map of any size, which may be reused by the next call.
        """

    def advance(self, rgb: Floats, moment: Moment, memory: Any) -> tuple[Floats, Any]:
        """Compute the map of a stream's frame, and what to remember for the next.

        `memory` is what this returned for the frame before, or None at the start of a stream and
        after a cut or a gap. The stream's history keeps it, so it must pickle, and must not be
        changed: a paused frame is computed again from the same memory.
        """
        return self(rgb, moment.motion), None
