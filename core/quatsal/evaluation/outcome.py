"""What `evaluate` returns, and its forms as tables, records and JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from quatsal.evaluation.bootstrap import Estimate
from quatsal.evaluation.contenders import Contender
from quatsal.evaluation.data.samples import Dataset, Doubles, count
from quatsal.evaluation.metrics import METRICS
from quatsal.reporting.columns import Rows
from quatsal.settings import DESCRIPTIONS, Settings, as_text


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One model's scores. Every mapping is by metric, such as "shuffled_auc"."""

    model: Contender
    scores: Mapping[str, Estimate]
    differences: Mapping[str, Estimate]
    """The difference from the best model, paired image by image or clip by clip."""
    per_image: Mapping[str, Doubles]
    """In the order of the data set's samples. A clip's score is the mean of its frames'."""
    curves: Mapping[str, Doubles]
    """If asked for, the mean "roc" and "shuffled_roc" at `ROC_STEPS`."""

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def settings(self) -> Settings | None:
        return self.model.settings

    def __repr__(self) -> str:
        metric, score = next(iter(self.scores.items()))
        return f"<Result {self.name}: {metric} {score.mean:.4f}>"

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "settings": self.settings and self.settings.as_dict(),
            **{metric: score.mean for metric, score in self.scores.items()},
            "intervals": {metric: [s.low, s.high] for metric, s in self.scores.items()},
            "difference_from_best": {metric: d._asdict() for metric, d in self.differences.items()},
        }


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The models' results in the order given, and the reference rows."""

    dataset: Dataset
    metrics: Sequence[str]
    results: Sequence[Result]
    references: Sequence[Result]
    best: Result
    """The best of `results` by the first of `metrics`."""
    probes: Mapping[Settings, float]
    """The first metric's mean for each of the extra settings asked for."""
    warning: str | None = None
    """Why the scores are in doubt, if they are."""

    @property
    def ranked(self) -> list[Result]:
        """`results`, best first."""
        name = self.metrics[0]
        return sorted(self.results, key=lambda row: -METRICS[name].sign * row.scores[name].mean)

    def as_json(self) -> list[dict[str, Any]]:
        """One object for each model, complete in itself."""
        shared = {
            "best": self.best.name,
            "references": {result.name: result.as_dict() for result in self.references},
            "dataset": self.dataset.as_dict(),
        }
        return [_without_nan(result.as_dict() | shared) for result in self.results]

    def means(self) -> Rows:
        """A header, and every metric's mean for each model and reference."""
        return [["", *(METRICS[name].label for name in self.metrics)]] + [
            [row.name, *(f"{row.scores[name].mean:z.4f}" for name in self.metrics)]
            for row in (*self.results, *self.references)
        ]

    def ranking(self) -> Rows:
        """A header, and the models ranked by the first metric, each paired with the best."""
        name = self.metrics[0]
        rows = [
            ["", METRICS[name].label, "95% interval", "Difference from the best", "95% interval"]
        ]
        for row in (*self.ranked, *self.references):
            score, gap = row.scores[name], row.differences[name]
            paired = ["best", ""] if row is self.best else [f"{gap.mean:+z.4f}", gap.interval("+")]
            rows.append([row.name, f"{score.mean:z.4f}", score.interval(), *paired])
        return rows

    def records(self) -> list[dict[str, object]]:
        """One flat record for each model and reference, with every interval and difference."""
        rows = []
        for result in (*self.results, *self.references):
            row: dict[str, object] = {"name": result.name, "reference": result in self.references}
            row["settings"] = result.settings and result.settings.as_dict()
            for suffix, estimates in (("", result.scores), ("_difference", result.differences)):
                for metric, value in estimates.items():
                    key = metric + suffix
                    row |= {key: value.mean, f"{key}_low": value.low, f"{key}_high": value.high}
            rows.append(row | {"pixels_per_degree": self.dataset.pixels_per_degree})
        return rows

    def image_records(self) -> list[dict[str, object]]:
        """One flat record for each model on each image or clip."""
        return [
            {self.dataset.noun: sample.name, "model": result.name, "fixations": len(sample.points)}
            | {name: float(result.per_image[name][index]) for name in self.metrics}
            for result in self.results
            for index, sample in enumerate(self.dataset.samples)
        ]

    def __repr__(self) -> str:
        metric, models = self.metrics[0], count(len(self.results), "model")
        best = f"{self.best.name}, {metric} {self.best.scores[metric].mean:.4f}"
        return f"<Evaluation of {models} on {self.dataset.name}; best: {best}>"

    def _repr_html_(self) -> str:
        from quatsal.reporting.page import html_table

        notes = [[line] for line in [*self.dataset.describe(), self.warning] if line]
        return "".join(map(html_table, (notes, self.means(), self.ranking())))


def flat(record: dict[str, Any]) -> dict[str, object]:
    """The record with a column for each of its "settings", last."""
    settings = {name: as_text(value) for name, value in (record["settings"] or {}).items()}
    rest = {key: value for key, value in record.items() if key != "settings"}
    return rest | dict.fromkeys(DESCRIPTIONS) | settings


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and np.isnan(value) else value
