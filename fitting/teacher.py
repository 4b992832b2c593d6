"""Fits a large, slow model of gaze, whose maps the small network imitates.

The teacher is a small readout on frozen DINOv2 features. It sees each training photograph whole
and in a few crops, and learns on top of the data set's mean fixation map, taken at the place that
the crop came from. That prior is then left out, so its maps say what is looked at, not where.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from rich.progress import track
from scipy.ndimage import gaussian_filter
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from fitting.data import SOURCES, split
from quatsal.image.imagefile import read_image

BACKBONE = "facebook/dinov2-small"
LAYERS = (6, 9, 12)
PATCH, ROWS, COLS, WIDTH = 14, 18, 24, 384
CROPS = {"osie": 3, "crowd": 1}
"""Crowd is all crowds of faces, so it gets the smaller say."""
SAVED_SIZE = (288, 216)
HINTS = 32
"""Principal components of the backbone's features, which the small network also learns."""
FIXATION_BLUR, PRIOR_BLUR = 0.7, 2.5
EPOCHS, BATCH = 5, 16


class Lessons(NamedTuple):
    """For each view: its RGB bytes, the teacher's log map, and the hints."""

    pictures: Tensor
    maps: Tensor
    hints: Tensor


@dataclass
class View:
    """A photograph or a crop of it, with its fixations and its prior at twice the patch grid."""

    picture: np.ndarray
    counts: np.ndarray
    prior: np.ndarray


def histogram(points: np.ndarray) -> np.ndarray:
    return np.histogram2d(points[:, 1], points[:, 0], (2 * ROWS, 2 * COLS), ((0, 1), (0, 1)))[0]


def fixations(source: str) -> np.ndarray:
    """All of a set's training fixations, as shares of the width and height."""
    return np.vstack([sample.relative for sample in split(source, held_out=False).samples])


def center_prior() -> np.ndarray:
    """The mean fixation map of both sets, the same on the left and the right, peaking at 1."""
    mean = gaussian_filter(histogram(np.vstack([fixations(s) for s in SOURCES])), PRIOR_BLUR)
    mean += mean[:, ::-1]
    return mean / mean.max()


def make_views(source: str, random: np.random.Generator) -> list[View]:
    everyone, views = fixations(source)[::3], []
    for sample in track(split(source, held_out=False).samples, f"Cropping {source}"):
        picture = cv2.cvtColor(read_image(sample.path), cv2.COLOR_BGR2RGB)
        for share in (1, *random.uniform(0.4, 0.8, CROPS[source])):
            corner = random.uniform(0, 1 - share, 2)
            (left, top), (right, bottom) = np.rint(np.array([corner, corner + share]) * sample.size)
            crop = picture[int(top) : int(bottom), int(left) : int(right)]
            how = cv2.INTER_AREA if len(crop) > PATCH * ROWS else cv2.INTER_CUBIC
            counts = histogram((sample.relative - corner) / share)
            others = histogram((everyone - corner) / share)
            views.append(
                View(
                    cv2.resize(crop, (PATCH * COLS, PATCH * ROWS), interpolation=how),
                    gaussian_filter(counts, FIXATION_BLUR / share),
                    np.log(gaussian_filter(others, PRIOR_BLUR / share) + 1e-3),
                )
            )
    return views


@torch.no_grad()
def describe(views: list[View]) -> Tensor:
    """The backbone's features, as (views, channels, ROWS, COLS)."""
    backbone = Dinov2Model.from_pretrained(BACKBONE).bfloat16().eval()
    mean, spread = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    features = torch.empty(len(views), ROWS * COLS, len(LAYERS), WIDTH, dtype=torch.bfloat16)
    for view, out in zip(track(views, "Describing"), features, strict=True):
        pixels = (torch.from_numpy(view.picture) / 255 - mean) / spread
        states = backbone(pixels.permute(2, 0, 1)[None].bfloat16(), output_hidden_states=True)
        patches = torch.stack([states.hidden_states[layer][0, 1:] for layer in LAYERS], 1)
        out[:] = functional.layer_norm(patches, (WIDTH,))
    return features.view(len(views), ROWS, COLS, -1).permute(0, 3, 1, 2)


def fit_readout(features: Tensor, views: list[View]) -> nn.Module:
    counts = torch.tensor(np.stack([view.counts for view in views])).float().flatten(1)
    priors = torch.tensor(np.stack([view.prior for view in views])).float().flatten(1)
    readout = nn.Sequential(
        nn.Dropout2d(0.25),
        nn.Conv2d(features.shape[1], 48, 1),
        nn.GELU(),
        nn.Conv2d(48, 32, 3, padding=1, padding_mode="replicate"),
        nn.GELU(),
        nn.Conv2d(32, 4, 1),
        nn.PixelShuffle(2),
    )
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(views)).split(BATCH)]
    optimizer = torch.optim.AdamW(readout.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, len(batches), pct_start=0.1)
    for batch in track(batches, "Fitting the teacher"):
        with torch.autocast("cpu"):
            logits = readout(features[batch])
        likelihood = (logits.flatten(1) + priors[batch]).log_softmax(1) * counts[batch]
        optimizer.zero_grad()
        (-likelihood.sum() / counts[batch].sum()).backward()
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


def teach(random: np.random.Generator) -> Lessons:
    views = [view for source in SOURCES for view in make_views(source, random)]
    features = describe(views)
    readout = fit_readout(features, views)
    with torch.no_grad():
        maps = torch.cat([readout(batch.float()) for batch in features.split(BATCH)])
    pictures = [cv2.resize(v.picture, SAVED_SIZE, interpolation=cv2.INTER_AREA) for v in views]
    return Lessons(torch.tensor(np.stack(pictures)), maps, hints(features))
