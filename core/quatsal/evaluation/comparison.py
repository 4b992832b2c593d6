"""`evaluate`: scores models, and compares them."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike

import numpy as np

from quatsal.errors import SettingsError
from quatsal.evaluation.bootstrap import estimate
from quatsal.evaluation.contenders import (
    Candidate,
    Contender,
    Detecting,
    in_effect,
    make_models,
    reference_models,
)
from quatsal.evaluation.data.datasets import Location, load_dataset
from quatsal.evaluation.data.samples import Dataset, Doubles
from quatsal.evaluation.metrics import METRICS
from quatsal.evaluation.outcome import Evaluation, Result
from quatsal.evaluation.scoring import Job, Progress, Scorer, check_sides, choose_metrics
from quatsal.evaluation.truth import SIDES
from quatsal.settings import Settings

MAX_MODELS = 1000


def evaluate(
    dataset: Dataset | Location,
    models: Candidate | Iterable[Candidate] | None = None,
    *,
    metrics: Iterable[str] | None = None,
    references: bool = True,
    curves: bool = False,
    probes: Iterable[Settings] = (),
    progress: Progress | None = None,
) -> Evaluation:
    """Score models against human fixations. Each file is decoded once, and all cores are used.

    Parameters
    ----------
    dataset
        A folder, or what `load_dataset` made of one.
    models
        One or more of: an algorithm's name; `Settings` or a `Detector`; a folder of maps; a
        function from a BGR image to a 2-D map. By default, the default settings.
    metrics
        Keys of `METRICS`, by default all. The first decides which model is best.
    references
        Whether to score chance, a centre blob and the other observers too.
    curves
        Whether to make ROC curves.
    probes
        Further settings to score in the same pass, by the first metric alone.
    progress
        Called with the number of images or clips done and their total.
    """
    if models is None or isinstance(models, str | PathLike) or not isinstance(models, Iterable):
        models = [models or Settings()]
    dataset = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    names = [metrics] if isinstance(metrics, str) else None if metrics is None else list(metrics)
    chosen, rivals = choose_metrics(names, dataset), make_models(models, dataset)
    if not 1 <= len(rivals) <= MAX_MODELS:
        raise SettingsError(f"give 1 to {MAX_MODELS:,} configurations, not {len(rivals):,}")
    rows = rivals + (reference_models(dataset) if references else [])
    probed = {settings: in_effect(settings, dataset.moving) for settings in probes}
    extra = {effect: Detecting(settings) for settings, effect in probed.items()}
    wanted = chosen + (["shuffled_roc"] * (len(dataset.samples) > 1) + ["roc"]) * curves
    jobs: list[Job] = [(rows[0], [*wanted, *SIDES]), *((model, wanted) for model in rows[1:])]
    jobs += [(model, chosen[:1]) for model in extra.values()]

    tables = Scorer(dataset).run(jobs, progress)

    means = [float(table[chosen[0]].mean()) for table in tables]
    best = int(np.argmax(METRICS[chosen[0]].sign * np.array(means[: len(rivals)])))
    results = _summarise(rows, tables[: len(rows)], tables[best], chosen)
    by_effect = dict(zip(extra, means[len(rows) :], strict=True))
    return Evaluation(
        dataset,
        chosen,
        results[: len(rivals)],
        results[len(rivals) :],
        results[best],
        {settings: by_effect[effect] for settings, effect in probed.items()},
        check_sides(dataset, tables[0]),
    )


def _summarise(
    models: Sequence[Contender],
    tables: Sequence[dict[str, Doubles]],
    best: Mapping[str, Doubles],
    metrics: Sequence[str],
) -> list[Result]:
    scores = iter(estimate([table[name] for table in tables for name in metrics]))
    gaps = iter(estimate([table[name] - best[name] for table in tables for name in metrics]))
    return [
        Result(
            model,
            {name: next(scores) for name in metrics},
            {name: next(gaps) for name in metrics},
            {name: table[name] for name in metrics},
            {name: curve for name, curve in table.items() if name.endswith("roc")},
        )
        for model, table in zip(models, tables, strict=True)
    ]
