"""Times rival calls side by side."""

from collections.abc import Callable, Mapping
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

_WARM_UP = 3


def interleave(
    calls: Mapping[str, Callable[[int], object]], count: int, burst: int = 25
) -> dict[str, NDArray[np.float64]]:
    """Time each of `calls` at least `count` times, and return each one's durations in seconds.

    The rivals take turns in bursts, so that a busy spell slows them all alike. Each burst starts
    with a few calls that are not timed. A call is given a number that rises by one each time.
    """
    durations: dict[str, list[float]] = {name: [] for name in calls}
    for turn in range(-(-count // burst)):
        first = turn * (_WARM_UP + burst)
        for name, call in calls.items():
            for number in range(first, first + _WARM_UP + burst):
                start = perf_counter()
                call(number)
                duration = perf_counter() - start
                if number >= first + _WARM_UP:
                    durations[name].append(duration)
    return {name: np.array(values) for name, values in durations.items()}
