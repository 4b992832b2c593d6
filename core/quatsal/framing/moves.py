"""The cheapest way for a window to move along one axis, given all that is to come.

Scores are shares of the attention, so every cost is in seconds of all of it being lost.
"""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats

STEP = 0.25
"""Seconds between the rows of a table of scores."""
_FASTEST = 9
"""Places in a step."""
_START = 0.02
_PER_WINDOW = 0.005
"""The cost of panning by the window's own width."""
_PER_CHANGE = 0.006
"""The cost of a change of speed by one window a second."""
_JUMP = 0.08
_SHORTEST_JUMP = 0.6
"""In windows. A shorter one would look like a fault, and not like a cut."""
_SETTLE = 8
"""Steps at either end of a shot, and after a jump, in which there is no jump."""

Indices = NDArray[np.intp]


def cheapest_path(
    scores: Floats, window: float, start: tuple[int, int] | None = None
) -> tuple[Indices, NDArray[np.bool_]]:
    """The place in each step, and whether it is reached by a jump (Viterbi's algorithm).

    `scores` is (steps, places), and the window is `window` places wide. `start` is a place and a
    speed to go on from.
    """
    steps, count = scores.shape
    speeds = np.arange(-_FASTEST, _FASTEST + 1)
    changes = abs(speeds[:, None] - speeds) * (_PER_CHANGE / (window * STEP))
    changes += _START * ((speeds[:, None] != 0) & (speeds[:, None] * speeds <= 0))
    changes += abs(speeds[:, None]) * (_PER_WINDOW / window)
    places = np.arange(count)
    before = places - speeds[:, None]
    outside = np.where((before < 0) | (before >= count), np.inf, 0)
    before = before.clip(0, count - 1)
    jumps = np.where(abs(places[:, None] - places) >= _SHORTEST_JUMP * window, _JUMP, np.inf)

    # A state is a speed and a place. Each remembers the step and the state that it came from.
    costs = np.full((steps, len(speeds), count), np.inf)
    origins = np.zeros((steps, len(speeds), count), np.intp)
    jumped = np.zeros((steps, count), bool)
    if start is None:
        costs[0] = changes[:, _FASTEST, None] / 2
    else:
        costs[0, _FASTEST + start[1], start[0]] = 0
    losses = -STEP * scores
    costs[0] += losses[0]
    for step in range(1, steps):
        options = costs[step - 1] + changes[:, :, None]
        origins[step] = np.take_along_axis(options.argmin(1), before, 1) * count + before
        costs[step] = np.take_along_axis(options.min(1), before, 1) + outside + losses[step]
        # A jump and the stillness that must follow it are one move.
        if (left := step - _SETTLE) >= _SETTLE - 1:
            options = costs[left, _FASTEST] + jumps
            total = options.min(1) + losses[left + 1 : step + 1].sum(0)
            better = jumped[step] = total < costs[step, _FASTEST]
            costs[step, _FASTEST, better] = total[better]
            origins[step, _FASTEST, better] = _FASTEST * count + options.argmin(1)[better]

    path, by_jump = np.zeros(steps, np.intp), np.zeros(steps, bool)
    step, state = steps - 1, int(costs[-1].argmin())
    while step >= 0:
        speed, place = divmod(state, count)
        length = _SETTLE if speed == _FASTEST and jumped[step, place] else 1
        path[step + 1 - length : step + 1], by_jump[step + 1 - length] = place, length > 1
        step, state = step - length, origins[step, speed, place]
    return path, by_jump
