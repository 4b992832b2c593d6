"""Scores `gaze` on what it was not fitted on. It needs no PyTorch.

``python -m fitting.validate`` scores the shipped weights on the held-out photographs, as they are
and altered. Given three files that were fitted ``--without`` folds 1, 2 and 3, it scores the clips.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import cv2
import numpy as np
import typer

from fitting.data import FOLDS, SOURCES, clips, fold_of, split
from quatsal import Detector, Settings
from quatsal.evaluation import evaluate
from quatsal.evaluation.bootstrap import Estimate, estimate
from quatsal.methods.gaze import network

GAZE = Settings(algorithm="gaze")
METRICS = "shuffled_auc", "auc", "nss"


def _map(image: np.ndarray) -> np.ndarray:
    return Detector(GAZE)(image).grid


MODELS: dict[str, Settings | Callable[[np.ndarray], np.ndarray]] = {
    "gaze": GAZE,
    "gaze, scales 1,2": GAZE.replace(scales=(1, 2)),
    "gaze, centre bias": GAZE.replace(center_bias=True),
    "qdct": Settings(),
    "gaze, a quarter as bright": lambda image: _map(image // 4),
    "gaze, grey": lambda image: _map(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)),
    "gaze, squeezed upright": lambda image: _map(cv2.resize(image, (600, 800))),
    "gaze, upside down": lambda image: _map(image[::-1])[::-1],
}


def _show(name: str, scores: Iterable[Estimate]) -> None:
    print(f"  {name:26}", *("{:.3f} ({:.3f} to {:.3f})".format(*each) for each in scores), sep="  ")


def score_photographs() -> None:
    for source in SOURCES:
        dataset = split(source, held_out=True)
        found = evaluate(dataset, MODELS.values(), metrics=METRICS, references=False)
        print(f"{source}, {len(dataset.samples)} photographs: {', '.join(METRICS)}")
        for name, result in zip(MODELS, found.results, strict=True):
            _show(name, result.scores.values())


def score_clips(files: list[Path]) -> None:
    """Each clip by the weights that never met it, with shuffled negatives from all other clips."""
    dataset, names = clips(), ["gaze", "gaze, centre bias"]
    folds = np.array([fold_of(clip.path) for clip in dataset.samples])
    scores = np.full((len(names), len(METRICS), len(folds)), np.nan)
    for fold, file in zip(FOLDS, files, strict=True):
        with patch.object(network, "WEIGHTS", file):
            found = evaluate(dataset, map(MODELS.get, names), metrics=METRICS, references=False)
        table = [[result.per_image[metric] for metric in METRICS] for result in found.results]
        np.copyto(scores, table, where=folds == fold)
    print(f"hevc, {len(folds)} clips: {', '.join(METRICS)}")
    for clip, row in zip(dataset.samples, scores[0].T, strict=True):
        print(f"  {clip.name:26}", *(f"{score:.3f}" for score in row), sep="  ")
    for name, rows in zip(names, scores, strict=True):
        _show(name, estimate(list(rows)))


def main(folds: Annotated[list[Path] | None, typer.Argument(exists=True)] = None) -> None:
    if folds:
        score_clips(folds)
    else:
        score_photographs()


if __name__ == "__main__":
    typer.run(main)
