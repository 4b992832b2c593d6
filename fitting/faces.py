"""Fits the network's branch for faces, to the heads that a large detector finds in photographs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from rich.progress import track
from torch import nn
from torch.nn import functional
from transformers import AutoTokenizer, OwlViTForObjectDetection

from fitting.batches import draw_batch
from fitting.data import fitting_photographs, unlabelled_photographs
from fitting.student import Block, export
from fitting.teacher import Lessons
from fitting.views import SIZE
from quatsal.image.imagefile import read_image
from quatsal.methods.gaze.layers import FACES, INPUT, LAYERS
from quatsal.methods.gaze.network import Network, unpack

DETECTOR, SIDE = "google/owlvit-base-patch32", 512
SURE_OF_A_FACE, SURE_OF_A_HEAD = 0.1, 0.04
HEAD_ABOUT_A_FACE = np.array([1.4, 1.55]), np.array([0, -0.18])
"""Its size and its middle, in the face's width and height."""
CROPS, STEPS, BATCH = 3, 1600, 32


@torch.no_grad()
def find_heads(paths: Iterable[Path]) -> Iterator[np.ndarray]:
    """For each picture, rows of x, y, width and height: middles and sizes, as shares of its own."""
    detector = OwlViTForObjectDetection.from_pretrained(DETECTOR).eval()
    words = AutoTokenizer.from_pretrained(DETECTOR)(["a human face", "a human head"])
    words = words.convert_to_tensors("pt")
    mean, spread = torch.tensor([[0.481, 0.458, 0.408], [0.269, 0.261, 0.276]])[..., None, None]
    for path in track(paths, "Finding heads"):
        small = cv2.resize(read_image(path)[..., ::-1], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        pixels = (torch.tensor(small).permute(2, 0, 1) / 255 - mean) / spread
        found = detector(**words, pixel_values=pixels[None], interpolate_pos_encoding=True)
        yield _heads(found.logits[0].sigmoid().numpy(), found.pred_boxes[0].numpy())


def _heads(scores: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Each head once, and one about each face that has none."""
    is_face = scores[:, 0] > scores[:, 1]
    faces = boxes[is_face & (scores[:, 0] > SURE_OF_A_FACE)]
    sizes, middles = (faces[:, 2:] * each for each in HEAD_ABOUT_A_FACE)
    best_first = np.argsort(-scores[:, 1])
    heads = boxes[best_first][(~is_face & (scores[:, 1] > SURE_OF_A_HEAD))[best_first]]
    kept: list[np.ndarray] = []
    for box in (*heads, *np.hstack([faces[:, :2] + middles, sizes])):
        if not any((abs(box[:2] - other[:2]) < other[2:] / 2).all() for other in kept):
            kept.append(box)
    return np.reshape(kept, (-1, 4))


def _views(
    path: Path, heads: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A picture, and closer views of any heads in it, each with a mask of ovals."""
    picture = cv2.cvtColor(read_image(path), cv2.COLOR_BGR2RGB)
    size, mask = np.array(picture.shape[1::-1]), np.zeros(picture.shape[:2], np.uint8)
    for middle, sides in heads.reshape(-1, 2, 2) * size:
        cv2.ellipse(mask, (middle, sides, 0), 255, -1)
    for share in (1, *random.uniform(0.25, 0.8, CROPS if len(heads) else 1)):
        within = heads[random.integers(len(heads)), :2] if len(heads) else 0.5
        corner = (within - share * random.uniform(0.2, 0.8, 2)).clip(0, 1 - share)
        (left, top), (right, bottom) = np.rint([corner * size, (corner + share) * size]).astype(int)
        yield tuple(
            cv2.resize(each[top:bottom, left:right], to, interpolation=cv2.INTER_AREA)
            for each, to in ((picture, SIZE), (mask, (SIZE[0] // 6, SIZE[1] // 6)))
        )


def fit_faces(arrays: dict[str, np.ndarray], seed: int) -> dict[str, np.ndarray]:
    """The branch's arrays for a network, which is left as it is."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    paths = [each.path for each in fitting_photographs()] + unlabelled_photographs()
    labelled = zip(paths, find_heads(paths), strict=True)
    views = [view for path, heads in labelled for view in _views(path, heads, random)]
    pictures, masks = (torch.tensor(np.stack(part)) for part in zip(*views, strict=True))
    lessons = Lessons(pictures.permute(0, 3, 1, 2), masks[:, None] / 255, masks[:, None])

    network, named = Network(INPUT, unpack(arrays), LAYERS), {each.name: each for each in LAYERS}
    blocks = nn.ModuleList(map(Block, FACES, (named[FACES[0].source], *FACES)))
    read = [name for each in FACES for name in (each.source, each.skip) if name]
    optimizer = torch.optim.AdamW(blocks.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.03, STEPS, pct_start=0.1)
    for _ in track(range(STEPS), "Fitting faces"):
        batch, seen = draw_batch(lessons, BATCH, random), {name: [] for name in read}
        for picture in batch.pictures.contiguous().numpy():
            network.resume(network.begin(picture))
            for name, planes in seen.items():
                planes.append(network.planes(name, named[name].channels))
        trunk = {name: torch.tensor(np.stack(planes)) for name, planes in seen.items()}
        x = trunk[FACES[0].source]
        for block in blocks:
            x = block(x, trunk.get(block.layer.skip))
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(x, batch.maps).backward()
        optimizer.step()
        schedule.step()
    return export(blocks)
