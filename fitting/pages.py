"""Made-up slides and pages, so that the network also meets flat colour, shapes and type."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

WIDTH, HEIGHT = 1200, 800


def draw_page(photographs: Sequence[np.ndarray], random: np.random.Generator) -> np.ndarray:
    """A grid of boxes, each empty or with a photograph, a shape or text. All are BGR."""

    def color() -> tuple[int, ...]:
        return tuple(random.integers(256, size=3).tolist())

    paper = (255, 255, 255) if random.random() < 0.6 else color()
    page, filled = Image.new("RGB", (WIDTH, HEIGHT), paper), random.uniform(0.2, 1)
    pen = ImageDraw.Draw(page)
    for top, bottom in _spans(HEIGHT, random):
        for left, right in _spans(WIDTH, random):
            if random.random() > filled:
                continue
            kind, size = random.random(), (right - left, bottom - top)
            if kind < 0.3:
                photograph = Image.fromarray(photographs[random.integers(len(photographs))])
                page.paste(ImageOps.fit(photograph, size), (left, top))
            elif kind < 0.42:
                circle = (
                    (left + right) / 2,
                    (top + bottom) / 2,
                    min(size) * random.uniform(0.1, 0.5),
                )
                sides, turn = int(random.choice([3, 4, 30])), int(random.integers(90))
                pen.regular_polygon(circle, sides, turn, color())
            else:
                box = Image.new("RGB", size, paper if random.random() < 0.75 else color())
                _write(box, color() if random.random() < 0.4 else (30, 30, 30), random)
                page.paste(box, (left, top))
    return np.asarray(page)


def _spans(length: int, random: np.random.Generator) -> list[tuple[int, int]]:
    shares = np.cumsum([0, *random.uniform(1, 4, random.integers(2, 7))])
    edges = (shares / shares[-1] * length).astype(int).tolist()
    return [(edges[i] + 8, edges[i + 1] - 8) for i in range(len(edges) - 1)]


def _write(box: Image.Image, ink: tuple[int, ...], random: np.random.Generator) -> None:
    """A heading, and some lines under it."""
    pen, y = ImageDraw.Draw(box), 4
    for size in (
        int(random.integers(14, 48)),
        *[int(random.integers(11, 19))] * random.integers(9),
    ):
        lengths = random.integers(2, 9, random.integers(1, 4 if y == 4 else 12))
        text = " ".join("".join(random.choice(list(ascii_lowercase), n)) for n in lengths)
        font = ImageFont.load_default(size)
        pen.text((6, y), text.capitalize(), ink, font, stroke_width=size // 30)
        y += size * 3 // 2
