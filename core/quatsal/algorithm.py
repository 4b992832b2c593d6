"""What the detector asks of an algorithm."""

from abc import ABC, abstractmethod

from quatsal.arrays import Floats, Shape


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
