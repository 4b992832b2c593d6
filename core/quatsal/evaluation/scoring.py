"""One pass over a data set: every model on every picture, on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np

from quatsal.arrays import Bytes
from quatsal.evaluation.contenders import Contender, Trial
from quatsal.evaluation.data.samples import Dataset, Doubles
from quatsal.evaluation.metrics import METRICS, ROC_STEPS
from quatsal.evaluation.truth import GroundTruth, Scores
from quatsal.image.imagefile import read_image
from quatsal.parallel import usable_cores

Progress = Callable[[float, float | None], None]
Job = tuple[Contender, Sequence[str]]

_PIXELS_IN_FLIGHT = 100_000_000


class Scorer:
    """Scores models on one data set. Up to `keep` bytes of pictures stay decoded between passes."""

    def __init__(self, dataset: Dataset, keep: int = 0) -> None:
        self.dataset, self._truths = dataset, GroundTruth(dataset)
        pixels = np.array([sample.size for sample in dataset.samples]).prod(axis=1)
        self._keeps = np.cumsum(3 * pixels) <= keep
        self._kept: dict[int, Bytes] = {}
        self._threads = max(1, min(usable_cores(), _PIXELS_IN_FLIGHT // int(pixels.max())))

    def trial(self, index: int) -> Trial:
        image = cache(partial(self._read, index))
        return Trial(self.dataset.samples[index], self._truths[index], image)

    def run(
        self, jobs: Sequence[Job], progress: Progress | None = None
    ) -> list[dict[str, Doubles]]:
        """For each job, by metric: each image's score (NaN if it has none), or the mean curve."""
        samples = self.dataset.samples

        def score(index: int) -> list[Scores]:
            trial = self.trial(index)
            return [model.score(trial, metrics) for model, metrics in jobs]

        tables = [
            {
                name: np.full(len(samples), np.nan) if name in METRICS else 0 * ROC_STEPS
                for name in metrics
            }
            for _, metrics in jobs
        ]
        pool = ThreadPoolExecutor(self._threads, "evaluate")
        try:
            for index, row in enumerate(pool.map(score, range(len(samples)))):
                for table, scores in zip(tables, row, strict=True):
                    for name, value in scores.items():
                        if name in METRICS:
                            table[name][index] = value
                        else:
                            table[name] += value
                if progress:
                    progress(index + 1, len(samples))
        finally:
            pool.shutdown(cancel_futures=True)
        for table in tables:
            for name in table.keys() - METRICS:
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
