"""One result for a whole frame, from those of its parts."""

import dataclasses
from functools import lru_cache

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.image.picture import Box, Size
from quatsal.image.view import Screenfuls
from quatsal.kernels.banded import Banded
from quatsal.kernels.jit import kernel
from quatsal.kernels.planes import stretch
from quatsal.kernels.resample import Filter, convolve, resize
from quatsal.kernels.simd import at, store
from quatsal.result.saliency import Saliency


def between_bars(bare: Saliency, box: Box, frame_size: Size, shape: Shape) -> Saliency:
    """`bare` where it lies in the frame, on a grid of `shape`. The bars get nothing."""
    placing, cells = _placing(bare.grid.shape, box, frame_size, shape)
    faces = None if bare._faces is None else resize(bare._faces, bare.grid.shape)
    extra = {"scale": bare.scale, "_motion": bare._motion, "_faces": faces}
    planes = {name: plane for name, plane in extra.items() if plane is not None}
    placed = np.zeros((4 + len(planes), *shape), np.float32)
    _place(*placing, np.array([bare.grid, *bare.rgb, *planes.values()]), *cells, placed)
    stretch(placed[0], placed[0])
    return dataclasses.replace(
        bare,
        grid=placed[0],
        frame_size=frame_size,
        rgb=placed[1:4],
        _box=box,
        _bare=bare,
        **dict(zip(planes, placed[4:], strict=True)),
    )


@lru_cache(8)
def _placing(
    source: Shape, box: Box, frame_size: Size, target: Shape
) -> tuple[Filter, tuple[int, int, int]]:
    """The area mean of a grid that covers `box`, on the cells that it touches of the frame's.

    With it come the first such row and column, and the number of columns.
    """
    matrices, firsts = [], []
    for axis in 0, 1:
        old, start, length = source[axis], box[1 - axis], box[3 - axis]
        edges = (np.linspace(0, frame_size[1 - axis], target[axis] + 1) - start) * old / length
        covered = np.diff(np.clip(edges[:, None] - np.arange(old), 0, 1), axis=0)
        touched = np.flatnonzero(covered.any(axis=1))
        matrices.append(covered[touched] / (edges[1] - edges[0]))
        firsts.append(int(touched[0]))
    return Filter.of(*matrices), (firsts[0], firsts[1], len(matrices[1]))


@kernel
def _place(
    down: Banded,
    across: Banded,
    rows: int,
    planes: Floats,
    top: int,
    left: int,
    columns: int,
    out: Floats,
) -> None:
    for index in range(len(planes)):
        plane = convolve(down, across, rows, planes[index])
        for y in range(rows):
            for x in range(columns):
                store(out, (index, top + y, left + x), at(plane, (y, x)))


def joined(parts: list[Saliency], layout: Screenfuls, frame_size: Size) -> Saliency:
    """The screenfuls of a long picture, each fading into the next."""
    first = parts[0]
    rows, columns = first.grid.shape
    places = [np.s_[..., y : y + rows, x : x + columns] for y, x in layout.corners]
    tall = layout.shape[0] > rows
    fade = np.hanning((rows if tall else columns) + 2)[1:-1].astype(np.float32)
    fade = fade[:, None] if tall else fade
    total = np.zeros(layout.shape, np.float32)
    for place in places:
        total[place] += fade

    def blend(planes: list[Floats]) -> Floats:
        out = np.zeros((*planes[0].shape[:-2], *layout.shape), np.float32)
        for place, plane in zip(places, planes, strict=True):
            out[place] += plane * fade
        return out / total

    # Halfway between equal peaks, which would hide what stands out of the whole, and equal sums,
    # which would hide all but the emptiest screenful.
    gains = [part.confidence / float(part.grid.mean() or 1) ** 0.5 for part in parts]
    grid = blend([part.grid * gain for part, gain in zip(parts, gains, strict=True)])
    strength = stretch(grid, grid)
    moves = any(part._motion is not None for part in parts)
    scales = [part.scale for part in parts if part.scale is not None]
    faces = [resize(part._faces, first.grid.shape) for part in parts if part._faces is not None]
    return dataclasses.replace(
        first,
        grid=grid,
        strength=strength,
        frame_size=frame_size,
        rgb=blend([part.rgb for part in parts]),
        scale=blend(scales) if scales else None,
        cut=2 * sum(part.cut for part in parts) > len(parts),
        _motion=blend([part.motion for part in parts]) if moves else None,
        _faces=blend(faces) if faces else None,
        _confidence=max(part.confidence for part in parts),
    )
