"""An evaluation as one self-contained web page.

>>> found = evaluate(folder, sweep, curves=True, probes=probes_for(sweep))  # doctest: +SKIP
>>> Path("index.html").write_text(render(found), encoding="utf-8")  # doctest: +SKIP
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import color_sequences
from matplotlib.colors import to_hex

from quatsal.evaluation import figures
from quatsal.evaluation.contenders import in_effect, name_of
from quatsal.evaluation.metrics import METRICS
from quatsal.evaluation.outcome import Evaluation, Result
from quatsal.evaluation.paper import QUATERNION, PaperTable
from quatsal.evaluation.scoring import Scorer
from quatsal.evaluation.tuning import SIGMAS
from quatsal.reporting.page import fill
from quatsal.settings import COLOR_SPACES, Settings

_WEIGHTS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1.5, 3)
_MAX_LINES = 6
_EXAMPLES = 4

Series = Mapping[str, Sequence[Settings]]


def probes_for(sweep: Sequence[Settings]) -> list[Settings]:
    """The settings that `evaluate` must also score for the charts against weight and sigma."""
    charts = [*_weight_series(sweep).values(), _sigma_series(sweep)]
    return [settings for chart in charts for line in chart.values() for settings in line]


def _weight_series(sweep: Sequence[Settings]) -> dict[str, Series]:
    """By colour space, as in the paper's Fig. 3: the quaternion algorithms and the sweep's own."""
    charts: dict[str, Series] = {}
    for base in sweep or [Settings()]:
        if base.color_space not in charts:
            own = [base.algorithm] * ("weights" in base.entry.uses)
            charts[base.color_space] = {
                name: [base.replace(algorithm=name, weights=(weight, 1, 1)) for weight in _WEIGHTS]
                for name in (*QUATERNION, *own)
            }
    return charts


def _sigma_series(sweep: Sequence[Settings]) -> Series:
    """The first configuration of each algorithm, then further ones as far as there is room."""
    bases: dict[object, Settings] = {}
    for settings in sweep or [Settings()]:
        base = settings.replace(sigma=Settings().sigma)
        bases.setdefault(in_effect(base), base)
    firsts = {base.algorithm: base for base in reversed(bases.values())}.values()
    chosen = sorted(bases.values(), key=lambda base: base not in firsts)[:_MAX_LINES]
    return {name_of(base): [base.replace(sigma=sigma) for sigma in SIGMAS] for base in chosen}


class _Colors:
    """One colour for each model, in every chart."""

    def __init__(self, found: Evaluation) -> None:
        self._found = found
        self._all = [to_hex(c) for name in ("tab10", "tab20b") for c in color_sequences[name]]
        self._given: dict[object, str] = {}
        self.ranked = {result: self._of(result) for result in found.ranked[:_MAX_LINES]}

    def line(self, label: str, point: Settings, swept: str) -> str:
        """That of the model which is most like a line through `point`."""

        def likeness(result: Result) -> tuple[bool, int]:
            own = set(in_effect(result.settings or point))
            return result.name == label, sum(i in own for i in in_effect(point) if i[0] != swept)

        ranked = self._found.ranked
        kin = (r for r in ranked if r.settings and r.settings.algorithm == point.algorithm)
        return self._of(max(kin, key=likeness, default=None) or point.algorithm)

    def _of(self, key: Result | str) -> str:
        return self._given.setdefault(key, self._all[len(self._given) % len(self._all)])


def render(found: Evaluation, *, paper_table: bool = False) -> str:
    """The page's HTML. Charts whose curves or probes were not computed are left out."""
    examples, colors = list(_examples(found)), _Colors(found)
    return fill(
        "evaluation/report.html",
        found=found,
        metric=METRICS[found.metrics[0]].label,
        paper=PaperTable(found) if paper_table else None,
        rocs=list(_roc_charts(found, colors)),
        sweeps=list(_sweep_charts(found, colors)),
        examples={"Best": examples[: len(examples) // 2], "Worst": examples[len(examples) // 2 :]},
    )


def _roc_charts(found: Evaluation, colors: _Colors) -> Iterator[tuple[str, str]]:
    for curve, caption in (
        (
            "shuffled_roc",
            f"Shuffled: the negatives are fixations on the other {found.dataset.noun}s.",
        ),
        ("roc", "Plain: the negatives are all pixels, so a bias to the centre pays."),
    ):
        if curve in found.best.curves:
            yield figures.roc_chart(colors.ranked, found.references, curve), caption


def _sweep_charts(found: Evaluation, colors: _Colors) -> Iterator[tuple[str, str]]:
    if not found.probes:
        return
    sweep = [result.settings for result in found.results if result.settings]

    def chart(series: Series, x: Sequence[float], x_label: str, swept: str) -> str:
        curves = {
            name: (x, [found.probes[s] for s in line], colors.line(name, line[0], swept))
            for name, line in series.items()
        }
        return figures.line_chart(curves, x_label, METRICS[found.metrics[0]].label)

    for name, series in _weight_series(sweep).items():
        space = COLOR_SPACES[name]
        first, second, third = space.channels
        yield (
            chart(series, _WEIGHTS, f"Weight of {first}", "weights"),
            f"{space.label}, with {second} and {third} at 1. "
            f"The paper recommends {space.weights[0]:g}.",
        )
    yield (
        chart(_sigma_series(sweep), SIGMAS, "Sigma", "sigma"),
        "Smoothing, as a share of the longer side. The paper recommends 0.039.",
    )


def _examples(found: Evaluation) -> Iterator[dict[str, Any]]:
    """The best model's best images, then as many of its worst, each from the extreme inwards."""
    scores = found.best.per_image[found.metrics[0]]
    order = np.argsort(-METRICS[found.metrics[0]].sign * scores).tolist()
    number, scorer = min(_EXAMPLES, len(order) // 2), Scorer(found.dataset)
    for index in order[:number] + order[::-1][:number]:
        sample = found.dataset.samples[index]
        middle = sample.timeline.duration * sample.timeline.rate / 2 if sample.timeline else 0
        for trial, (model,) in scorer.trials(index, [found.best.model]):
            shown = trial, model.map(trial)
            if trial.index >= middle:
                break
        pictures = figures.example(shown[0].image(), shown[1], shown[0].truth.points)
        name = sample.name + f", at frame {shown[0].index}" * bool(sample.timeline)
        yield {"name": name, "score": scores[index], "pictures": pictures}
