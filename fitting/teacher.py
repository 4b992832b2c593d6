"""Fits a large, slow model of gaze, whose maps the small network imitates.

The teacher is a small readout on frozen DINOv2 features. It learns on top of each data set's mean
fixation map, taken at the place that a crop came from. That prior is then left out, so its maps say
what is looked at, not where.
"""

from typing import NamedTuple

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from fitting.views import View

BACKBONE = "facebook/dinov2-small"
DEPTHS = (6, 9, 12)
ROWS, COLS, WIDTH = 18, 24, 384
HINTS = 32
"""Principal components of the backbone's features, which the small network also learns."""
EPOCHS, BATCH = 5, 16


class Lessons(NamedTuple):
    """For each view: its RGB bytes, the teacher's two log maps, and the hints."""

    pictures: Tensor
    maps: Tensor
    hints: Tensor


@torch.no_grad()
def describe(pictures: Tensor) -> Tensor:
    """The backbone's features, as (views, channels, ROWS, COLS)."""
    backbone = Dinov2Model.from_pretrained(BACKBONE).to(pictures.device).eval()
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    features = torch.empty(len(pictures), ROWS * COLS, len(DEPTHS), WIDTH, dtype=torch.float16)
    batches = list(zip(pictures.split(BATCH), features.split(BATCH), strict=True))
    for batch, out in track(batches, "Describing"):
        states = backbone((batch / 255 - mean) / spread, output_hidden_states=True).hidden_states
        out[:] = functional.layer_norm(torch.stack([states[n][:, 1:] for n in DEPTHS], 2), (WIDTH,))
    return features.view(len(pictures), ROWS, COLS, -1).permute(0, 3, 1, 2)


def fit_readout(features: Tensor, views: list[View]) -> nn.Module:
    counts = torch.tensor(np.stack([view.counts for view in views])).flatten(2)
    priors = torch.tensor(np.stack([view.priors for view in views])).flatten(2)
    readout = nn.Sequential(
        nn.Dropout2d(0.25),
        nn.Conv2d(features.shape[1], 48, 1),
        nn.GELU(),
        nn.Conv2d(48, 32, 3, padding=1, padding_mode="replicate"),
        nn.GELU(),
        nn.Conv2d(32, 8, 1),
        nn.PixelShuffle(2),
    )
    seen = counts.flatten(1).any(1).nonzero()[:, 0]
    batches = [part for _ in range(EPOCHS) for part in seen[torch.randperm(len(seen))].split(BATCH)]
    counts /= counts[seen].sum(2, keepdim=True).mean(0)
    optimizer = torch.optim.AdamW(readout.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, len(batches), pct_start=0.1)
    for batch in track(batches, "Fitting the teacher"):
        logits = readout(features[batch].float()).flatten(2) + priors[batch]
        optimizer.zero_grad()
        (-(logits.log_softmax(2) * counts[batch]).sum() / BATCH).backward()
        optimizer.step()
        schedule.step()
    return readout.eval()


@torch.no_grad()
def hints(features: Tensor) -> Tensor:
    """The last layer's leading principal components, with unit variance on average."""
    last = features[:, -WIDTH:].permute(0, 2, 3, 1)
    sample = last[::16].flatten(0, 2).float()
    variances, axes = torch.linalg.eigh(sample.T.cov())
    basis = axes[:, -HINTS:] / variances[-HINTS:].mean().sqrt()
    mean = sample.mean(0)
    return torch.stack([((view - mean) @ basis).permute(2, 0, 1).half() for view in last])


def teach(views: list[View]) -> Lessons:
    pictures = torch.tensor(np.stack([view.picture for view in views])).permute(0, 3, 1, 2)
    features = describe(pictures)
    readout = fit_readout(features, views)
    with torch.no_grad():
        maps = torch.cat([readout(batch.float()) for batch in features.split(BATCH)])
    return Lessons(pictures, maps.flatten(2).log_softmax(2).view_as(maps), hints(features))
