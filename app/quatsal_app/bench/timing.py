"""Times rival calls side by side."""

from collections.abc import Callable, Mapping
from time import perf_counter, sleep

import numpy as np
from numpy.typing import NDArray

from quatsal_app.bench.rivals import RATE, Clip, Rival

_WARM_UP = 3
_FIRST_FRAMES = 30
"""Not timed: they load the kernels and fill the history."""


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


def as_a_camera(
    rivals: Mapping[str, Rival], clip: Clip, count: int, clock: Callable[[], float] = perf_counter
) -> dict[str, NDArray[np.float64]]:
    """Time each rival on `count` frames that come as a camera's do, and so find cold caches.

    For each call it waits for a frame's time, and then writes a fresh frame. The rivals take turns.
    """
    durations: dict[str, list[float]] = {name: [] for name in rivals}
    for number in range(-_FIRST_FRAMES, count):
        for name, rival in rivals.items():
            sleep(0 if number < 0 else 1 / RATE)
            frame, time = clip[number].copy(), number / RATE
            start = clock()
            rival(frame, time)
            durations[name].append(clock() - start)
    return {name: np.array(values[_FIRST_FRAMES:]) for name, values in durations.items()}
