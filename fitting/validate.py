"""Scores `gaze` on the held-out photographs, as they are and altered. It needs no PyTorch."""

from collections.abc import Callable

import cv2
import numpy as np

from fitting.data import SOURCES, split
from quatsal import Detector, Settings
from quatsal.evaluation import evaluate

GAZE = Settings(algorithm="gaze")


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

if __name__ == "__main__":
    for source in SOURCES:
        dataset, metrics = split(source, held_out=True), ("shuffled_auc", "auc", "nss")
        found = evaluate(dataset, MODELS.values(), metrics=metrics, references=False)
        print(f"{source}, {len(dataset.samples)} photographs: {', '.join(metrics)}")
        for name, result in zip(MODELS, found.results, strict=True):
            cells = ("{:.3f} ({:.3f} to {:.3f})".format(*s) for s in result.scores.values())
            print(f"  {name:26}", *cells, sep="  ")
