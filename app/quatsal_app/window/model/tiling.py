"""Fits equal pictures into a space, as large as they go."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Tiling:
    size: tuple[int, int]
    """Of each picture."""
    corners: list[tuple[int, int]]
    """The top left of each tile, which is a caption with its picture below."""
    columns: int
    whole: tuple[float, float]
    """The size that a picture would have if none of it were cut off."""
    room: tuple[float, float]
    """The largest that a picture can be."""


def tile(
    count: int, space: tuple[int, int], aspect: float, gap: int, caption: int, zoom: float = 1
) -> Tiling:
    """Centre `count` tiles in `space`, in however many columns gives the largest pictures.

    With a `zoom` the pictures grow, and are cut off where their room ends.
    """

    def room_in(columns: int) -> tuple[float, float]:
        rows = math.ceil(count / columns)
        across = (space[0] - gap * (columns - 1)) / columns
        return across, (space[1] - gap * (rows - 1)) / rows - caption

    def width_in(columns: int) -> float:
        across, down = room_in(columns)
        return min(across, down * aspect)

    # Of layouts that tie, the one with the fewest columns is the most even.
    columns = max(range(1, count + 1), key=width_in)
    room, full_width = room_in(columns), max(int(width_in(columns) * zoom + 1e-6), 1)
    whole = full_width, max(int(full_width / aspect + 1e-6), 1)
    width, height = (max(min(side, int(most)), 1) for side, most in zip(whole, room, strict=True))
    step_x, step_y = width + gap, height + caption + gap
    left = (space[0] + gap - columns * step_x) // 2
    top = (space[1] + gap - math.ceil(count / columns) * step_y) // 2
    places = (divmod(index, columns) for index in range(count))
    corners = [(left + x * step_x, top + y * step_y) for y, x in places]
    return Tiling((width, height), corners, columns, whole, room)
