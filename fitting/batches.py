"""Random batches: the lessons cropped, zoomed, turned, mirrored, recoloured and spliced."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fitting.teacher import Lessons
from quatsal.methods.gaze.layers import CONTRAST_FLOOR, INPUT

SPLICED = 0.6
"""The share of a batch that is joined from two pictures, so that no place is special."""


def draw_batch(lessons: Lessons, count: int, random: np.random.Generator) -> Lessons:
    """Pictures from 0 to 1, with maps at an eighth of their size and hints at a sixteenth."""
    chosen = torch.tensor(random.integers(len(lessons.maps), size=count))
    warps = torch.tensor(np.stack([_random_warp(random) for _ in range(count)])).float()
    pictures, maps, hints = (
        _sample(planes[chosen], warps, step)
        for planes, step in zip(lessons, (1, 8, 16), strict=True)
    )
    batch = Lessons(_recolor(pictures, random), maps, hints)
    axis = int(random.integers(2, 4))
    cells = hints.shape[axis]
    cut = int(random.integers(2, cells - 1))
    for planes in batch:
        part = planes[: int(count * SPLICED)].narrow(axis, 0, cut * planes.shape[axis] // cells)
        part[:] = part.roll(1, 0)
    return batch


def _random_warp(random: np.random.Generator) -> np.ndarray:
    """Takes the new picture to the old one, both running from -1 to 1."""
    # Mostly squeezed, as the pool's wide pictures are.
    stretch = np.exp(random.uniform(-0.14, 0.24) * np.array([1, -1]))
    sides = random.uniform(0.68, 1.25) * stretch
    turn, aspect = random.uniform(-0.14, 0.14) * random.integers(2), INPUT[0] / INPUT[1]
    linear = [[1, -turn * aspect], [turn / aspect, 1]] * sides * (random.choice([-1, 1]), 1)
    return np.column_stack([linear, (1 - sides) * random.uniform(-1, 1, 2)])


def _sample(planes: Tensor, warps: Tensor, step: int) -> Tensor:
    shape = [len(planes), 1, INPUT[0] // step, INPUT[1] // step]
    grid = functional.affine_grid(warps, shape, align_corners=False)
    return functional.grid_sample(planes.float(), grid, "bilinear", "reflection", False)


def _recolor(pictures: Tensor, random: np.random.Generator) -> Tensor:
    """From 0..255 to 0..1, with another gamma, exposure, white balance and saturation."""
    limits = np.array([(-0.35, 0.5), (-0.5, 0.2), (-0.4, 0.25), *[(-0.1, 0.1)] * 3])
    factors = np.exp(random.uniform(*limits.T, (len(pictures), len(limits))))
    factors[:, 2] *= random.random(len(pictures)) > 0.05
    gamma, exposure, saturation, balance = (
        torch.tensor(factors).float()[..., None, None].split([1, 1, 1, 3], 1)
    )
    pictures.div_(255).pow_(gamma).mul_(exposure * balance)
    return pictures.lerp_(pictures.mean(1, keepdim=True), 1 - saturation).clamp_(0, 1)


def standardize(pictures: Tensor) -> Tensor:
    # A ninth of the pixels give the statistics well enough, in a ninth of the time.
    spread, mean = torch.std_mean(pictures[..., ::3, ::3], (1, 2, 3), keepdim=True)
    pictures = pictures.sub_(mean).div_(spread + CONTRAST_FLOOR)
    return pictures.contiguous(memory_format=torch.channels_last)
