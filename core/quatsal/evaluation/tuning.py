"""Fits settings to a data set, and measures the gain on held-out images or clips."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from quatsal.errors import SettingsError
from quatsal.evaluation.bootstrap import Estimate, estimate
from quatsal.evaluation.contenders import Detecting, in_effect
from quatsal.evaluation.data.datasets import Location, load_dataset
from quatsal.evaluation.data.samples import Dataset, DatasetError, Doubles, count
from quatsal.evaluation.metrics import METRICS
from quatsal.evaluation.scoring import Progress, Scorer, check_sides
from quatsal.evaluation.truth import SIDES
from quatsal.settings import MAX_SIDE, Settings, choose

SIGMAS = (0.01, 0.02, 0.03, 0.039, 0.05, 0.065, 0.08, 0.1, 0.13)
SCALES = ((1,), (0.5,), (2,), (0.5, 1), (1, 2), (0.5, 1, 2), (1, 2, 4))
WEIGHTS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1, 1.5, 2.5, 5)
BALANCES = ((1, 1), (1, 0.7), (0.7, 1), (1, 0.4), (0.4, 1), (1, 0.1), (0.1, 1))
MOTIONS = (0, 0.25, 0.5, 1, 2, 4)
ROUNDS = 2
_KEEP_BYTES = 400 * 2**20


@dataclass(frozen=True)
class Tuning:
    """`settings` is fitted to all the images. The scores are cross-validated: each image is scored
    with settings that were fitted without it."""

    settings: Settings
    start: Settings
    metric: str
    folds: int
    before: Estimate
    after: Estimate
    gain: Estimate
    """The paired improvement; above 0 is better, whichever way the metric runs."""
    tried: int
    """How many configurations were scored."""

    def as_dict(self) -> dict[str, object]:
        settings = {"settings": self.settings.as_dict(), "start": self.start.as_dict()}
        scores = {name: getattr(self, name)._asdict() for name in ("before", "after", "gain")}
        return vars(self) | settings | scores


def tune(
    dataset: Dataset | Location,
    settings: Settings | None = None,
    *,
    metric: str = "shuffled_auc",
    folds: int = 5,
    progress: Progress | None = None,
) -> Tuning:
    """Improve `settings` one parameter at a time, on each training fold and on all the images.

    `progress` is called with the images done and their total, over all passes.
    """
    start, metric = settings or Settings(), choose("metric", metric.replace("-", "_"), METRICS)
    if folds < 2:
        raise SettingsError(f"folds must be 2 or more, not {folds}")
    dataset = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    images, sign = len(dataset.samples), METRICS[metric].sign
    if images < folds:
        held = count(images, dataset.noun)
        raise DatasetError(f"{dataset.name} has {held}, too few for {folds} folds")
    scorer = Scorer(dataset, _KEEP_BYTES)
    scores: dict[object, Doubles] = {}
    steps = list(_steps(start, dataset.moving)) * ROUNDS
    effect = partial(in_effect, moving=dataset.moving)

    def score(candidates: Sequence[Settings], step: int) -> None:
        def report(done: float, _: float | None) -> None:
            if progress:
                progress(step * images + done, len(steps) * images)

        new = {key: item for item in candidates if (key := effect(item)) not in scores}
        jobs = [(Detecting(item), [metric]) for item in new.values()]
        if not step:
            jobs[0][1].extend(SIDES)
        tables = scorer.run(jobs, report) if jobs else []
        if not step:
            check_sides(dataset, tables[0])
        scores.update(zip(new, (table[metric] for table in tables), strict=True))

    # One search for each fold, and a last one that holds nothing out. They share their scores.
    fold_of = np.random.default_rng(0).permutation(images) % folds
    found = [start] * (folds + 1)
    for step, vary in enumerate(steps):
        options = [[current, *vary(current)] for current in found]
        score(list(itertools.chain(*options)), step)
        for fold, candidates in enumerate(options):
            means = [scores[effect(item)][fold_of != fold].mean() for item in candidates]
            found[fold] = candidates[int(np.argmax(sign * np.array(means)))]

    before = scores[effect(start)]
    after = np.array([scores[effect(found[fold])][i] for i, fold in enumerate(fold_of)])
    old, new, gain = estimate([before, after, sign * (after - before)])
    return Tuning(found[-1], start, metric, folds, old, new, gain, len(scores))


def _steps(start: Settings, moving: bool) -> Iterator[Callable[[Settings], list[Settings]]]:
    """The ways to vary one parameter."""
    yield lambda now: [now.replace(sigma=sigma) for sigma in SIGMAS]
    if "weights" in start.entry.uses:
        yield lambda now: [now.replace(weights=(w, *now.channel_weights[1:])) for w in WEIGHTS]
        yield lambda now: [now.replace(weights=(now.channel_weights[0], *b)) for b in BALANCES]
    if moving and "motion" in start.entry.uses:
        yield lambda now: [now.replace(motion=motion) for motion in MOTIONS]
    yield lambda now: [now.replace(scales=s) for s in SCALES if max(s) * max(now.size) <= MAX_SIDE]
