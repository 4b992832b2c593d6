"""A closer look at a frame in which much has changed: is it a cut, and has the camera moved?"""

import math

from quatsal.arrays import Floats
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import kernel
from quatsal.kernels.matrix import scratch
from quatsal.kernels.planes import summarize
from quatsal.kernels.simd import at, load, store
from quatsal.motion.channel import NOISE, compare_moved
from quatsal.motion.matching import search
from quatsal.motion.past import CHANGED, CHANGED_AT_A_CUT, CUT, MOVING, STIRRED, TURNED, Past, drop
from quatsal.motion.warp import divide, fill_change

IGNORED, MEASURED, STILL, GIVEN = range(4)
"""What becomes of the camera's step from the frame before. The last two are known from poses."""
_FLASH = 0.05


@kernel
def _settle(news: int, motion: Floats, how: int, step: Floats, standard: Floats, past: Past) -> int:
    """Turn the `UNSETTLED` news of the latest frame into `MOVING` or `CUT`, and mend `motion`.

    `standard` has the past's lumas on the standard grid. `step` is no step unless it is `GIVEN`.
    """
    streams, times, poses, lumas = past
    stream = streams[0]
    now, near, far, stepped = stream.latest, stream.near, stream.far, how == GIVEN
    if news & CHANGED or (how == MEASURED and news & STIRRED):
        found = scratch(3, 3)
        lost, moved = search(standard[stream.previous], standard[now], lumas.shape[1:], found)
        stream.bar = 0 if moved else stream.next_bar
        if lost and news & CHANGED and _is_cut(how, step, standard, past):
            drop(times, at(times, now))
            stream.cut = CUT
            return CUT
        if moved and how == MEASURED:
            step, stepped = found, True
    if stepped:
        _take_step(step, past)
    elif not news & TURNED:
        return news & (MOVING | CUT)
    return MOVING * compare_moved(
        lumas[now], poses[now], lumas[near], poses[near], lumas[far], poses[far], motion
    )


SETTLE = Direct(_settle)


@kernel
def _is_cut(how: int, step: Floats, standard: Floats, past: Past) -> bool:
    """Of a frame unlike the last: unless the head has turned, or a fade or flash has ended."""
    streams, _, _, lumas = past
    now, previous, oldest = streams[0].latest, streams[0].previous, streams[0].far
    rows, columns = shape = lumas.shape[1:]
    if how >= STILL:
        change, still = scratch(rows, columns), scratch(3, 3)
        divide(step, step, still)  # the identity
        fill_change(rows, columns, lumas[now], step, lumas[previous], still, 0.0, 0.0, change)
        changed = 0
        for i in range(change.size):
            changed += at(change, i) > NOISE
        if changed <= CHANGED_AT_A_CUT * change.size:
            return False
    if oldest == previous:
        return True
    was, lately = summarize(lumas[oldest], columns)[2], summarize(lumas[previous], columns)[2]
    low, high, _ = summarize(lumas[now], columns)
    if lately < was / 2 and high - low < NOISE:
        return False
    steady = abs(lately - was) < _FLASH
    return bool(steady or search(standard[oldest], standard[now], shape, scratch(3, 3))[0])


@kernel
def _take_step(step: Floats, past: Past) -> None:
    """The frame before becomes the reference of all poses, so that steps never pile up."""
    streams, times, poses, _ = past
    reference = scratch(3, 3)
    store(reference, 0, load(poses, 9 * streams[0].previous, 9))
    for slot in range(len(times)):
        if not math.isnan(at(times, slot)):
            divide(poses[slot], reference, poses[slot])
    store(poses, 9 * streams[0].latest, load(step, 0, 9))
