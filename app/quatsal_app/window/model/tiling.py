"""Fits equal pictures into a space, as large as they go."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Tiling:
    size: tuple[int, int]
    """Of each picture."""
    corners: list[tuple[int, int]]
    """The top left of each tile, which is a caption with its picture below."""


def tile(count: int, space: tuple[int, int], aspect: float, gap: int, caption: int) -> Tiling:
    """Centre `count` tiles in `space`, in however many columns gives the largest pictures."""

    def width_in(columns: int) -> float:
        rows = math.ceil(count / columns)
        across = (space[0] - gap * (columns - 1)) / columns
        down = (space[1] - gap * (rows - 1)) / rows - caption
        return min(across, down * aspect)

    # Of layouts that tie, the one with the fewest columns is the most even.
    columns = max(range(1, count + 1), key=width_in)
    width = max(int(width_in(columns)), 1)
    height = max(int(width / aspect + 1e-6), 1)
    step_x, step_y = width + gap, height + caption + gap
    left = (space[0] + gap - columns * step_x) // 2
    top = (space[1] + gap - math.ceil(count / columns) * step_y) // 2
    places = (divmod(index, columns) for index in range(count))
    return Tiling((width, height), [(left + x * step_x, top + y * step_y) for y, x in places])
