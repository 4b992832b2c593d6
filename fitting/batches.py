"""Random batches: the lessons cropped, zoomed, turned, mirrored, recoloured and spliced."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fitting.teacher import SAVED_SIZE, Lessons
from quatsal.image.color import YUV
from quatsal.methods.gaze.layers import CONTRAST_FLOOR, INPUT

SPLICED = 0.6
"""The share of a batch that is joined from two pictures, so that no place is special."""


def draw_batch(lessons: Lessons, count: int, random: np.random.Generator) -> Lessons:
    """Standardised pictures, with log maps at an eighth of their size and hints at a sixteenth."""
    chosen = random.integers(len(lessons.maps), size=count)
    warps = np.stack([_random_warp(random) for _ in chosen])
    size = INPUT[::-1]
    in_pixels = _to_pixels(SAVED_SIZE) @ warps @ np.linalg.inv(_to_pixels(size))
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REFLECT
    pictures = [
        _recolor(cv2.warpAffine(lessons.pictures[i].numpy(), m, size, None, flags, border), random)
        for i, m in zip(chosen, in_pixels[:, :2], strict=True)
    ]
    batch = Lessons(
        torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2),
        _sample(lessons.maps[chosen], warps, 8),
        _sample(lessons.hints[chosen], warps, 16),
    )
    axis = int(random.integers(2, 4))
    cells = batch.hints.shape[axis]
    cut = int(random.integers(2, cells - 1))
    for planes in batch:
        part = planes[: int(count * SPLICED)].narrow(axis, 0, cut * planes.shape[axis] // cells)
        part[:] = part.roll(1, 0)
    return batch._replace(pictures=_standardize(batch.pictures))


def _random_warp(random: np.random.Generator) -> np.ndarray:
    """Takes the new picture to the old one, both running from -1 to 1."""
    stretch = np.exp(random.uniform(-0.17, 0.17) * np.array([1, -1]))
    sides = random.uniform(0.62, 1.25) * stretch
    turn, aspect = random.uniform(-0.14, 0.14), INPUT[0] / INPUT[1]
    warp = np.eye(3)
    warp[:2, :2] = [[1, -turn * aspect], [turn / aspect, 1]] * sides * (random.choice([-1, 1]), 1)
    warp[:2, 2] = (1 - sides) * random.uniform(-1, 1, 2)
    return warp


def _to_pixels(size: tuple[int, ...]) -> np.ndarray:
    x, y = np.array(size) / 2
    return np.array([[x, 0, x - 0.5], [0, y, y - 0.5], [0, 0, 1]])


def _recolor(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Another gamma, exposure, white balance and saturation; now and then, grey."""
    gamma, exposure, saturation = np.exp(random.uniform((-0.35, -0.5, -0.4), (0.35, 0.2, 0.25)))
    gains = 255 * exposure * np.exp(random.uniform(-0.1, 0.1, 3))
    curves = np.rint(np.linspace(0, 1, 256)[None, :, None] ** gamma * gains).clip(0, 255)
    saturation *= random.random() > 0.05
    mixing = saturation * np.eye(3) + (1 - saturation) * YUV[0, :3]
    return cv2.transform(cv2.LUT(picture, curves.astype(np.uint8)), mixing)


def _sample(planes: Tensor, warps: np.ndarray, step: int) -> Tensor:
    shape = [len(planes), 1, INPUT[0] // step, INPUT[1] // step]
    grid = functional.affine_grid(torch.tensor(warps[:, :2]).float(), shape, align_corners=False)
    return functional.grid_sample(planes.float(), grid, "bilinear", "reflection", False)


def _standardize(pictures: Tensor) -> Tensor:
    # A ninth of the pixels give the statistics well enough, in a ninth of the time.
    spread, mean = torch.std_mean(pictures[..., ::3, ::3].float(), (1, 2, 3), keepdim=True)
    return pictures.float().sub_(mean).div_(spread + 255 * CONTRAST_FLOOR).bfloat16()
