"""One pass over a data set: every model on every picture or clip, on all cores."""

import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np

from quatsal.arrays import Bytes
from quatsal.errors import SettingsError
from quatsal.evaluation.contenders import Contender, Trial
from quatsal.evaluation.data.samples import Dataset, DatasetError, DatasetWarning, Doubles
from quatsal.evaluation.metrics import METRICS, ROC_STEPS
from quatsal.evaluation.truth import SIDES, GroundTruth, Scores
from quatsal.image.imagefile import read_image
from quatsal.media.excerpt import Excerpt
from quatsal.media.sources.kinds import open_source
from quatsal.parallel import in_order, usable_cores
from quatsal.settings import choose

Progress = Callable[[float, float | None], None]
Job = tuple[Contender, Sequence[str]]

_PIXELS_IN_FLIGHT = 100_000_000
_CURVES = ("roc", "shuffled_roc")


class Scorer:
    """Scores models on one data set. Up to `keep` bytes of pictures stay decoded between passes."""

    def __init__(self, dataset: Dataset, keep: int = 0) -> None:
        self.dataset, self._truths = dataset, GroundTruth(dataset)
        pixels = np.array([sample.size for sample in dataset.samples]).prod(axis=1)
        self._keeps = np.cumsum(3 * pixels) <= keep
        self._kept: dict[int, Bytes] = {}
        self._threads = max(1, min(usable_cores(), _PIXELS_IN_FLIGHT // int(pixels.max())))

    def trials(
        self, index: int, models: Sequence[Contender], stop: threading.Event | None = None
    ) -> Iterator[tuple[Trial, Sequence[Contender]]]:
        """A picture, or each scored frame of a clip, with the models as they stand to map it."""
        sample, truth = self.dataset.samples[index], self._truths[index]
        if (timeline := sample.timeline) is None:
            yield Trial(sample, truth, sample.subjects, cache(partial(self._read, index))), models
            return
        models = [model.for_clip() for model in models]
        with open_source(sample.path) as source:
            for frame in Excerpt(source, stop=stop or threading.Event()):
                if timeline.is_over(frame.index, frame.position):
                    break
                for model in models:
                    model.see(frame)
                if len(now := timeline.at(frame.index, frame.position)):
                    image = partial(getattr, frame, "image")
                    subjects = sample.subjects[now]
                    yield Trial(sample, truth.part(now), subjects, image, frame.index), models
            if source.problems:
                raise DatasetError(source.problems[0])

    def run(
        self, jobs: Sequence[Job], progress: Progress | None = None
    ) -> list[dict[str, Doubles]]:
        """For each job, by metric: each sample's score (NaN if it has none), or the mean curve."""
        samples, stop = self.dataset.samples, threading.Event()

        def score(index: int) -> list[Scores]:
            sums: list[Scores] = [{} for _ in jobs]
            counts: Counter[tuple[int, str]] = Counter()
            for trial, models in self.trials(index, [model for model, _ in jobs], stop):
                for at, model in enumerate(models):
                    for name, value in model.score(trial, jobs[at][1]).items():
                        sums[at][name] = sums[at].get(name, 0.0) + value
                        counts[at, name] += 1
            if jobs and not counts:
                raise DatasetError(f"{samples[index].path}: no fixation spans a scored frame")
            return [{n: row[n] / counts[at, n] for n in row} for at, row in enumerate(sums)]

        tables = [
            {
                name: 0 * ROC_STEPS if name in _CURVES else np.full(len(samples), np.nan)
                for name in metrics
            }
            for _, metrics in jobs
        ]
        rows = in_order(score, range(len(samples)), self._threads)
        try:
            for index, row in enumerate(rows):
                for table, scores in zip(tables, row, strict=True):
                    for name, value in scores.items():
                        if name not in _CURVES:
                            table[name][index] = value
                        else:
                            table[name] += value
                if progress:
                    progress(index + 1, len(samples))
        finally:
            stop.set()
            rows.close()
        for table in tables:
            for name in table.keys() & _CURVES:
                # A curve ends at 1, so its last sum is the number of images that had one.
                table[name] /= table[name][-1] or 1
        return tables

    def _read(self, index: int) -> Bytes:
        if index in self._kept:
            return self._kept[index]
        image = read_image(self.dataset.samples[index].path)
        if self._keeps[index]:
            self._kept[index] = image
        return image


def choose_metrics(names: Sequence[str] | None, dataset: Dataset) -> list[str]:
    """Check the keys of metrics. Without any, all that the data set allows."""
    alone = len(dataset.samples) < 2
    if names is None:
        return [name for name in METRICS if not (alone and name == "shuffled_auc")]
    chosen = list(dict.fromkeys(choose("metric", n.replace("-", "_"), METRICS) for n in names))
    if not chosen:
        raise SettingsError("give at least one metric")
    if alone and "shuffled_auc" in chosen:
        raise DatasetError(
            f"{dataset.name} has fixations on one {dataset.noun}; shuffled AUC needs at least two"
        )
    return chosen


def check_sides(dataset: Dataset, table: Mapping[str, Doubles]) -> str | None:
    """Warn, and say why, if a job that had `SIDES` did far better upside down."""
    upright, flipped = (table[side] for side in SIDES)
    gains = flipped - upright
    doubt = 2.5 * gains.std(ddof=1) / len(gains) ** 0.5 if len(gains) > 2 else 1
    if min(gains.mean(), flipped.mean()) < max(0.15, doubt) or gains.mean() < upright.mean() / 4:
        return None
    message = (
        f"{dataset.name} scores far better upside down (NSS about {flipped.mean():.2f}, against "
        f"{upright.mean():.2f}): y may count from the other edge; see --y-up and --y-down"
    )
    warnings.warn(message, DatasetWarning, stacklevel=3)
    return message
