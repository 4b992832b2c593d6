"""Fits the video head: a tiny network that weighs each cell's cues, and the prior beside it."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional

from fitting.data import clips, fitting_photographs, watch
from fitting.staged import LONGEST, SIZE, stage
from fitting.views import PRIOR_BLUR, density
from quatsal import Settings
from quatsal.algorithm import Moment
from quatsal.image.imagefile import read_image
from quatsal.image.shrink import Shrunk
from quatsal.media.frame import Frame
from quatsal.methods.gaze.cues import COUNT, MOVING
from quatsal.methods.gaze.fusion import Gaze
from quatsal.methods.gaze.network import Weights, unpack
from quatsal.motion.history import History

GRID = ROWS, COLS = 48, 64
HIDDEN, STEPS, BATCH = 15, 1200, 32
NSS_WEIGHT, AUC_WEIGHT, DECAY = 1.0, 30.0, 0.3
JITTER = 0.3
"""Each frame's cues are offset by about so many deviations, as other footage has other levels."""
ON_A_CLIP, ON_A_STILL = 4.0, 3.0
"""The likelihood's weight on staged clips, which the other two measures leave out."""
ON_PHOTOGRAPHS, ON_PLAIN_GROUNDS, ON_A_CALM_CLIP, STAGED_SHARE = 150, 30, 10, 0.1
"""How many clips are staged, and their share of the frames that the head is shown."""


class Footage(NamedTuple):
    """For some frames: their cues, and the share of their gaze on each cell of the grid."""

    cues: Tensor
    gaze: Tensor
    weights: Tensor


def record(frames: Iterable[tuple[Frame, np.ndarray]], model: Gaze, weight: float = 1) -> Footage:
    """Play a clip to the model, and keep the frames that have gaze."""
    history, memory, kept = History(), None, []
    for frame, points in frames:
        model.picture = Shrunk(frame.picture)
        rgb = model.picture[GRID]
        motion = history.advance(rgb, frame.time, frame.size, None, stabilize=True)
        moment = Moment(frame.time, motion, history.cut)
        _, cues, memory = model.observe(rgb, moment, None if history.cut else memory)
        if len(points):
            kept.append((cues.reshape(COUNT, -1), _spread(points), [weight]))
    return Footage(*(torch.tensor(np.stack(part)).float() for part in zip(*kept, strict=True)))


def _spread(points: np.ndarray) -> np.ndarray:
    """Each point shared among its four nearest cells, as a map is read at it."""
    across, down = (
        (1 - abs((side * count - 0.5).clip(0, count - 1)[:, None] - np.arange(count))).clip(0)
        for side, count in zip(points.T, (COLS, ROWS), strict=True)
    )
    return (down.T @ across).ravel() / len(points)


class Head(nn.Module):
    """Each cell's log, as a linear function of its cues plus one hidden layer."""

    def __init__(self, cues: Tensor) -> None:
        super().__init__()
        self.spread, self.mean = torch.std_mean(cues[::7], (0, 2))
        self.hidden = nn.Linear(COUNT, HIDDEN)
        self.out = nn.Linear(HIDDEN + COUNT, 1, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, cues: Tensor) -> Tensor:
        x = (cues.mT - self.mean) / self.spread + JITTER * torch.randn(len(cues), 1, COUNT)
        logs = self.out(torch.cat([self.hidden(x).relu(), x], 2)).view(-1, 1, ROWS // 2, COLS // 2)
        return functional.interpolate(logs, scale_factor=2, mode="bicubic").flatten(1)

    @torch.no_grad()
    def export(self) -> dict[str, np.ndarray]:
        """A bias becomes a floor, which only adds a constant. The linear unit has none."""
        out, linear = self.out.weight[0].split([HIDDEN, COUNT])
        hidden = torch.vstack([self.hidden.weight, linear]) / self.spread
        floors = hidden[:-1] @ self.mean - self.hidden.bias
        return {
            "head.hidden": hidden.numpy(),
            "head.floors": np.append(floors.numpy(), -np.inf)[:, None],
            "head.out": np.append(out.numpy(), 1),
        }


def _soft_auc(logs: Tensor, gaze: Tensor, anywhere: Tensor) -> Tensor:
    """Each map's shuffled AUC, made smooth, from samples of its own gaze and of all clips'."""
    own = logs.gather(1, torch.multinomial(gaze, 24, replacement=True))
    others = logs.gather(1, torch.multinomial(anywhere.expand_as(gaze), 64, replacement=True))
    return torch.sigmoid(2 * (own[:, :, None] - others[:, None])).mean((1, 2))


def fit(real: list[Footage], staged: list[Footage]) -> tuple[Head, np.ndarray]:
    """The head, and the log of the centre prior that it was fitted on top of."""
    cues, gaze, weights = (torch.cat(part) for part in zip(*real, *staged, strict=True))
    shares = [(1 - STAGED_SHARE) / len(real)] * len(real) + [STAGED_SHARE / len(staged)] * len(
        staged
    )
    lengths = torch.tensor([len(each.gaze) for each in (*real, *staged)])
    chances = (torch.tensor(shares) / lengths).repeat_interleave(lengths)
    watched = (torch.arange(len(gaze)) < lengths[: len(real)].sum())[:, None]
    y, x = torch.meshgrid(*(torch.linspace(-1, 1, count) for count in GRID), indexing="ij")
    terms, prior = torch.stack([x * x, y * y, y]).flatten(1), torch.zeros(3, requires_grad=True)
    head, anywhere = Head(cues), torch.stack([each.gaze.mean(0) for each in real]).mean(0)
    groups = [{"params": head.parameters()}, {"params": [prior], "lr": 0.05, "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, 0.02, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = torch.multinomial(chances, BATCH, replacement=True)
        logs = head(cues[batch])
        likelihood = (logs + watched[batch] * (prior @ terms)).log_softmax(1)
        scores = functional.layer_norm(logs.softmax(1) * ROWS * COLS, (ROWS * COLS,))
        merit = (weights[batch] * likelihood + NSS_WEIGHT * watched[batch] * scores) * gaze[batch]
        ranks = AUC_WEIGHT * watched[batch, 0] * _soft_auc(logs, gaze[batch], anywhere)
        optimizer.zero_grad()
        (-(merit.sum(1) + ranks).mean()).backward()
        optimizer.step()
        schedule.step()
    return head, (prior @ terms).detach().view(GRID).numpy()


def gather(
    weights: Weights, without: int | None, random: np.random.Generator
) -> tuple[list[Footage], list[Footage]]:
    """The eye-tracked clips, `without` one fold, and the staged ones."""
    model = Gaze(Settings(algorithm="gaze"), GRID, weights)
    paths = [each.path for each in fitting_photographs()]

    def photograph() -> np.ndarray:
        return read_image(paths[random.integers(len(paths))])

    samples, staged = clips(without).samples, []
    real = [record(watch(clip), model) for clip in track(samples, "Watching the clips")]
    # Amid much action, one more thing is not sure to be noticed.
    calmest = np.argsort([each.cues[:, MOVING].mean() for each in real])[: len(real) // 2]
    for clip in (samples[index] for index in calmest):
        rate = clip.timeline.rate
        opening = islice(watch(clip), int(2 * LONGEST * rate))
        scene = [
            cv2.resize(frame.image, SIZE, interpolation=cv2.INTER_AREA) for frame, _ in opening
        ]
        for first in random.integers(len(scene) // 2, size=ON_A_CALM_CLIP):
            frames = stage(scene[first:], rate, photograph(), random)
            staged.append(record(frames, model, ON_A_CLIP))
    for rate in random.choice([10, 15, 30], ON_PHOTOGRAPHS):
        staged.append(record(stage([photograph()], rate, photograph(), random), model, ON_A_STILL))
    for ground in random.integers(256, size=(ON_PLAIN_GROUNDS, 1, 1, 3), dtype=np.uint8):
        staged.append(record(stage([ground], 10, photograph(), random), model, ON_A_STILL))
    return real, staged


def fit_head(network: dict[str, np.ndarray], without: int | None, seed: int) -> Weights:
    """The head's arrays for a `network`, and the logs of both centre priors."""
    torch.manual_seed(seed)
    head, video = fit(*gather(unpack(network), without, np.random.default_rng(seed)))
    mean = density(np.vstack([each.relative for each in fitting_photographs()]), PRIOR_BLUR)
    still = np.log(cv2.resize(mean + mean[:, ::-1], GRID[::-1]))
    priors = np.stack([each - each.max() for each in (still, video)])
    return head.export() | {"priors": priors.astype(np.float16)}
