"""How far `result.share` is from the real share of fixations, in 200 random boxes on each picture
or clip, whose sides are 10% to 50% of its own. A clip's shares are means over its scored frames.

The calibration is fitted by likelihood to OSIE's held-out photographs and to HEVC's clips. Each
third of those is scored with the fit to the rest, and the web pages with the fit to OSIE. The
shipped `gaze` has met the clips, so give this the three files of weights fitted without a fold. It
prints the table for `result/shares.py` too.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.figures import Figure, show
from fitting.data import clips, split, unseen
from quatsal import Detector, Saliency, Settings, open_source
from quatsal.arrays import Floats
from quatsal.evaluation import load_dataset
from quatsal.evaluation.data.samples import Sample
from quatsal.evaluation.metrics import read_at
from quatsal.result.shares import ShareModel, attention, coverage
from rigs.folders import DATA

MODELS = [Settings(algorithm="gaze"), Settings(algorithm="gaze", center_bias=True), Settings()]
RAW, BY_SIZE = ShareModel(1, 0, 0, 0), ShareModel(1, 1, 0, 0)
_BOXES, _FRAMES_FITTED = 200, 15

Viewing = list[tuple[Saliency, Floats]]
"""A picture's result, or those of a clip's scored frames, each with its (x, y) of gaze."""


def watch(sample: Sample, folds: Sequence[Path]) -> list[Viewing]:
    """For each model."""
    detectors, looks = list(map(Detector, MODELS)), sample.relative.T.astype(np.float32)
    viewings: list[Viewing] = [[] for _ in MODELS]
    with open_source(sample.path) as source, unseen(sample.path, folds):
        for frame in source:
            line = sample.timeline
            now = np.ascontiguousarray(
                looks[:, line.at(frame.index, frame.time)] if line else looks
            )
            for detector, viewing in zip(detectors, viewings, strict=True):
                result = detector(frame.picture, frame.time)
                if now.size:
                    viewing.append((replace(result.with_grid(result.grid), rgb=None), now))
    return viewings


def fit(viewings: Sequence[Viewing]) -> ShareModel:
    if viewings[0][0][0].settings.center_bias:
        return RAW  # that map is a fitted density already, and a second fit only adds noise
    frames = [pair for each in viewings for pair in each[:: len(each) // _FRAMES_FITTED + 1]]

    def surprise(numbers: Sequence[float]) -> float:
        guess = ShareModel(*map(float, numbers))
        chances = (read_at(attention(result, guess), *looks) for result, looks in frames)
        return -float(np.mean([np.log(each + 1e-9, dtype=float).mean() for each in chances]))

    bounds = (0.3, 6), (0.01, 0.9), (0, 60), (0, 60)
    best = minimize(surprise, (1.5, 0.1, 5, 5), method="Nelder-Mead", bounds=bounds, tol=0.01)
    return ShareModel(*best.x.round(2).tolist())


def errors(viewing: Viewing, calibration: ShareModel, seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    sides = random.uniform(0.1, 0.5, (_BOXES, 2))
    corners = random.uniform(0, 1 - sides)
    real, said, covers = np.zeros(_BOXES), np.zeros(_BOXES), {}
    for result, looks in viewing:
        inside = (looks >= corners[..., None]) & (looks < (corners + sides)[..., None])
        real += inside.all(axis=1).mean(axis=1)
        if (shape := result.grid.shape) not in covers:
            boxes = np.hstack([corners, sides])
            covers[shape] = np.array([coverage(box, (1, 1), shape).ravel() for box in boxes])
        said += covers[shape] @ attention(result, calibration).ravel()
    return abs(said - real) / len(viewing)


def measure(folds: Sequence[Path] = ()) -> list[Figure]:
    sets = {
        "OSIE": split("osie", held_out=True),
        "web pages": load_dataset(DATA / "gaze" / "pages"),
        "HEVC": clips(),
    }
    watched = {
        name: [watch(sample, folds if dataset.moving else ()) for sample in dataset.samples]
        for name, dataset in sets.items()
    }
    figures = []
    for at, settings in enumerate(MODELS):
        for name, dataset in sets.items():
            viewings = [each[at] for each in watched[name]]
            parts = np.arange(len(viewings)) * 3 // len(viewings)  # like names stay together
            if name != "web pages":
                whole = fit(viewings)
                without = [fit(list(compress(viewings, parts != n))) for n in range(3)]
            fits = [whole if name == "web pages" else without[part] for part in parts]
            found, raw, by_size = (
                np.concatenate(list(map(errors, viewings, each, range(len(viewings))))) * 100
                for each in (fits, [RAW] * len(fits), [BY_SIZE] * len(fits))
            )
            note = (
                f"9 in 10 within {np.quantile(found, 0.9):.1f}; the bare map {raw.mean():.1f}; "
                f"a box's size alone {by_size.mean():.1f}"
            )
            model = settings.algorithm + ", centre bias" * settings.center_bias
            figures.append(Figure(f"{model}, {name}", found.mean(), "points", note=note))
            if name != "web pages":
                key = settings.algorithm, settings.center_bias, dataset.moving
                print(f"{key}: ShareModel{(*whole[:4], round(float(found.mean()) / 100, 3))},")
    return figures


if __name__ == "__main__":
    show(measure([Path(name) for name in sys.argv[1:]]))
